#include "core/experiment/capture.h"

#include "core/base/error.h"
#include "core/replay/replay.h"
#include "core/sources/camera_settings.h"

namespace ringscope {

/// All that the capture thread touches, so that it can be left behind.
class Capture::Reader final : public SlotSupply {
public:
    Reader(std::shared_ptr<SharedState> shared, std::shared_ptr<FrameQueue> frames, std::stop_token stop)
        : shared_(std::move(shared)), frames_(std::move(frames)), stop_(std::move(stop)) {}

    /// Returns how long to sleep.
    Clock::duration read_next() try {
        constexpr std::chrono::milliseconds rest{100};
        if (Clock::now() >= next_query) publish_source();
        started_ = started_ || frames_->is_supplied() || (!waits_for_pipeline_ && recorder_is_on());
        if (!started_ || is_held || ended || (!source->info().drops_frames() && frames_->is_full()))
            return rest;

        ReadResult read = source->read(*this, stop_);
        pass_on_notices();
        if (auto member = source->take_member()) record_member(std::move(*member));
        if (auto* frame = std::get_if<Frame>(&read)) {
            deliver(std::move(*frame));
        } else if (const auto* silence = std::get_if<NoFrame>(&read)) {
            note_heard(silence->reason);
            return silence->retry_in;
        } else {
            scratch_.reset();
            publish_source();  // The format has changed, or a file has learnt its length by reaching its end.
            if (std::holds_alternative<EndOfSource>(read)) end({});
        }
        return {};
    } catch (const std::exception& error) {
        end(error.what());
        return {};
    }

    FrameLease take() override {
        const SourceInfo& info = source->info();
        std::optional<FrameLease> slot;
        if (const auto pool = frames_->slots_for(info.format))
            slot = pool->wait_for_slot(std::chrono::milliseconds(info.drops_frames() ? 0 : 20));
        if (!slot && !is_cut_off && info.frames_per_set == 1) slot = shared_->recorder.take_slot();
        if (!slot && scratch_) slot = scratch_->try_take();
        if (slot) return std::move(*slot);
        // One more than capture_slots, since a frame that is being submitted is no longer queued.
        scratch_ = SlotPool::in_host_memory(frames_->capture_slots() + 1, info.format.bytes());
        return scratch_->try_take().value();
    }

    /// Tells the recorder of the source, and decides when reading starts. The owner calls it before that.
    void prepare(const Settings& settings) {
        announced_ = *frames_->status().info;
        // A run that is recorded from its outset waits for the pipeline, so that a replay gives its numbers.
        const RecordingStatus recording = shared_->recorder.status();
        const bool from_outset =
            recording.state == RecordingStatus::State::recording && recording.recorded == 0;
        waits_for_pipeline_ = from_outset || !announced_.live || shared_->is_batch();
        shared_->recorder.set_source(announced_);
        // A recording may begin before there is a pipeline, and must know which files are inputs.
        shared_->recorder.note_settings(0, {settings, announced_});
        // A file's recording may be finished before processing has come to the frames that it leaves out.
        for (std::int64_t frame = 0; settings.replay && frame < std::ssize(settings.replay->skipped); ++frame)
            if (settings.replay->skips(frame)) shared_->recorder.note_processing_drop(frame);
    }

    void run(const Task& task) try {
        if (source) task(*source);
    } catch (const std::exception& error) {
        shared_->notices.add(Notice::Level::error, error.what());
    }

    std::unique_ptr<Source> source;
    std::optional<double> pixel_size_um;
    Clock::time_point next_query;
    bool ended = false;
    std::atomic<bool> is_held = false;
    std::atomic<bool> is_cut_off = false;  ///< The recorder may belong to another source by now.

private:
    bool recorder_is_on() const { return shared_->recorder.status().state != RecordingStatus::State::off; }

    /// The recorder gets a set's members as they come, and processing gets only the complete set.
    void record_member(Frame member) {
        if (is_cut_off) return;
        member.stamp.camera = camera_settings_;
        if (member.stamp.after_outage) next_query = {};
        frames_->with_status([&](SourceStatus& status) {
            status.drops.source += member.stamp.lost_before;
            status.drops.incomplete_sets += member.stamp.member->incomplete_before;
        });
        shared_->recorder.deliver(std::move(member), stop_);
    }

    void deliver(Frame frame) {
        if (is_cut_off) return;
        frame.stamp.camera = camera_settings_;
        next_frame_ = frame.stamp.number + 1;
        const FrameStamp stamp = frame.stamp;
        if (stamp.after_outage) next_query = {};
        note_heard(NoFrame::Reason::not_yet);
        frames_->with_status([&](SourceStatus& status) {
            if (stamp.use != FrameUse::history) status.newest = stamp;
            status.drops.source += stamp.use == FrameUse::all ? stamp.lost_before : 0;
        });
        SharedFrame shared(std::move(frame));
        if (stamp.use != FrameUse::all || announced_.frames_per_set > 1)
            return frames_->push(std::move(shared));
        if (const auto pool = slots_to_share(); pool && shared.slot.is_from(*pool)) {
            // The recorder makes its copy while the device reads the slot, so recording adds no latency.
            frames_->push(shared);
            shared_->recorder.deliver(std::move(shared), stop_);
            return;
        }
        if (source->info().drops_frames() && recorder_is_on())
            frames_->keep_newest(Recorder::max_shared_frames - 1);
        std::optional<SharedFrame> passed = shared_->recorder.deliver(std::move(shared), stop_);
        passed ? frames_->push(std::move(*passed)) : frames_->count_drop(stamp.number);
    }

