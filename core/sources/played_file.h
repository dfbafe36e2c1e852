#pragma once

#include "core/sources/source.h"

namespace ringscope {

/// A file as a Player lets it through: at its own rate, paused, or from another frame. Capture thread only.
class PlayedFile final : public Source {
public:
    /// How to read a file so that a frame comes out as if the file had played from its start: first the
    /// frames of the motion template and the baseline, then the history, and on from there.
    struct Plan {
        std::int64_t baseline_from = 0;
        std::int64_t baseline_end = 0;  ///< One past its last frame; 0 if there is none to read.
        std::int64_t history_from = 0;
        std::int64_t shown_from = 0;
        bool resumes = false;  ///< The frame `shown_from` is on screen already, and none is recorded twice.
        std::int64_t template_from = 0;
        std::int64_t template_end = 0;  ///< Like baseline_end.
    };

    PlayedFile(std::unique_ptr<Source> file, bool paced) : file_(std::move(file)), paced_(paced) {}

    const SourceInfo& info() const override { return file_->info(); }
    std::vector<std::string> take_notices() override { return file_->take_notices(); }
    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override;
    /// Only those that the recorder has not had yet.
    std::optional<Frame> take_member() override;

    void follow(const Plan& plan);

    bool playing = true;
    std::int64_t goal = -1;  ///< Frames up to this one are read at once, playing or not.

private:
    /// `frame` if the plan needs it, or else the next one that it needs.
    std::int64_t needed_from(std::int64_t frame) const;
    FrameUse use_of(std::int64_t frame) const;
    void keep_beat(Clock::time_point began);

    const std::unique_ptr<Source> file_;
    const bool paced_;
    Plan plan_;
    std::int64_t next_ = 0;
    bool must_seek_ = false;
    std::int64_t recorded_up_to_ = 0;
    FrameUse last_read_ = FrameUse::all;
    std::int64_t members_recorded_up_to_ = 0;
    Clock::time_point due_;
};

}  // namespace ringscope
