#pragma once

#include <QObject>
#include <QString>

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/experiment/experiment.h"

namespace ringscope::ui {

/// An experiment as the widgets see it: a copy of its settings and status, and signals when they change.
/// GUI thread only, except for `post`.
class LiveModel : public QObject {
    Q_OBJECT

public:
    /// Nothing runs until the first set_settings, so that exports and a recording can cover every frame.
    explicit LiveModel(PipelineFactory make_pipeline, StreamSetup setup = {});
    ~LiveModel() override;
    /// Finishes the experiment's files, and gives out the last notices.
    void finish();

    const Settings& settings() const { return settings_; }
    /// Applies them and emits settings_changed, if they differ. If the stream refuses them, a notice says
    /// why and settings_changed comes again with those in force.
    void set_settings(const Settings& settings);
    /// edit([](Settings& settings) { settings.process.bin = 2; }). What `change` throws becomes a notice.
    /// ROIs follow a change of crop or binning, so that they stay on the same cells.
    void edit(const std::function<void(Settings&)>& change);
    /// Opens a source, leaving behind what belonged to the last one: its options, crop, dark, flat and ROIs.
    /// A file is opened as recorded. settings() are then those of the frame on screen, and an edit holds for
    /// every frame.
    void open(const SourceSettings& source);

    /// For commands. Settings go through set_settings, and probes through set_probes.
    Experiment& experiment() { return *experiment_; }
    Stream& stream() { return member_->stream; }
    Traces& traces() { return member_->traces; }
    ClosedLoop& loop() { return member_->loop; }

    /// A second stream of the same experiment. It runs from its first
    /// set_settings or open.
    LiveModel& add_second_camera();
    /// Ends its recording too.
    void close_second_camera();
    LiveModel* second_camera() const { return second_camera_; }
    bool is_second_camera() const { return is_second_camera_; }

    /// As of the last `refreshed`.
    const StreamStatus& status() const { return status_; }
    /// Of the frame on screen.
    const std::optional<Measurements>& measurements() const { return measurements_; }

    /// Asks for these pixels' true values in measurements().probes, in place of what `asker` wanted before.
    /// That list also holds what others asked for: look values up by their `at`.
    void set_probes(const void* asker, std::vector<Point> probes);

    /// Shows a message above the image, and logs it.
    void notify(Notice::Level level, const QString& text);
    /// Runs `action`; what it throws becomes an error notice. Returns whether it went through.
    bool attempt(const std::function<void()>& action);
    /// Runs `work` on another thread, for anything that waits on a disk or a camera, and then `done` on the
    /// GUI thread. What `work` throws becomes an error notice instead. `work` must not touch a widget.
    void run_in_background(std::function<void()> work, std::function<void()> done = {});
    /// Any thread: runs `action` on the GUI thread, unless the window has closed by then.
    void post(std::function<void()> action);

    /// For the view alone: the newest frame, whose numbers become measurements().
    std::optional<ViewFrame> take_frame();

Q_SIGNALS:
    void settings_changed();
    /// Ten times a second, with a new status(). Update text and plots here, not on every frame.
    void refreshed();
    /// Before `refreshed`, when status().generation has changed.
    void source_opened();
    /// The user has asked for another source.
    void opening();
    /// Not again until take_frame has been called.
    void frame_ready();
    void noticed(const ringscope::Notice& notice);
    void second_camera_noticed(const ringscope::Notice& notice);
    /// One has been added or closed. The model of a closed one lives until this signal has been handled.
    void second_camera_changed();

private:
    explicit LiveModel(LiveModel* first);
    void join_experiment(StreamSetup setup);
    /// Reads what the present file brings along, in the background, and applies it.
    void apply_recorded();
    void refresh();
    void give_out_notices();

    Settings settings_;
    bool started_ = false;
    StreamStatus status_;
    std::optional<Measurements> measurements_;
    std::map<const void*, std::vector<Point>> probes_;
    std::shared_ptr<Experiment> experiment_;
    std::shared_ptr<Experiment::Member> member_;
    LiveModel* second_camera_ = nullptr;  ///< A child.
    bool is_second_camera_ = false;
    std::list<Worker> background_;  ///< One for each job, so that a slow camera does not hold up a snapshot.
};

}  // namespace ringscope::ui
