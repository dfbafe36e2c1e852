#pragma once

#include "app/options.h"
#include "core/experiment/experiment.h"
#include "core/experiment/run_file.h"

namespace ringscope {

/// The streams of one `process`: that of its source, and with `--also` a second camera's, which is recorded
/// for as long as the first runs. Neither starts unless both open, and the second starts first.
class ProcessStreams {
public:
    ProcessStreams(const Options& options, StreamSetup setup);
    ~ProcessStreams() { experiment_.finish(); }

    Experiment& experiment() { return experiment_; }
    /// As run_file. `progress` also gets the second camera's notices.
    StreamStatus run(FileRequest request, const FileProgress& progress);
    /// What became of the second camera, in whole lines.
    std::string summary() const;

private:
    SourceOpener waiting_for_second(SourceOpener open);
    std::vector<Notice> with_second_camera(std::vector<Notice> notices);

    std::optional<Settings> second_settings_;
    std::atomic<bool> second_has_started_ = false;
    RunState second_state_ = RunState::idle;
    Experiment experiment_;
};

}  // namespace ringscope
