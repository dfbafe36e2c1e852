#include "core/experiment/player.h"

#include <algorithm>

#include "core/replay/seek_plan.h"

namespace ringscope {

void Player::set_playing(bool playing) {
    request([=, this] {
        const bool changes = playing != playing_;
        playing_ = playing;
        if (processor_.capture() != nullptr && processor_.source().live && changes) {
            processor_.sinks().view().set_frozen(!playing);
            if (!playing) processor_.redraw();  // A camera that waits for a trigger may send no next frame.
        }
        if (playing && processor_.has_ended()) go_to(0);
        tell_file();
    });
}

void Player::step(int frames) {
    set_playing(false);
    request([=, this] {
        constexpr int farthest_read_through = 8;
        if (deferred_seek_) go_to(*deferred_seek_);
        if (!has_file()) {
            if (frames > 0) processor_.sinks().view().refresh();
        } else if (frames < 0 || (frames > farthest_read_through && processor_.source().seekable)) {
            go_to(goal_ + frames);
        } else {
            play_on(frames);
        }
    });
}

void Player::seek(std::int64_t frame) {
    const auto defer = [=, this] {
        deferred_seek_ = frame;
        poll();
    };
    request(defer, "seek");
}

void Player::rest_on(std::int64_t frame) {
    const auto go = [=, this] {
        constexpr int farthest_read_through = 64;
        playing_ = false;
        deferred_seek_.reset();
        if (frame < goal_ || frame > processor_.next_frame() + farthest_read_through) {
            deferred_seek_ = frame;
            poll();
        } else {
            goal_ = frame;
        }
        tell_file();
    };
    request(go, "seek");
}

void Player::restart_baseline() {
    request([this] {
        if (!processor_.pipeline().is_ready()) return;
        processor_.restart_baseline();
        baseline_from_ = processor_.next_frame();
        baseline_complete_ = false;
    });
}

void Player::retake_template() {
    request([this] {
        if (!processor_.pipeline().is_ready() || !processor_.source().live) return;
        processor_.restart_template();
        processor_.restart_baseline();
    });
}

// A video may not know its length. Only the demo at `--fps 0` is not live and yet never ends.
bool Player::has_file_with_end() const {
    return has_file() &&
           (processor_.source().frames || processor_.pipeline().in_force().settings.source.fps != 0.0);
}

void Player::rewind() {
    if (has_file_with_end()) go_to(0);
}

void Player::play_on(int frames) {
    if (!has_file() || playing_ || processor_.has_ended()) return;
    goal_ = replay() != nullptr ? replay()->stepped(goal_, frames) : goal_ + frames;
    tell_file();
}

void Player::note_new_source() {
    playing_ = true;
    goal_ = -1;
    deferred_seek_.reset();
    baseline_from_ = 0;
    baseline_complete_ = false;
    shared_.with([](SharedState::Facts& facts) { facts.playing = true; });
}

void Player::note_change(const Change& change) {
    if (change.history != Change::History::lost || !has_file() || !processor_.source().seekable) return;
    // The frame on screen is read again too, so that it shows the new settings.
    const bool resumes = change.frame > 0;
    read_history_of(resumes ? change.frame - 1 : 0, false, resumes);
}

void Player::take(FrameResult& result) {
    baseline_complete_ = !result.measurements.baseline_pending;
    goal_ = std::max(goal_, result.measurements.stamp.number);
}

void Player::end() {
    goal_ = processor_.next_frame() - 1;
    const bool is_sound = processor_.has_ended() && !processor_.capture()->frames()->status().failed;
    if (!is_sound || !looping_ || !playing_ || goal_ < 1 || processor_.stop_token().stop_requested()) return;
    go_to(0);
    goal_ = -1;  // The first frame waits for its beat.
    tell_file();
}

// A seek that is on its way is finished before the next begins, so that a dragged slider shows frames.
bool Player::poll() {
    if (deferred_seek_ && !is_mid_seek()) go_to(*deferred_seek_);
    return true;
}

bool Player::is_mid_seek() const {
    return goal_ >= processor_.next_frame() && Clock::now() - sought_ < std::chrono::milliseconds(250);
}

void Player::go_to(std::int64_t frame) {
    deferred_seek_.reset();
    if (!has_file() || !processor_.source().seekable) return;
    processor_.drain();
    if (const auto frames = processor_.source().frames) frame = std::min(frame, *frames - 1);
    frame = std::max<std::int64_t>(frame, 0);
    goal_ = replay() != nullptr ? replay()->nearest_processed(frame, frame < goal_) : frame;
    sought_ = Clock::now();
    // A baseline that the user set stays. The file's own is still growing during its first frames.
    const int baseline_frames = processor_.pipeline().in_force().recipe->baseline_frames();
    read_history_of(goal_, baseline_complete_ && (baseline_from_ > 0 || goal_ >= baseline_frames - 1), false);
    processor_.note_restart(goal_);
}

void Player::read_history_of(std::int64_t frame, bool keeps_baseline, bool resumes) {
    ConfiguredPipeline& pipeline = processor_.pipeline();
    const Recipe& recipe = pipeline.in_force().recipe.value();
    // At least one frame, since every result says whether its frame repeats the one before.
    const int history = std::max(1, recipe.frames_of_history());
    const bool skips_repeats = pipeline.in_force().settings.process.skip_repeats;
    PlayedFile::Plan plan{0, recipe.baseline_frames(), std::max<std::int64_t>(0, frame - history), frame};
    if (replay() != nullptr) {
        plan = seek_plan(*replay(), processor_.source(), frame);
        const PlayedFile::Plan present = seek_plan(*replay(), processor_.source(), pipeline.replayed_frame);
        keeps_baseline = keeps_baseline && plan.baseline_end == present.baseline_end &&
                         plan.baseline_from == present.baseline_from &&
                         plan.baseline_end <= std::min(plan.history_from, pipeline.replayed_frame);
    } else {
        // The template's own frames were matched while it grew, and those of the baseline may be among them.
        const bool keeps_template = pipeline.in_force().motion_template && !skips_repeats &&
                                    plan.history_from >= recipe.template_frames() &&
                                    (keeps_baseline || plan.baseline_end == 0);
        if (!keeps_template) plan.template_end = recipe.template_frames();
    }
    plan.resumes = resumes;
    if (keeps_baseline) plan.baseline_end = 0;
    // Repeats do not count toward a history, and only reading the frames tells which they are.
    if (skips_repeats && (recipe.frames_of_history() > 0 || plan.baseline_end > 0 || plan.template_end > 0))
        plan.history_from = 0;
    pipeline->restart_history();
    if (plan.template_end > 0) processor_.restart_template();
    if (!keeps_baseline) {
        pipeline->restart_baseline();
        baseline_from_ = 0;
        baseline_complete_ = false;
    }
    processor_.capture()->reposition([plan, goal = goal_](Source& source) {
        auto& file = dynamic_cast<PlayedFile&>(source);
        file.follow(plan);
        file.goal = goal;
    });
}

void Player::tell_file() {
    shared_.with([this](SharedState::Facts& facts) { facts.playing = playing_; });
    if (processor_.capture() == nullptr || processor_.source().live) return;
    processor_.capture()->post([playing = playing_, goal = goal_](Source& source) {
        auto& file = dynamic_cast<PlayedFile&>(source);
        file.playing = playing;
        file.goal = goal;
    });
}

}  // namespace ringscope
