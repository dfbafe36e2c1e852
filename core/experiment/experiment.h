#pragma once

#include "core/experiment/closed_loop.h"
#include "core/experiment/traces.h"

namespace ringscope {

/// Everything that a researcher has running: a stream for each camera or file, with its settings, ROIs and
/// traces. One Record and one marker cover them all, and their frames carry times of the same host clock.
/// Any thread, except that one thread adds and removes streams, and uses their traces.
class Experiment {
public:
    struct Member {
        Member(StreamSetup setup, Experiment& experiment);
        Stream stream;
        Traces traces{stream};
        ClosedLoop loop;
    };

    Experiment() = default;
    ~Experiment();

    /// Nothing runs on it until its first settings, so that exports and a recording can cover every frame.
    std::shared_ptr<Member> add(StreamSetup setup);
    Stream& add_stream(StreamSetup setup) { return add(std::move(setup))->stream; }
    /// The caller finishes its stream, which may take seconds.
    void remove(const std::shared_ptr<Member>& member);

    Stream& stream(std::size_t index = 0) const { return members().at(index)->stream; }
    Traces& traces(std::size_t index = 0) const { return members().at(index)->traces; }
    ClosedLoop& loop(std::size_t index = 0) const { return members().at(index)->loop; }
    std::vector<std::shared_ptr<Stream>> streams() const;

    /// The first stream goes to `options.path`, such as run.tif, and the others to run-camera2.tif and so on.
    /// A limit counts the first stream's frames; see `end_recordings_together`.
    void start_recording(const RecordingOptions& options);
    void stop_recording();
    bool is_recording() const;
    /// Call a few times a second. Once the first stream's recording has reached its limit or its source's
    /// end, this stops the others. After a failure they go on.
    void end_recordings_together();
    void set_pre_trigger(Seconds span);
    void add_marker(const std::string& label);
    /// Ends every recording at once, and then waits for each stream's files.
    void finish();

private:
    std::vector<std::shared_ptr<Member>> members() const;
    void mark_other_streams(const Member& marked, const std::string& label);

    mutable std::mutex mutex_;
    std::vector<std::shared_ptr<Member>> members_;
    Seconds pre_trigger_{};
    std::optional<std::filesystem::path> leading_recording_;  ///< Until the others have been stopped.
};

inline Notice of_second_camera(Notice notice) {
    notice.text.insert(0, "Second camera: ");
    return notice;
}

}  // namespace ringscope
