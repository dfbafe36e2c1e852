#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QPushButton>
#include <QTimer>

#include <algorithm>
#include <cmath>

#include "core/replay/seek_plan.h"
#include "ui/rois/plot.h"
#include "ui/rois/roi_panels.h"
#include "ui/rois/trace_view.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"
#include "ui/widgets/window_words.h"

namespace ringscope::ui {
namespace {

/// For a source that does not know the time, the spans count this many frames as a second.
constexpr double untimed_frames_per_second = 30;

class TracePanel : public QWidget {
public:
    TracePanel(Workspace& workspace, RoiEditor& editor, QAction* export_traces)
        : model_(workspace.model()), editor_(editor), traces_(model_.traces()) {
        plot_->setObjectName("traces plot");
        plot_->setAccessibleName("Traces");
        plot_->setFocusPolicy(Qt::TabFocus);
        plot_->clicked = [this](PlotSpot spot) { go_to(spot); };
        plot_->moved = [this](std::optional<Range> x) { zoom_to(x); };
        plot_->described = [this](PlotSpot spot) { return view_ ? view_->describe(spot) : QString(); };
        hint_->setObjectName("traces hint");
        hint_->setToolTip(plain_tooltip(
            "The wheel zooms. Drag with the right button, or with Shift, to pan. A click selects the nearest "
            "trace's ROI, and in a file goes to that frame"));
        set_up_controls(workspace);
        lay_out_plot_panel(this, plot_, hint_,
                           {show_all_, events_, layout_, span_, button_for(export_traces, "Export traces…")});

        connect(&model_, &LiveModel::refreshed, this, [this] { refresh(); });
        connect(&model_, &LiveModel::source_opened, this, [this] { zoom_.reset(); });
        connect(&editor, &RoiEditor::changed, this, [this] { stale_ = true; });
        connect(&model_, &LiveModel::settings_changed, this, [this] { stale_ = true; });
        follow_theme(this, [this] { stale_ = true; });
    }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { stale_ = true; }

private:
    void set_up_controls(Workspace& workspace) {
        const auto remember_choice = [this, &workspace](QComboBox* list, const QString& key, int usual) {
            list->setCurrentIndex(std::max(0, list->findData(workspace.remembered(key, usual).toInt())));
            connect(list, &QComboBox::activated, this, [this, &workspace, list, key] {
                workspace.remember(key, list->currentData());
                stale_ = true;
            });
        };
        for (const int seconds : {10, 30, 120, 600, 3600}) {
            span_->addItem(
                seconds < 60 ? QString("Last %1 s").arg(seconds) : QString("Last %1 min").arg(seconds / 60),
                seconds);
        }
        span_->setToolTip(
            plain_tooltip("How far back the plot reaches. An export has every frame regardless"));
        span_->setAccessibleName("Time shown");
        remember_choice(span_, "traces/span_s", 30);

        // In the order of TraceLayout.
        for (const char* title : {"Automatic", "Overlaid", "Stacked", "Heat map"})
            layout_->addItem(title, layout_->count());
        layout_->setToolTip(plain_tooltip(
            "How the traces are arranged. Automatic overlays a few, stacks as many as fit, and maps more"));
        layout_->setObjectName("traces layout");
        layout_->setAccessibleName("Layout of the traces");
        remember_choice(layout_, "traces/layout", 0);

        events_->setToolTip(plain_tooltip("Put a dot on the peak of each event"));
        events_->setChecked(workspace.remembered("traces/events", true).toBool());
        connect(events_, &QCheckBox::toggled, this, [this, &workspace](bool on) {
            workspace.remember("traces/events", on);
            stale_ = true;
        });
        show_all_->setObjectName("traces show all");
    }

    /// What the plot shows, or else all that there is.
    const TraceHistory& history() const { return view_ ? view_->history() : traces_.history(); }
    bool on_file() const { return traces_.file_frames() && traces_.history().samples().size() > 1; }
    bool has_baseline() const { return info_of(model_.settings().process.operation).uses_reference; }
    double live_span() const {
        return span_->currentData().toDouble() *
               (traces_.history().in_seconds() ? 1 : untimed_frames_per_second);
    }

