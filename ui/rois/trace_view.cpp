#include "ui/rois/trace_view.h"

#include <algorithm>
#include <cmath>

#include "core/figure/roi_colours.h"
#include "core/figure/scales.h"
#include "core/replay/replay.h"
#include "core/settings/merged_channels.h"
#include "core/traces/trace_rules.h"
#include "ui/theme.h"
#include "ui/view/annotations.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

// More cannot be told apart. The selected ROI is always among them.
constexpr std::size_t most_overlaid_traces = 24;
constexpr std::size_t most_stacked_traces = 64;

/// What the plot's height leaves for the traces, beside the x axis and the strips.
int height_for_traces(QSize room, int strips) {
    return std::max(12, room.height() - 48 - strips * (plot_strip_height(room.height()) + 10));
}

TraceLayout layout_that_suits(std::size_t traces, int height) {
    constexpr int least_row_height = 10;
    if (traces <= 3) return TraceLayout::overlaid;
    const bool fits = traces <= most_stacked_traces && static_cast<int>(traces) * least_row_height <= height;
    return fits ? TraceLayout::stacked : TraceLayout::heat_map;
}

Curve curve_through(const TraceLine& line, const QColor& colour, const QString& name = {}) {
    Curve curve{colour, {}, {}, name};
    curve.x.reserve(std::ssize(line));
    curve.y.reserve(std::ssize(line));
    for (const Vertex& point : line) {
        curve.x << point.x;
        curve.y << point.y;
    }
    return curve;
}

QString extremes_text(const TraceHistory::Extremes& value) {
    if (std::isnan(value.lo)) return "no value";
    return number_text(value.lo, 5) + (value.lo == value.hi ? "" : " to " + number_text(value.hi, 5));
}

}  // namespace

TraceView::TraceView(Traces& traces, const RoiEditor& editor, const Choices& choices)
    : replay_(editor.model().settings().replay),
      operation_(editor.model().settings().process.operation),
      channels_(static_cast<std::size_t>(merged_channels(editor.model().settings()))),
      has_rois_(!editor.rois().empty()),
      marks_events_(choices.events),
      selected_(editor.selected()) {
    std::optional<TraceHistory> detail = traces.detail(choices.x);
    history_ = detail ? std::move(*detail) : traces.history();
    content_ = {history_.in_seconds() ? "Time (s)" : "Frame",
                to_qt(trace_axis_label(editor.model().settings())), choices.x, !history_.in_seconds()};
    if (history_.samples().empty()) return;
    for (const Roi& roi : traces.rois()) names_.push_back(to_qt(roi.name));
    choose_traces(editor, choices);
    if (layout_ == TraceLayout::overlaid) overlay(traces);
    if (layout_ == TraceLayout::stacked) stack(traces);
    if (layout_ == TraceLayout::heat_map) map_heat(traces, choices);
    if (history_.has_shifts()) add_shifts();
}

void TraceView::choose_traces(const RoiEditor& editor, const Choices& choices) {
    for (std::size_t trace = 0; trace < names_.size(); ++trace) {
        const std::size_t roi = trace / channels_;
        if (!has_rois_ || (roi < editor.rois().size() && editor.plotted(editor.rois()[roi])))
            drawn_.push_back(trace);
    }
    ticked_ = drawn_.size();
    layout_ = choices.layout == TraceLayout::automatic || drawn_.empty()
                  ? layout_that_suits(ticked_, height_for_traces(choices.room, history_.has_shifts() ? 1 : 0))
                  : choices.layout;
    if (layout_ == TraceLayout::heat_map) return;
    const std::size_t most = layout_ == TraceLayout::stacked ? most_stacked_traces : most_overlaid_traces;
    const auto is_other = [this](std::size_t trace) { return !is_selected(trace); };
    const auto selected = std::stable_partition(drawn_.begin(), drawn_.end(), is_other);
    if (drawn_.size() > most)
        drawn_.erase(selected - static_cast<std::ptrdiff_t>(drawn_.size() - most), selected);
    if (layout_ == TraceLayout::stacked) std::ranges::sort(drawn_);
}

