#pragma once

#include "core/experiment/processor.h"
#include "core/sources/played_file.h"

namespace ringscope {

/// Plays, pauses, steps, seeks and loops a stream's file. It gives orders to a PlayedFile in front of the
/// source, and hears as a sink what came of them. Pausing a live source freezes the view and nothing else.
class Player final : public Sink {
public:
    using Post = std::function<void(Processor::Request, std::string_view topic)>;

    Player(SharedState& shared, Processor& processor, Post post)
        : shared_(shared), processor_(processor), post_(std::move(post)) {}

    // Any thread. They return at once, like the stream's requests.
    void set_playing(bool playing);
    void set_looping(bool looping) { looping_ = looping; }
    void step(int frames);
    /// The picture equals that of playing from the start, since the history before `frame` is read again.
    void seek(std::int64_t frame);
    /// Pauses on `frame`, as a file does that keeps step with another. Of several quick calls, the last
    /// counts.
    void rest_on(std::int64_t frame);
    /// A `first:N` baseline is taken anew from the next frame on, and stays when the user seeks.
    void restart_baseline();
    /// A live source's motion template is made anew from the next frames, and its baseline with it.
    void retake_template();

    // The processing thread.
    bool has_file_with_end() const;
    /// Goes to the first frame of a file that has an end.
    void rewind();
    /// Lets this many more frames of a paused file through.
    void play_on(int frames);

private:
    void note_new_source() override;
    void note_change(const Change& change) override;
    void take(FrameResult& result) override;
    void end() override;
    bool poll() override;

    void request(const Worker::Job& job, std::string_view topic = {}) {
        post_([job](Processor&) { job(); }, topic);
    }
    bool has_file() const { return processor_.pipeline().is_ready() && !processor_.source().live; }
    const Replay* replay() const { return processor_.pipeline().in_force().settings.replay.get(); }
    bool is_mid_seek() const;
    void go_to(std::int64_t frame);
    void read_history_of(std::int64_t frame, bool keeps_baseline, bool resumes);
    void tell_file();

    SharedState& shared_;
    Processor& processor_;
    const Post post_;
    std::atomic<bool> looping_ = false;
    bool playing_ = true;
    std::int64_t goal_ = -1;  ///< The frame on screen once every step and seek is done.
    std::optional<std::int64_t> deferred_seek_;
    Clock::time_point sought_;
    std::int64_t baseline_from_ = 0;
    bool baseline_complete_ = false;
};

}  // namespace ringscope