    void refresh() {
        traces_.set_watched(isVisible());
        stale_ = traces_.update() || stale_;
        if (!traces_.file_frames()) traces_.history().keep_last(live_span());
        if (!isVisible() || Clock::now() < rest_until_) return;
        // Thousands of traces are shown less often, so that they leave the GUI thread free.
        const Clock::time_point began = Clock::now();
        show_traces();
        rest_until_ =
            Clock::now() + std::min<Clock::duration>(4 * (Clock::now() - began), std::chrono::seconds(1));
    }

    void show_traces() {
        // The old curves stay while a file's first rows are on their way, so that the plot does not flash.
        const bool waiting = traces_.reading_file() && traces_.history().samples().empty();
        if (stale_ && !waiting) {
            if (zoom_ && !traces_.history().samples().empty()) zoom_ = within_traces(*zoom_);
            view_.emplace(
                traces_, editor_,
                TraceView::Choices{static_cast<TraceLayout>(layout_->currentIndex()), events_->isChecked(),
                                   zoom_.value_or(whole_range()), plot_->size()});
            plot_->show_content(view_->content());
        }
        if (!waiting) plot_->show_marks(marks());
        stale_ = stale_ && waiting;
        span_->setVisible(!traces_.file_frames());
        show_all_->setEnabled(zoom_.has_value());
        hint_->setText(hint());
        plot_->dragged = nullptr;
        if (on_file() && has_baseline()) plot_->dragged = [this](Range x) { choose_baseline(x); };
    }

    Range whole_range() const {
        const TraceHistory& all = traces_.history();
        if (all.samples().empty()) return {0, 1};
        const double first = all.samples().front().x;
        if (const auto frames = traces_.file_frames()) {
            // With a margin, or the line for the first or the last frame would hide in the plot's edge.
            const double last = std::max(all.samples().back().x, all.x_of(static_cast<double>(*frames - 1)));
            const double margin = last > first ? (last - first) / 100 : 1;
            return {first - margin, last + margin};
        }
        const double start = std::max(first, all.samples().back().x - live_span());
        return {start, start + live_span()};
    }

    /// Nothing if it would be all of them.
    std::optional<Range> within_traces(Range x) const {
        const Range whole = whole_range();
        const double span = x.hi - x.lo;
        if (span >= (whole.hi - whole.lo) * (1 - 1e-9)) return std::nullopt;
        const double start = std::clamp(x.lo, whole.lo, whole.hi - span);
        return Range{start, start + span};
    }

    void zoom_to(std::optional<Range> x) {
        constexpr double fewest_frames = 4;
        if (history().samples().size() < 2) return;
        const Range shown = plot_->content().x_range;
        const bool narrows = x && x->hi - x->lo < 0.999 * (shown.hi - shown.lo);
        if (narrows && history().frame_at(x->hi) - history().frame_at(x->lo) < fewest_frames) return;
        zoom_ = x;
        stale_ = true;
        show_traces();
    }

    void go_to(const PlotSpot& spot) {
        if (!view_ || history().samples().empty()) return;
        if (const auto roi = view_->roi_at(spot)) editor_.select(roi);
        if (!on_file()) return;
        model_.stream().player().set_playing(false);
        model_.stream().player().seek(frame_near(spot.x));
    }

    std::int64_t frame_near(double x) const {
        return std::clamp<std::int64_t>(std::llround(history().frame_at(x)), 0,
                                        traces_.file_frames().value_or(1) - 1);
    }

    void choose_baseline(Range x) {
        const ReferenceSettings frames{
            ReferenceSettings::Kind::frames, 1, frame_near(x.lo), frame_near(x.hi), {}};
        model_.edit([&](Settings& settings) { settings.process.reference = frames; });
    }

