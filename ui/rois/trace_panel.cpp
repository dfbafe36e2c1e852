#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QTimer>

#include <algorithm>
#include <cmath>

#include "core/replay/seek_plan.h"
#include "ui/rois/plot.h"
#include "ui/rois/roi_panels.h"
#include "ui/theme.h"
#include "ui/widgets/form.h"
#include "ui/widgets/window_words.h"

namespace ringscope::ui {
namespace {

/// More cannot be told apart. The selected ROI is always among them.
constexpr std::size_t most_trace_curves = 24;
/// For a source that does not know the time, the spans count this many frames as a second.
constexpr double untimed_frames_per_second = 30;

/// A replay may change its operation on the way. The axis is for the present one, so only its values are
/// drawn.
bool is_on_axis(const Settings& settings, const TraceHistory::Sample& sample) {
    const auto has_operation = [&](std::int64_t frame) {
        return settings.replay->stage_at(frame).process.operation == settings.process.operation;
    };
    return !settings.replay ||
           (has_operation(sample.frame) && has_operation(sample.frame + sample.frames - 1));
}

Curve trace_curve(const TraceHistory& history, const Settings& settings, std::size_t roi,
                  const QColor& colour, double longest_step) {
    Curve curve{colour, {}, {}};
    const auto add = [&](double x, double y) {
        curve.x << x;
        curve.y << y;
    };
    for (const TraceHistory::Sample& sample : history.samples()) {
        if (!is_on_axis(settings, sample)) {
            add(sample.x, qQNaN());
            continue;
        }
        // A line across an outage would look like cells at rest.
        if (!curve.x.isEmpty() && sample.x - curve.x.back() > longest_step) add(sample.x, qQNaN());
        add(sample.x, sample.rois.at(roi).lo);
        if (sample.frames > 1) add(sample.x, sample.rois.at(roi).hi);
    }
    return curve;
}

class TracePanel : public QWidget {
public:
    TracePanel(Workspace& workspace, RoiEditor& editor, QAction* export_traces)
        : model_(workspace.model()), editor_(editor), traces_(model_.traces()) {
        plot_->setObjectName("traces plot");
        plot_->setToolTip(plain_tooltip("Each ROI's mean over time, in the colour of its outline"));
        hint_->setObjectName("traces hint");
        for (const int seconds : {10, 30, 120, 600, 3600}) {
            span_->addItem(
                seconds < 60 ? QString("Last %1 s").arg(seconds) : QString("Last %1 min").arg(seconds / 60),
                seconds);
        }
        span_->setCurrentIndex(
            std::max(0, span_->findData(workspace.remembered("traces/span_s", 30).toInt())));
        span_->setToolTip(
            plain_tooltip("How far back the plot reaches. An export has every frame regardless"));
        span_->setAccessibleName("Time shown");
        connect(span_, &QComboBox::activated, this, [this, &workspace] {
            workspace.remember("traces/span_s", span_->currentData());
            stale_ = true;
        });

        lay_out_plot_panel(this, plot_, hint_, {span_, button_for(export_traces, "Export traces…")});

        connect(&model_, &LiveModel::refreshed, this, [this] { refresh(); });
        connect(&editor, &RoiEditor::changed, this, [this] { stale_ = true; });
        connect(&model_, &LiveModel::settings_changed, this, [this] { stale_ = true; });
        follow_theme(this, [this] { stale_ = true; });
    }

private:
    const TraceHistory& history() { return traces_.history(); }
    bool on_file() { return traces_.file_frames() && history().samples().size() > 1; }
    bool has_baseline() const { return info_of(model_.settings().process.operation).uses_reference; }
    double live_span() {
        return span_->currentData().toDouble() * (history().in_seconds() ? 1 : untimed_frames_per_second);
    }

    void refresh() {
        stale_ = traces_.update() || stale_;
        if (!traces_.file_frames()) traces_.history().keep_last(live_span());
        if (!isVisible()) return;
        // The old curves stay while a file's first rows are on their way, so that the plot does not flash.
        const bool waiting = traces_.reading_file() && history().samples().empty();
        if (stale_ && !waiting) plot_->show_content(content());
        if (!waiting) plot_->show_marks(marks());
        stale_ = stale_ && waiting;
        span_->setVisible(!traces_.file_frames());
        hint_->setText(hint());
        plot_->clicked = nullptr;
        plot_->dragged = nullptr;
        if (!on_file()) return;
        plot_->clicked = [this](double x) { model_.stream().player().seek(frame_near(x)); };
        if (has_baseline()) plot_->dragged = [this](Range x) { choose_baseline(x); };
    }