// A replay may change its operation on the way. The axis is for the present one, so only its values are
// drawn.
bool TraceView::is_on_axis(const TraceHistory::Sample& sample) const {
    const auto has_operation = [&](std::int64_t frame) {
        return replay_->stage_at(frame).process.operation == operation_;
    };
    return !replay_ || (has_operation(sample.frame) && has_operation(sample.frame + sample.frames - 1));
}

QColor TraceView::colour_of(std::size_t trace) const {
    const Rgb colour = roi_colour(trace / channels_, trace % channels_);
    return {colour.r, colour.g, colour.b};
}

TraceLine TraceView::line_of(std::size_t trace) const {
    return line_through(history_, [&](const TraceHistory::Sample& sample) {
        return is_on_axis(sample) ? sample.rois.at(trace) : TraceHistory::Extremes{};
    });
}

TraceLine TraceView::events_of(const Traces& traces, std::size_t trace) const {
    TraceLine peaks = marks_events_ ? traces.events(trace) : TraceLine();
    std::erase_if(peaks, [this](const Vertex& peak) {
        return !is_in_view(peak) || !is_on_axis(history_.nearest(peak.x));
    });
    return peaks;
}

void TraceView::overlay(const Traces& traces) {
    const bool one_stands_out = !drawn_.empty() && is_selected(drawn_.back());
    for (const std::size_t trace : drawn_) {
        QColor colour = colour_of(trace);
        if (one_stands_out && !is_selected(trace)) colour.setAlpha(140);
        content_.curves.push_back(curve_through(line_of(trace), colour));
        content_.curves.back().stands_out = is_selected(trace);
        content_.dots.push_back(curve_through(events_of(traces, trace), colour));
    }
}

void TraceView::stack(const Traces& traces) {
    // The scale is that of the stretch in view, so that zooming into a quiet one shows its detail.
    const double slack = 2 * history_.usual_step();
    std::vector<TraceLine> lines;
    for (const std::size_t trace : drawn_) {
        std::erase_if(lines.emplace_back(line_of(trace)), [&](const Vertex& point) {
            return point.x < content_.x_range.lo - slack || point.x > content_.x_range.hi + slack;
        });
    }
    stack_ = TraceStack::of(lines);
    add_rows();
    for (std::size_t row = 0; row < drawn_.size(); ++row) {
        const auto in_row = [&](TraceLine line) {
            for (Vertex& point : line) point.y = stack_->height_of(row, point.y);
            return curve_through(line, colour_of(drawn_[row]));
        };
        content_.curves.push_back(in_row(std::move(lines[row])));
        content_.curves.back().stands_out = is_selected(drawn_[row]);
        content_.dots.push_back(in_row(events_of(traces, drawn_[row])));
        if (const double gain = stack_->rows[row].gain; gain != 1)
            content_.rows[row].name += " ×" + number_text(gain);
    }
    const double height = stack_->heights.hi - stack_->heights.lo;
    content_.y_range = {stack_->heights.lo - height / 40, stack_->heights.hi + height / 40};
    const double value = round_length(stack_->step * std::min(height / 2, 4.0));
    content_.bar = {value / stack_->step, number_text(value)};
}

void TraceView::map_heat(const Traces& traces, const Choices& choices) {
    for (const std::size_t trace : drawn_) {
        if (!is_selected(trace)) continue;
        if (content_.strips.empty()) content_.strips.push_back({content_.y_label});
        content_.strips[0].curves.push_back(curve_through(line_of(trace), colour_of(trace), names_[trace]));
        content_.strips[0].dots.push_back(curve_through(events_of(traces, trace), colour_of(trace)));
    }
    // No larger than it is shown, or the rows and frames that fall between two pixels would vanish.
    const int height = height_for_traces(
        choices.room, static_cast<int>(content_.strips.size()) + (history_.has_shifts() ? 1 : 0));
    const QColor& base = theme().base;
    const HeatMap heat = HeatMap::of(
        history_, {drawn_,
                   choices.x,
                   {std::max(50, choices.room.width() - 170), height},
                   !info_of(operation_).is_signed,
                   {static_cast<std::uint8_t>(base.red()), static_cast<std::uint8_t>(base.green()),
                    static_cast<std::uint8_t>(base.blue())},
                   [this](const TraceHistory::Sample& sample) { return is_on_axis(sample); }});
    const FrameFormat& format = heat.rgb.format;
    const QImage image(heat.rgb.view().samples<uchar>().data(), format.size.width, format.size.height,
                       static_cast<qsizetype>(format.row_bytes()), QImage::Format_RGB888);
    content_.picture = {image.convertToFormat(QImage::Format_RGB32), colour_strip(heat.colours), heat.range};
    content_.y_range = {0.5 - static_cast<double>(drawn_.size()), 0.5};
    if (!info_of(operation_).is_signed) content_.y_label += " − median";
    add_rows();
}

