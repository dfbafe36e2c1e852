#include "core/engine/status_board.h"

#include <spdlog/spdlog.h>

#include <array>

namespace ringscope {
namespace {

constexpr std::chrono::milliseconds summary_lifetime{200};

RunState run_state_of(const StatusBoard::Facts& facts, NoFrame::Reason silence) {
    if (facts.opening || facts.feed != facts.newest_feed) return RunState::opening;
    if (!facts.status.failure.empty()) return RunState::failed;
    if (!facts.feed) return RunState::idle;
    if (facts.ended) return RunState::ended;
    switch (silence) {
        case NoFrame::Reason::waiting_for_trigger: return RunState::waiting_for_trigger;
        case NoFrame::Reason::stalled: return RunState::stalled;
        case NoFrame::Reason::unplugged: return RunState::unplugged;
        case NoFrame::Reason::not_yet: break;
    }
    if (facts.preparing) return RunState::preparing;
    return facts.playing ? RunState::running : RunState::paused;
}

}  // namespace

void StatusBoard::tell(Notice::Level level, const std::string& text) const {
    constexpr std::array log_levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
    spdlog::default_logger_raw()->log(log_levels.at(static_cast<std::size_t>(level)),
                                      spdlog::string_view_t(text));
    if (callbacks_.notice) callbacks_.notice({level, text});
}

void StatusBoard::report_error(const std::string& text) {
    batch_ ? fail(text) : tell(Notice::Level::error, text);
}

void StatusBoard::fail(const std::string& text) {
    // The notice comes first, so that whoever sees the state has had the notice too.
    tell(Notice::Level::error, text);
    with([&](Facts& facts) {
        if (!batch_ || facts.status.failure.empty()) facts.status.failure = text;
    });
}

void StatusBoard::clear_failure() {
    if (!batch_) with([](Facts& facts) { facts.status.failure.clear(); });
}

bool StatusBoard::is_aborted() const {
    const std::scoped_lock lock(mutex_);
    return batch_ && !facts_.status.failure.empty();
}

void StatusBoard::count_frame(bool repeated) {
    const std::scoped_lock lock(mutex_);
    ++facts_.status.frames_processed;
    if (repeated) ++facts_.status.frames_repeated;
}

void StatusBoard::add_timing(std::span<const TimingRow> rows) {
    const std::scoped_lock lock(mutex_);
    for (const TimingRow& row : rows) {
        window_.add(row);
        display_drops_ += row.drops.display;
    }
}

void StatusBoard::begin(std::shared_ptr<Feed> feed) {
    const std::scoped_lock lock(mutex_);
    facts_.feed.swap(feed);
    facts_.preparing = true;
    facts_.ended = false;
    EngineStatus& status = facts_.status;
    ++status.generation;
    if (!batch_) status.failure.clear();
    status.frames_processed = 0;
    status.frames_repeated = 0;
    status.recipe.reset();
    status.markers.clear();
    window_ = {};
    display_drops_ = 0;
    summary_expires_ = {};
}

EngineStatus StatusBoard::status(std::int64_t lost_by_recorder) const {
    std::unique_lock lock(mutex_);
    EngineStatus status = facts_.status;
    FeedStatus feed = facts_.feed ? facts_.feed->status() : FeedStatus{};
    status.state = run_state_of(facts_, feed.silence);
    feed.drops.display = display_drops_;
    lock.unlock();

    if (feed.source) status.source = *feed.source;
    status.camera = std::move(feed.camera);
    feed.drops.recorder = lost_by_recorder;
    status.timing = timing(feed.drops);
    return status;
}

TimingSummary StatusBoard::timing(const Drops& totals) const {
    std::unique_lock lock(mutex_);
    if (const Clock::time_point now = Clock::now(); now >= summary_expires_) {
        // Sorting a copy keeps the processing thread from waiting for the lock.
        const TimingWindow window = window_;
        summary_expires_ = now + summary_lifetime;
        lock.unlock();
        TimingSummary fresh = window.summary(totals, now);
        lock.lock();
        summary_ = std::move(fresh);
    }
    TimingSummary summary = summary_;
    summary.drops = totals;
    return summary;
}

bool StatusBoard::wait_until_over(Clock::duration limit) const {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, limit, [&] {
        const RunState state = run_state_of(facts_, NoFrame::Reason::not_yet);
        return state == RunState::ended || state == RunState::failed;
    });
}

}  // namespace ringscope