    std::int64_t frame_near(double x) {
        return std::clamp<std::int64_t>(std::llround(history().frame_at(x)), 0,
                                        traces_.file_frames().value_or(1) - 1);
    }

    void choose_baseline(Range x) {
        const ReferenceSettings frames{
            ReferenceSettings::Kind::frames, 1, frame_near(x.lo), frame_near(x.hi), {}};
        model_.edit([&](Settings& settings) { settings.process.reference = frames; });
    }

    /// The selected one last.
    std::vector<std::size_t> plotted_rois() const {
        std::vector<std::size_t> indices;
        const auto selected = editor_.selected();
        const bool with_selected = selected && editor_.plotted(editor_.rois()[*selected]);
        for (std::size_t i = 0; i < editor_.rois().size(); ++i) {
            if (i != selected && editor_.plotted(editor_.rois()[i])) indices.push_back(i);
        }
        indices.resize(std::min(indices.size(), most_trace_curves - (with_selected ? 1 : 0)));
        if (with_selected) indices.push_back(*selected);
        return indices;
    }

    PlotContent content() {
        const auto& samples = history().samples();
        PlotContent content{history().in_seconds() ? "Time (s)" : "Frame",
                            value_axis_label(model_.settings().process.operation)};
        content.whole_x = !history().in_seconds();
        if (samples.empty()) return content;
        if (const auto frames = traces_.file_frames()) {
            // With a margin, or the line for the first or the last frame would hide in the plot's edge.
            const double start = samples.front().x;
            const double end = history().x_of(static_cast<double>(*frames - 1));
            const double margin = end > start ? (end - start) / 100 : 1;
            content.x_range = {start - margin, end + margin};
        } else {
            const double start = std::max(samples.front().x, samples.back().x - live_span());
            content.x_range = {start, start + live_span()};
        }
        const std::vector<std::size_t> indices = plotted_rois();
        const double longest_step = 10 * history().usual_step();
        const bool one_stands_out = !indices.empty() && indices.back() == editor_.selected();
        for (const std::size_t i : indices) {
            QColor colour = theme().series(i);
            if (one_stands_out && i != indices.back()) colour.setAlpha(165);
            content.curves.push_back(trace_curve(history(), model_.settings(), i, colour, longest_step));
        }
        return content;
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

    PlotMarks marks() {
        PlotMarks marks;
        if (history().samples().empty()) return marks;
        const Range shown = plot_->content().x_range;
        for (const Marker& marker : model_.status().markers) {
            const double x = marker.time && history().in_seconds()
                                 ? marker.time->count()
                                 : history().x_of(static_cast<double>(marker.frame));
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

    QString hint() {
        if (editor_.rois().empty()) return "Draw an ROI on the image to see its mean over time.";
        if (!traces_.failure().empty()) return in_window_words(traces_.failure());
        if (traces_.reading_file()) return "Measuring every frame…";
        QString text;
        if (plot_->content().curves.size() == most_trace_curves &&
            editor_.rois().size() > most_trace_curves) {
            text = QString("%1 of %2 ROIs are drawn; select another to see it. ")
                       .arg(most_trace_curves)
                       .arg(editor_.rois().size());
        }
        if (!on_file()) return text + "The traces start afresh when the processing changes.";
        return text + (has_baseline()
                           ? "Click to go to a frame. Drag over a quiet stretch to make it the baseline."
                           : "Click to go to a frame.");
    }

    LiveModel& model_;
    RoiEditor& editor_;
    Traces& traces_;
    Plot* plot_ = new Plot;
    QLabel* hint_ = make_note();
    QComboBox* span_ = new QComboBox;
    bool stale_ = true;
};

}  // namespace

QString value_axis_label(Operation operation) {
    return to_qt(info_of(operation).axis_label);
}

void install_traces(Workspace& workspace, RoiEditor& editor, QAction* export_traces) {
    QDockWidget* dock =
        workspace.add_bottom_dock("traces", "Traces", new TracePanel(workspace, editor, export_traces));
    auto follow = [dock, &editor, had_rois = !editor.rois().empty()]() mutable {
        const bool has_rois = !editor.rois().empty();
        if (std::exchange(had_rois, has_rois) == has_rois) return;
        dock->setVisible(has_rois);
        if (has_rois) dock->raise();
    };
    // Once the window has restored its last layout, which knows nothing of the present ROIs.
    QTimer::singleShot(0, dock, [dock, &editor] { dock->setVisible(!editor.rois().empty()); });
    QObject::connect(&editor, &RoiEditor::changed, dock, follow);
}

}  // namespace ringscope::ui