    /// The pipeline's slots, if a live frame in them can be recorded while it is processed.
    std::shared_ptr<SlotPool> slots_to_share() const {
        const auto pool = source->info().live ? frames_->slots_for(source->info().format) : nullptr;
        return pool && pool->stays_readable() ? pool : nullptr;
    }

    void note_heard(NoFrame::Reason silence) {
        frames_->with_status([&](SourceStatus& status) {
            status.silence = silence;
            if (status.info->drops_frames()) status.last_heard = Clock::now();
        });
    }

    /// Asks the source and its camera about themselves. A camera changes its automatic controls unasked.
    void publish_source() {
        next_query = Clock::now() + std::chrono::milliseconds(500);
        try {
            if (CameraControls* controls = source->controls()) camera_ = controls->query_state();
        } catch (const Error&) {
            // It is unplugged, as the next read will say. The last state stands until it is back.
        }
        if (camera_) camera_settings_ = updated(camera_settings_, *camera_, next_frame_);
        SourceInfo info = source->info();
        if (pixel_size_um) info.pixel_size_um = pixel_size_um;
        if (pixel_size_um) info.pixel_aspect = 1;
        const bool relabelled = announced_.pixel_size_um != info.pixel_size_um || announced_.fps != info.fps;
        if (!is_cut_off && (announced_.format != info.format || (relabelled && !recorder_is_on()))) {
            shared_->recorder.set_source(info);
            announced_ = info;
        }
        frames_->with_status([&](SourceStatus& status) {
            if (info != *status.info) status.info = std::make_shared<const SourceInfo>(info);
            status.camera = camera_;
        });
        pass_on_notices();
    }

    void pass_on_notices() {
        for (std::string& text : source->take_notices())
            shared_->notices.add(Notice::Level::warning, std::move(text));
    }

    void end(std::string failure) {
        ended = true;
        frames_->with_status([](SourceStatus& status) { status.last_heard.reset(); });
        if (!is_cut_off) shared_->recorder.stop();
        frames_->push(SourceEnd{std::move(failure)});
    }

    const std::shared_ptr<SharedState> shared_;
    const std::shared_ptr<FrameQueue> frames_;
    const std::stop_token stop_;
    std::shared_ptr<SlotPool> scratch_;
    SourceInfo announced_;  ///< To the recorder.
    std::optional<CameraState> camera_;
    std::shared_ptr<const CameraSettings> camera_settings_;
    std::int64_t next_frame_ = 0;
    bool waits_for_pipeline_ = true;
    bool started_ = false;
};

// Where nobody watches the latency, a longer queue buys fewer drops.
Capture::Capture(std::shared_ptr<SharedState> shared, Worker::Job wake_processing)
    : frames_(std::make_shared<FrameQueue>(Seconds(shared->is_batch() ? 0.25 : 0.05), shared->recorder,
                                           worker_.waker(), std::move(wake_processing))),
      reader_(std::make_shared<Reader>(std::move(shared), frames_, worker_.stop_token())) {}

std::future<void> Capture::open(Opener opener) {
    return worker_.ask(
        [reader = reader_, frames = frames_, open_it = std::move(opener), stop = worker_.stop_token()] {
            reader->source = open_it(stop);
            frames->with_status([&](SourceStatus& status) {
                status.info = std::make_shared<const SourceInfo>(reader->source->info());
            });
        });
}

void Capture::start(const Settings& settings) {
    reader_->prepare(settings);
    worker_.repeat([reader = reader_] { return reader->read_next(); });
}

void Capture::hold(bool held) {
    reader_->is_held = held;
    worker_.waker()();
}

void Capture::close() {
    worker_.request_stop();
    worker_.post([reader = reader_] { reader->source.reset(); });
    worker_.finish(std::chrono::seconds(1));
    reader_->is_cut_off = true;
    frames_->with_status([](SourceStatus& status) { status.last_heard.reset(); });
}

void Capture::post(Task task) {
    worker_.post([reader = reader_, run_it = std::move(task)] {
        reader->run(run_it);
        reader->next_query = {};
    });
}

void Capture::reposition(Task task) {
    frames_->start_discarding();
    const bool posted = worker_.post([reader = reader_, frames = frames_, move_it = std::move(task)] {
        reader->run(move_it);
        reader->ended = false;
        frames->stop_discarding();
    });
    if (!posted) frames_->stop_discarding();
}

void Capture::set_pixel_size(double micrometres) {
    post([reader = reader_, micrometres](Source&) { reader->pixel_size_um = micrometres; });
}

}  // namespace ringscope