    /// The frames that a file's reference is made of, where they stay the same.
    std::optional<Range> baseline_frames() const {
        if (!has_baseline()) return std::nullopt;
        const auto& chosen = model_.settings().process.reference;
        if (chosen && chosen->kind == ReferenceSettings::Kind::frames) {
            return Range{static_cast<double>(chosen->first_frame), static_cast<double>(chosen->last_frame)};
        }
        const auto& source = model_.status().source;
        if (const auto& replay = model_.settings().replay; replay && source) {
            const auto& frame = model_.measurements();
            return baseline_frames_at(*replay, *source, frame ? frame->stamp.number : 0);
        }
        const auto& recipe = model_.status().recipe;
        if (!recipe || recipe->reference.kind != Reference::Kind::first) return std::nullopt;
        return Range{0, recipe->reference.count - 1.0};
    }

    PlotMarks marks() const {
        PlotMarks marks;
        if (history().samples().empty()) return marks;
        const Range shown = plot_->content().x_range;
        for (const Marker& marker : model_.status().markers) {
            const double x = history().x_of(marker.frame, marker.time);
            if (x >= shown.lo && x <= shown.hi) marks.events.push_back({x, to_qt(marker.label)});
        }
        if (!on_file()) return marks;
        if (const auto& frame = model_.measurements())
            marks.now = history().x_of(static_cast<double>(frame->stamp.number));
        if (const auto frames = baseline_frames()) {
            marks.baseline = Range{history().x_of(frames->lo - 0.5), history().x_of(frames->hi + 0.5)};
        }
        return marks;
    }

    QString hint() const {
        if (!traces_.failure().empty()) return in_window_words(traces_.failure());
        if (traces_.reading_file()) return "Measuring every frame…";
        if (editor_.rois().empty()) return "This is the whole frame. Draw an ROI to see its own trace.";
        if (view_ && view_->drawn() < view_->ticked()) {
            return QString("%1 of %2 traces are drawn. Select another ROI, or choose Heat map.")
                .arg(view_->drawn())
                .arg(view_->ticked());
        }
        if (!on_file())
            return zoom_ ? "Show all follows the newest frames again."
                         : "The wheel zooms, and a click selects.";
        return has_baseline() ? "Click to go to a frame. Drag to choose the baseline. The wheel zooms."
                              : "Click to go to a frame. The wheel zooms.";
    }

    LiveModel& model_;
    RoiEditor& editor_;
    Traces& traces_;
    Plot* plot_ = new Plot(210);
    QLabel* hint_ = make_note();
    QPushButton* show_all_ = make_button("Show all", "Undo the zoom", [this] { zoom_to(std::nullopt); });
    QCheckBox* events_ = new QCheckBox("Events");
    QComboBox* layout_ = new QComboBox;
    QComboBox* span_ = new QComboBox;
    std::optional<Range> zoom_;
    std::optional<TraceView> view_;
    Clock::time_point rest_until_;
    bool stale_ = true;
};

/// Whether there is something to plot that the user has asked for.
bool calls_for_traces(const Settings& settings) {
    return !settings.rois.empty() || settings.process.motion.model != MotionModel::none ||
           settings.traces != TraceSettings{} || settings.process.skip_repeats;
}

}  // namespace

QString value_axis_label(Operation operation) {
    return to_qt(info_of(operation).axis_label);
}

void install_traces(Workspace& workspace, RoiEditor& editor, QAction* export_traces) {
    QDockWidget* dock =
        workspace.add_bottom_dock("traces", "Traces", new TracePanel(workspace, editor, export_traces));
    const LiveModel& model = workspace.model();
    auto follow = [dock, &model, was_wanted = calls_for_traces(model.settings())]() mutable {
        const bool is_wanted = calls_for_traces(model.settings());
        if (std::exchange(was_wanted, is_wanted) == is_wanted) return;
        dock->setVisible(is_wanted);
        if (is_wanted) dock->raise();
    };
    // Once the window has restored its last layout, which knows nothing of the present settings.
    QTimer::singleShot(0, dock, [dock, &model] { dock->setVisible(calls_for_traces(model.settings())); });
    QObject::connect(&model, &LiveModel::settings_changed, dock, follow);
}

}  // namespace ringscope::ui
