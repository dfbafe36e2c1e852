#include "core/experiment/experiment.h"

#include <algorithm>

#include "core/files/stack_files.h"

namespace ringscope {

Experiment::Member::Member(StreamSetup setup, Experiment& experiment)
    : stream(std::move(setup)), loop(stream, [this, &experiment](const std::string& label) {
          experiment.mark_other_streams(*this, label);
      }) {}

// A stream that is finishing may still mark the others, so the list must be empty by then.
Experiment::~Experiment() {
    for (const auto& member : members()) remove(member);
}

std::shared_ptr<Experiment::Member> Experiment::add(StreamSetup setup) {
    const std::scoped_lock lock(mutex_);
    const auto& member = members_.emplace_back(std::make_shared<Member>(std::move(setup), *this));
    member->stream.set_pre_trigger(pre_trigger_);
    return member;
}

void Experiment::remove(const std::shared_ptr<Member>& member) {
    const std::scoped_lock lock(mutex_);
    std::erase(members_, member);
}

std::vector<std::shared_ptr<Experiment::Member>> Experiment::members() const {
    const std::scoped_lock lock(mutex_);
    return members_;
}

std::vector<std::shared_ptr<Stream>> Experiment::streams() const {
    std::vector<std::shared_ptr<Stream>> all;
    for (const auto& member : members()) all.emplace_back(member, &member->stream);
    return all;
}

void Experiment::start_recording(const RecordingOptions& options) {
    const std::scoped_lock lock(mutex_);
    RecordingOptions own = options;
    own.unix_minus_steady = unix_minus_steady();
    for (std::size_t i = 0; i < members_.size() && members_.size() > 1; ++i)
        own.cameras.push_back(camera_recording_path(options.path, i).filename());
    for (std::size_t i = 0; i < members_.size(); ++i) {
        own.path = camera_recording_path(options.path, i);
        members_[i]->stream.start_recording(own);
        own.stop_after_frames.reset();
    }
    if (members_.size() > 1) leading_recording_ = options.path;
}

void Experiment::stop_recording() {
    for (const auto& each : streams()) each->stop_recording();
}

bool Experiment::is_recording() const {
    return std::ranges::any_of(streams(), [](const auto& each) {
        return each->status().recording.state == RecordingStatus::State::recording;
    });
}

void Experiment::end_recordings_together() {
    const std::scoped_lock lock(mutex_);
    if (!leading_recording_) return;
    const StreamStatus first = members_.front()->stream.status();
    const RecordingStatus& recording = first.recording;
    const bool is_written = recording.state == RecordingStatus::State::recording ||
                            recording.state == RecordingStatus::State::finishing;
    if (is_written || recording.path != leading_recording_) return;
    leading_recording_.reset();
    if (!recording.failure.empty() || !first.failure.empty()) return;
    for (const auto& member : members_) member->stream.stop_recording();
}

void Experiment::set_pre_trigger(Seconds span) {
    const std::scoped_lock lock(mutex_);
    pre_trigger_ = span;
    for (const auto& member : members_) member->stream.set_pre_trigger(span);
}

void Experiment::add_marker(const std::string& label) {
    for (const auto& each : streams()) each->add_marker(label);
}

// A stream's own threads call this. They work under the lock, so that they never become its last owner.
void Experiment::mark_other_streams(const Member& marked, const std::string& label) {
    const std::scoped_lock lock(mutex_);
    for (const auto& member : members_) {
        if (member.get() != &marked) member->stream.add_marker(label);
    }
}

void Experiment::finish() {
    const auto all = streams();
    if (all.size() > 1) stop_recording();
    for (const auto& each : all) each->finish();
}

}  // namespace ringscope
