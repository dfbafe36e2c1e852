#include "core/engine/source_switch.h"

#include <atomic>
#include <utility>

#include "core/base/error.h"

namespace ringscope {
namespace {

/// The opening thread's until it is done.
struct SourceOpening {
    std::unique_ptr<Source> source;
    std::string failure;
    std::atomic<bool> done{false};
};

}  // namespace

SourceSwitch::SourceSwitch(SourceOpener open, Processor& processor, Recorder& recorder, StatusBoard& board)
    : open_(std::move(open)),
      processor_(processor),
      recorder_(recorder),
      board_(board),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void SourceSwitch::apply(const Settings& settings) {
    const std::scoped_lock lock(mutex_);
    if (!busy_ && !needs_opening(settings.source)) return pass_on(settings);
    wanted_ = settings;
    busy_ = true;
    board_.with([](StatusBoard::Facts& facts) { facts.opening = true; });
    doorbell_->ring();
}

void SourceSwitch::then(std::function<void()> action) {
    const std::scoped_lock lock(mutex_);
    busy_ ? held_.push_back(std::move(action)) : action();
}

void SourceSwitch::close() {
    if (!thread_.joinable()) return;
    thread_.request_stop();
    doorbell_->ring();
    thread_.join();
    {
        const std::scoped_lock lock(mutex_);
        for (const auto& action : std::exchange(held_, {})) action();
        busy_ = true;
    }
    capture_.reset();
    wait_for_openers();
}

void SourceSwitch::run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
        if (const std::optional<Settings> settings = std::exchange(wanted_, std::nullopt)) {
            lock.unlock();
            needs_opening(settings->source) ? switch_to(*settings, stop) : pass_on(*settings);
            continue;
        }
        busy_ = false;
        board_.with([](StatusBoard::Facts& facts) { facts.opening = false; });
        for (const auto& action : std::exchange(held_, {})) action();
        lock.unlock();
        doorbell_->wait_until(Clock::now() + std::chrono::hours(1));
    }
}

bool SourceSwitch::needs_opening(const SourceSettings& wanted) const {
    // A pixel size is a label, and typing one should not interrupt a camera.
    SourceSettings relabelled = running_.source;
    if (wanted.pixel_size_um) relabelled.pixel_size_um = wanted.pixel_size_um;
    return !capture_ || relabelled != wanted || feed_->status().failed;
}

void SourceSwitch::switch_to(const Settings& settings, const std::stop_token& stop) {
    const bool had_source = capture_ != nullptr;
    // A camera can be opened only once.
    if (had_source && settings.source.location == running_.source.location && feed_->status().source->live) {
        capture_.reset();
    }
    std::string failure;
    try {
        if (auto source = wait_for_source(settings.source, stop)) start(std::move(source), settings);
        return;
    } catch (const std::exception& error) {
        failure = error.what();
    }
    try {
        if (had_source && !capture_ && settings.source != running_.source) {
            if (auto source = wait_for_source(running_.source, stop)) start(std::move(source), running_);
        }
    } catch (const std::exception&) {
        // The first failure is the one that the user caused.
    }
    if (capture_)
        return processor_.post([=](Processing& processing) { processing.refuse(settings, failure); });
    recorder_.stop();
    board_.fail(failure);
}

std::unique_ptr<Source> SourceSwitch::wait_for_source(const SourceSettings& settings,
                                                      const std::stop_token& stop) {
    wait_for_openers();  // One that was overtaken may still hold the camera.
    const auto opening = std::make_shared<SourceOpening>();
    openers_.emplace_back(
        [opening, open = open_, settings, doorbell = doorbell_](const std::stop_token& cancel) {
            try {
                opening->source = open(settings, cancel);
            } catch (const std::exception& error) {
                opening->failure = error.what();
            }
            opening->done = true;
            doorbell->ring();
        });
    while (!opening->done) {
        bool overtaken = false;
        {
            const std::scoped_lock lock(mutex_);
            overtaken = stop.stop_requested() || (wanted_ && wanted_->source != settings);
        }
        if (overtaken) {
            openers_.back().request_stop();
            return nullptr;
        }
        doorbell_->wait_until(Clock::now() + std::chrono::hours(1));
    }
    if (!opening->source) throw Error(opening->failure);
    return std::move(opening->source);
}

void SourceSwitch::start(std::unique_ptr<Source> source, const Settings& settings) {
    capture_.reset();
    if (feed_ && settings.source.location != running_.source.location) recorder_.stop();
    running_ = settings;
    feed_ = std::make_shared<Feed>(source->info(), board_.is_batch(), processor_.doorbell());
    capture_ = std::make_unique<Capture>(std::move(source), settings, feed_, recorder_, board_);
    board_.with([&](StatusBoard::Facts& facts) { facts.newest_feed = feed_; });
    assign(settings);
}

void SourceSwitch::pass_on(const Settings& settings) {
    const std::optional<double> pixel_size = settings.source.pixel_size_um;
    if (pixel_size && pixel_size != running_.source.pixel_size_um) capture_->set_pixel_size(*pixel_size);
    running_ = settings;
    assign(settings);
}

void SourceSwitch::assign(const Settings& settings) {
    processor_.post([settings, feed = feed_](Processing& processing) { processing.apply(settings, feed); },
                    Processor::Kind::settings);
}

void SourceSwitch::wait_for_openers() {
    for (LooseThread& opener : openers_) opener.request_stop();
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(500);
    for (const LooseThread& opener : openers_) opener.wait_until(deadline);
    openers_.clear();
}

}  // namespace ringscope
