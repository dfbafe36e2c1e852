#include "core/recording/open_recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/files/stack_files.h"
#include "core/recording/frames_table.h"
#include "core/recording/run_json.h"
#include "core/sources/files/open_tiff.h"

namespace ringscope {
namespace {

class JoinedStack final : public Source {
public:
    JoinedStack(const std::filesystem::path& first, const PlaneChoice& choice, bool is_recording) {
        const auto facts = is_recording ? read_run_json(run_json_path(first)) : std::nullopt;
        add_part(first, 0, open_tiff(first, choice));
        for (const auto& path : later_parts_of(first)) add_later_part(first, path);
        if (!is_recording) return;
        apply_run_json(first, facts);
        apply_frames_table(first);
    }

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { next_ = std::max<std::int64_t>(frame, 0); }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        if (next_ >= *info_.frames) return EndOfSource{};
        Part& part = *std::partition_point(parts_.begin(), parts_.end(),
                                           [&](const Part& earlier) { return earlier.end_frame <= next_; });
        if (!part.source) keep_open(part, open_tiff(part.path));
        const std::int64_t page = next_ - part.first_frame;
        part.source->seek(page);
        ReadResult result = part.source->read(slots, stop);
        for (std::string& notice : part.source->take_notices()) add_notice(std::move(notice));
        if (auto* frame = std::get_if<Frame>(&result)) {
            frame->stamp.number = next_++;
            frame->stamp.time = time_of(part, page);
            frame->stamp.clock = frame->stamp.time ? SourceClock::file : SourceClock::none;
        }
        return result;
    }

    std::vector<PartLength> lengths() const {
        std::vector<PartLength> all;
        all.reserve(parts_.size());
        for (const Part& part : parts_) all.push_back({part.number, part.end_frame - part.first_frame});
        return all;
    }

private:
    struct Part {
        std::filesystem::path path;
        std::size_t number = 0;
        std::int64_t first_frame = 0;
        std::int64_t end_frame = 0;
        std::unique_ptr<Source> source;
    };

    /// A day's recording can have more parts than a process may have open files.
    void keep_open(Part& part, std::unique_ptr<Source> source) {
        constexpr int most_open = 16;
        if (++open_parts_ > most_open) {
            for (Part& other : parts_) other.source.reset();
            open_parts_ = 1;
        }
        part.source = std::move(source);
    }

    void add_part(const std::filesystem::path& path, std::size_t number, std::unique_ptr<Source> source) {
        if (parts_.empty()) info_ = source->info();
        const std::int64_t first_frame = parts_.empty() ? 0 : parts_.back().end_frame;
        info_.frames = first_frame + source->info().frames.value();
        for (std::string& notice : source->take_notices()) add_notice(std::move(notice));
        parts_.push_back({path, number, first_frame, *info_.frames});
        keep_open(parts_.back(), std::move(source));
    }

    void add_later_part(const std::filesystem::path& first, const std::filesystem::path& path) {
        const int number = StackMark::of(path).value_or(StackMark()).part;
        if (const int expected = static_cast<int>(parts_.back().number) + 1; number > expected) {
            add_notice(
                fmt::format("The frames of {} are missing.", part_path(first, expected).filename().string()));
        }
        try {
            auto source = open_tiff(path);
            if (source->info().format != info_.format)
                throw Error(fmt::format("{} has frames of another size or type.", path.filename().string()));
            add_part(path, number, std::move(source));
        } catch (const Error& error) {
            add_notice(fmt::format("A part is left out. {}", error.what()));
        }
    }

    void apply_run_json(const std::filesystem::path& first, const std::optional<RunFacts>& facts) {
        if (!facts) {
            return add_notice(fmt::format("{} is missing or damaged, so nothing is known of lost frames.",
                                          run_json_path(first).filename().string()));
        }
        const int bits = facts->significant_bits;
        if (info_.format.pixel.type == PixelType::mono16 && bits > 8 && bits <= 16)
            info_.format.pixel.significant_bits = bits;
        if (facts->fps > 0) info_.fps = facts->fps;
        if (facts->pixel_size_um > 0) info_.pixel_size_um = facts->pixel_size_um;
        if (!facts->finished)
            add_notice(
                fmt::format("This recording was not finished. It has {} whole frames.", *info_.frames));
        if (facts->lost > 0) {
            add_notice(fmt::format("Frames lost during this recording: {}. See {} and {}.", facts->lost,
                                   frames_table_path(first).filename().string(),
                                   run_json_path(first).filename().string()));
        }
        if (!facts->continued_in.empty())
            add_notice(fmt::format("This recording goes on in {}.", facts->continued_in));
    }

    void apply_frames_table(const std::filesystem::path& first) {
        const std::string name = frames_table_path(first).filename();
        table_ = read_frames_table(frames_table_path(first));
        if (!table_) {
            return add_notice(fmt::format("{} is missing or damaged, so the frames' own times are unknown{}.",
                                          name, info_.fps ? " and an even rate is assumed" : ""));
        }
        const auto is_unknown = [](double time) { return std::isnan(time); };
        if (!table_->empty() && !is_unknown(table_->front().front().time_s))
            origin_ = table_->front().front().time_s;
        if (table_->size() > parts_.back().number + 1) {
            const int missing = static_cast<int>(parts_.back().number) + 1;
            add_notice(fmt::format("The frames from {} on are missing.",
                                   part_path(first, missing).filename().string()));
        }
        const bool has_unlisted = std::any_of(parts_.begin(), parts_.end(), [&](const Part& part) {
            return part.number >= table_->size() ||
                   std::ssize((*table_)[part.number]) < part.end_frame - part.first_frame;
        });
        if (has_unlisted)
            add_notice(fmt::format("The last frames are not in {}, so they have no time.", name));
    }

    std::optional<Seconds> time_of(const Part& part, std::int64_t page) const {
        if (!table_) {
            if (!info_.fps) return std::nullopt;
            return Seconds(static_cast<double>(part.first_frame + page) / *info_.fps);
        }
        if (part.number >= table_->size() || page >= std::ssize((*table_)[part.number])) return std::nullopt;
        const double time = (*table_)[part.number][page].time_s;
        return std::isnan(time) ? std::nullopt : std::optional(Seconds(time - origin_));
    }

    SourceInfo info_;
    std::vector<Part> parts_;
    int open_parts_ = 0;
    std::optional<ListedFrames> table_;
    double origin_ = 0;
    std::int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_recording(const std::filesystem::path& path, const SourceSettings& settings) {
    const auto mark = StackMark::of(path);
    if (!mark || mark->part != 0) return nullptr;
    // The other files lie beside the real one, not beside a link to it.
    const auto first = is_symlink(path) ? canonical(path) : path;
    if (!mark->recording && later_parts_of(first).empty()) return nullptr;
    return std::make_unique<JoinedStack>(first, PlaneChoice::of(settings), mark->recording);
}

std::vector<PartLength> part_lengths(const std::filesystem::path& first) {
    return JoinedStack(first, {}, false).lengths();
}

}  // namespace ringscope