void TraceView::add_rows() {
    for (const std::size_t trace : drawn_)
        content_.rows.push_back({names_[trace], colour_of(trace), is_selected(trace)});
}

void TraceView::add_shifts() {
    PlotStrip strip{"px",
                    {curve_through(shift_line(history_, &TraceHistory::Shifts::dx), theme().text, "Shift dx"),
                     curve_through(shift_line(history_, &TraceHistory::Shifts::dy), theme().accent, "dy")}};
    TraceLine flagged = shifts_at_limit(history_);
    std::erase_if(flagged, [this](const Vertex& point) { return !is_in_view(point); });
    if (!flagged.empty()) strip.dots.push_back(curve_through(flagged, theme().error, "at the search limit"));
    content_.strips.push_back(std::move(strip));
}

std::optional<std::size_t> TraceView::trace_at(const PlotSpot& spot) const {
    const bool is_on_shifts = history_.has_shifts() && spot.strip == content_.strips.size() - 1;
    if (drawn_.empty() || is_on_shifts) return std::nullopt;
    const TraceHistory::Sample& sample = history_.nearest(spot.x);
    const auto distance_to = [&](std::size_t row) {
        const double level = -static_cast<double>(row);
        if (layout_ == TraceLayout::heat_map && !spot.strip) return std::abs(spot.y - level);
        if (spot.strip && !is_selected(drawn_[row])) return qInf();
        const auto [lo, hi] = sample.rois.at(drawn_[row]);
        if (std::isnan(lo)) return stack_ ? std::abs(spot.y - level) : std::numeric_limits<double>::max();
        const Range y =
            stack_ ? Range{stack_->height_of(row, lo), stack_->height_of(row, hi)} : Range{lo, hi};
        return std::abs(spot.y - std::clamp(spot.y, y.lo, y.hi));
    };
    std::size_t nearest = 0;
    for (std::size_t row = 1; row < drawn_.size(); ++row) {
        if (distance_to(row) <= distance_to(nearest)) nearest = row;
    }
    return drawn_[nearest];
}

std::optional<std::size_t> TraceView::roi_at(const PlotSpot& spot) const {
    const auto trace = trace_at(spot);
    return trace && has_rois_ ? std::optional(*trace / channels_) : std::nullopt;
}

QString TraceView::describe(const PlotSpot& spot) const {
    if (history_.samples().empty()) return {};
    const TraceHistory::Sample& sample = history_.nearest(spot.x);
    QString text;
    if (const auto trace = trace_at(spot)) {
        text = names_[*trace].left(60) + ": " +
               extremes_text(is_on_axis(sample) ? sample.rois.at(*trace) : TraceHistory::Extremes{}) + '\n';
    } else if (history_.has_shifts()) {
        text = QString("dx %1, dy %2 pixels%3\n")
                   .arg(extremes_text(sample.shifts.dx), extremes_text(sample.shifts.dy),
                        sample.shifts.at_limit ? ", at the search limit" : "");
    }
    text += sample.frames == 1 ? QString("Frame %1").arg(sample.frame)
                               : QString("%1 frames from frame %2").arg(sample.frames).arg(sample.frame);
    return history_.in_seconds() ? text + ", " + number_text(sample.x, 7) + " s" : text;
}

}  // namespace ringscope::ui
