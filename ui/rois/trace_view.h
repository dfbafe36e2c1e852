#pragma once

#include <QSize>

#include "core/experiment/traces.h"
#include "core/figure/trace_drawing.h"
#include "ui/rois/plot_content.h"
#include "ui/rois/roi_editor.h"

namespace ringscope::ui {

enum class TraceLayout : std::uint8_t { automatic, overlaid, stacked, heat_map };

/// What the plot shows of the traces at one moment, and what lies at each spot of it.
class TraceView {
public:
    struct Choices {
        TraceLayout layout = TraceLayout::automatic;
        bool events = true;
        Range x{0, 1};
        QSize room;  ///< The plot's size.
    };

    TraceView(Traces& traces, const RoiEditor& editor, const Choices& choices);

    const PlotContent& content() const { return content_; }
    /// The finest that there is for the stretch shown.
    const TraceHistory& history() const { return history_; }
    std::size_t drawn() const { return drawn_.size(); }
    std::size_t ticked() const { return ticked_; }

    /// Of the trace nearest to the spot. The whole frame's has none.
    std::optional<std::size_t> roi_at(const PlotSpot& spot) const;
    /// The values there, and their frame.
    QString describe(const PlotSpot& spot) const;

private:
    void choose_traces(const RoiEditor& editor, const Choices& choices);
    void overlay(const Traces& traces);
    void stack(const Traces& traces);
    void map_heat(const Traces& traces, const Choices& choices);
    void add_rows();
    void add_shifts();

    bool is_selected(std::size_t trace) const { return selected_ == trace / channels_; }
    bool is_in_view(const Vertex& point) const {
        return point.x >= content_.x_range.lo && point.x <= content_.x_range.hi;
    }
    bool is_on_axis(const TraceHistory::Sample& sample) const;
    QColor colour_of(std::size_t trace) const;
    TraceLine line_of(std::size_t trace) const;
    TraceLine events_of(const Traces& traces, std::size_t trace) const;
    std::optional<std::size_t> trace_at(const PlotSpot& spot) const;

    TraceHistory history_;
    std::shared_ptr<const Replay> replay_;
    Operation operation_;
    std::size_t channels_;
    bool has_rois_;
    bool marks_events_;
    std::optional<std::size_t> selected_;
    std::vector<QString> names_;
    TraceLayout layout_ = TraceLayout::overlaid;
    std::size_t ticked_ = 0;
    std::vector<std::size_t> drawn_;  ///< The trace of each curve or row.
    std::optional<TraceStack> stack_;
    PlotContent content_;
};

}  // namespace ringscope::ui
