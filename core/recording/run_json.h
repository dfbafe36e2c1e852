#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/exports/provenance_document.h"
#include "core/recording/recording.h"

namespace ringscope {

struct SettingsNote {
    std::int64_t frame = 0;
    Provenance provenance;
    bool after_jump = false;  ///< Playback has jumped, so a low `frame` does not mean the start.
};

/// Stretches of frame numbers, each with its first and its last, in order.
class FrameRanges {
public:
    void add(std::int64_t frame) {
        auto after = ranges_.end();
        while (after != ranges_.begin() && std::prev(after)->first > frame) --after;
        if (after != ranges_.begin() && std::prev(after)->second + 1 >= frame) {
            std::prev(after)->second = std::max(std::prev(after)->second, frame);
        } else {
            ranges_.emplace(after, frame, frame);
        }
    }
    void forget_before(std::int64_t frame) {
        while (!ranges_.empty() && ranges_.front().second < frame) ranges_.pop_front();
        if (!ranges_.empty()) ranges_.front().first = std::max(ranges_.front().first, frame);
    }
    const auto& ranges() const { return ranges_; }

private:
    std::deque<std::pair<std::int64_t, std::int64_t>> ranges_;
};

/// What became of the frames that were offered to one set of files, and of their processing.
/// Frames are named by FrameStamp::number.
struct RunAccount {
    std::int64_t recorded = 0;
    std::int64_t lost = 0;
    std::int64_t skipped = 0;
    std::int64_t lost_by_source = 0;
    std::int64_t incomplete_sets = 0;  ///< Of which the source lost a member.
    std::int64_t before_trigger = 0;
    bool consecutive = true;  ///< Each frame offered followed the one before: no seek, no loop.
    std::optional<std::int64_t> history_start;
    FrameRanges processing_drops;  ///< Some may be from before the first frame.
    std::string failure;
    std::filesystem::path continued_in;
};

/// run.json, with the darks, flats, references, baselines and templates that it names. Throws Error.
class RunJson {
public:
    RunJson(OutputPath first_part, RecordingOptions options, const SourceInfo& source,
            std::int64_t first_frame);

    void note_settings(const SettingsNote& note);
    /// Call with each recorded frame's, so that the list is right however far processing lags.
    void note_camera(const std::shared_ptr<const CameraSettings>& camera);
    void add_marker(const Marker& marker);
    std::size_t bytes() const { return document_->text().size(); }
    void save_if_changed();
    void save_finished(const RunAccount& account);

private:
    FrameRanges unprocessed(const RunAccount& account) const;

    struct Correction {
        std::string what;
        SharedImage image;
        int files = 0;
    };

    /// Returns whether the image is another than before.
    bool note_correction(Correction& correction, const SharedImage& image, std::int64_t frame, int bin = 1);
    std::vector<std::string> why_replay_differs(const RunAccount& account) const;
    void save(const RunAccount* finished);

    struct CorrectionUse {
        std::string what;
        std::int64_t frame;
        std::string file;  ///< Empty: none from this frame on.
    };

    OutputPath first_part_;
    RecordingOptions options_;
    std::int64_t first_frame_;
    std::optional<ChannelLayout> layout_;
    Provenance in_force_;
    std::optional<ProvenanceDocument> document_;
    Correction dark_{"dark"};
    Correction flat_{"flat"};
    Correction reference_{"reference"};
    Correction baseline_{"baseline"};
    Correction template_{"template"};
    std::vector<std::shared_ptr<const CameraSettings>> cameras_;
    std::vector<CorrectionUse> corrections_;
    std::vector<Marker> markers_;
    bool has_later_notes_ = false;
    bool numbers_changed_ = false;
    bool unsaved_ = true;
};

/// What replay needs of a run.json.
struct RunFacts {
    int significant_bits = 0;
    std::optional<double> fps;  ///< Of the pages. Empty for a time-lapse.
    std::optional<double> pixel_size_um;
    bool finished = false;
    std::int64_t lost = 0;  ///< By the source or the recorder.
    std::string continued_in;
    bool live = false;
    std::optional<ChannelLayout> channels;
};

/// Nothing if the file is absent or damaged. Throws Error if a newer Ringscope wrote it.
std::optional<RunFacts> read_run_json(const std::filesystem::path& path);

}  // namespace ringscope
