#include "core/engine/processor.h"

#include "core/base/error.h"

namespace ringscope {
namespace {

/// How soon the timing row of a paused frame becomes final, and a held seek is looked at again.
constexpr std::chrono::milliseconds processor_look_interval{100};

/// What `work` returns; true if it failed, since that leaves something to do.
template <typename Work>
bool survive(Processing& processing, const Work& work) {
    try {
        return work();
    } catch (const DeviceError& error) {
        processing.recover(error.what());
    } catch (const std::exception& error) {
        processing.give_up(error.what());
    }
    return true;
}

}  // namespace

Processor::Processor(const EngineParts& parts)
    : thread_([this, parts](const std::stop_token& stop) { run(parts, stop); }) {}

void Processor::post(std::function<void(Processing&)> request, Kind kind) {
    requests_.push(kind, std::move(request));
    doorbell_->ring();
}

void Processor::finish() {
    if (!thread_.joinable()) return;
    thread_.request_stop();
    doorbell_->ring();
    thread_.join();
}

void Processor::run(const EngineParts& parts, const std::stop_token& stop) {
    Processing processing(parts, stop);
    const auto serve = [&] {
        const auto request = requests_.pop(processing.is_mid_seek() && !stop.stop_requested());
        if (request) request(processing);
        return request != nullptr;
    };
    const auto advance = [&] { return processing.advance(); };

    while (!stop.stop_requested()) {
        const bool served = !processing.is_recovering() && survive(processing, serve);
        if (!survive(processing, advance) && !served)
            doorbell_->wait_until(Clock::now() + processor_look_interval);
    }
    while (survive(processing, serve)) {
    }
    // Capture has stopped. In a batch run the exports then end with the same frame as the recording.
    while (parts.board.is_batch() && survive(processing, advance)) {
    }
    while (survive(processing, [&] { return processing.close(), false; })) {
    }
}

}  // namespace ringscope
