#include "core/figure/traces_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/figure/bars.h"
#include "core/figure/image_panel.h"
#include "core/figure/roi_colours.h"

namespace ringscope {
namespace {

constexpr double figure_shifts_height = 46;
constexpr double room_for_time_bar = 18;
constexpr double room_for_value_bar = 18;
constexpr double event_dot_radius = 0.95;
constexpr Rgb at_limit_colour{210, 30, 30};

/// By the summed prominence of their events, and without events by their range. They stay in order.
std::vector<std::size_t> traces_to_stack(const TraceSet& set) {
    std::vector<std::size_t> chosen(set.traces.size());
    std::iota(chosen.begin(), chosen.end(), 0);
    if (chosen.size() <= TracesPanel::most_stacked) return chosen;
    std::vector<std::pair<double, double>> activity;
    for (const Trace& trace : set.traces) {
        double prominence = 0;
        for (const TraceEvent& event : trace.events) prominence += event.prominence;
        Range range{std::nan(""), std::nan("")};
        for (const double value : trace.values)
            range = {std::fmin(range.lo, value), std::fmax(range.hi, value)};
        activity.emplace_back(prominence, std::fmax(-1, range.hi - range.lo));
    }
    std::ranges::stable_sort(chosen, [&](std::size_t a, std::size_t b) { return activity[a] > activity[b]; });
    chosen.resize(TracesPanel::stacked_of_many);
    std::ranges::sort(chosen);
    return chosen;
}

/// "cell12" says 12, and "cell112" does not.
bool name_says_number(std::string_view name, const std::string& number) {
    return name.substr(name.find_last_not_of("0123456789") + 1) == number;
}

}  // namespace

TracesPanel::TracesPanel(const Figure& figure)
    : figure_(figure),
      history_(TraceHistory::of(figure.set)),
      time_(history_, figure.set.frames.empty() ? 0 : x_in(figure.set, figure.set.frames.size() - 1),
            figure.markers),
      stacked_(traces_to_stack(figure.set)) {
    for (const std::size_t trace : stacked_)
        lines_.push_back(line_through(history_, [trace](const auto& sample) { return sample.rois[trace]; }));
    stack_ = TraceStack::of(lines_);
}

double TracesPanel::height_around_stack() const {
    return figure_title_height + time_.height_of_labels() + room_for_time_bar +
           (history_.has_shifts() ? figure_shifts_height : 0) + TimeAxis::height;
}

double TracesPanel::least_height() const {
    const double row = stacked_.size() <= stacked_of_many ? 10 : 6.4;
    return height_around_stack() + std::max(110.0, row * (stack_.heights.hi - stack_.heights.lo));
}

std::set<std::size_t> TracesPanel::stacked_rois() const {
    std::set<std::size_t> rois;
    for (const std::size_t trace : stacked_) {
        if (const auto roi = figure_.owners[trace].roi) rois.insert(*roi);
    }
    return rois;
}

std::string TracesPanel::label_of(std::size_t row) const {
    const std::string& name = figure_.set.traces[stacked_[row]].roi.name;
    const auto roi = figure_.owners[stacked_[row]].roi;
    if (!roi) return name;
    const std::string number = std::to_string(*roi + 1);
    return name_says_number(figure_.rois[*roi].name, number) ? name : fmt::format("{}: {}", number, name);
}

Rgb TracesPanel::colour_of(std::size_t row) const {
    const Figure::Owner& owner = figure_.owners[stacked_[row]];
    return roi_colour(owner.roi.value_or(0), owner.channel);
}

void TracesPanel::draw(Canvas& canvas, const Box& area) const {
    draw_title(canvas, area);
    const TextStyle names{
        .size = stacked_.size() <= stacked_of_many ? 7 : 5.5, .anchor = 1, .most_width = 76};
    const bool is_alone = stacked_.size() == 1;
    double indent = is_alone ? 42 : history_.has_shifts() ? 30 : 0;
    for (std::size_t row = 0; row < stacked_.size() && !is_alone; ++row)
        indent = std::max(indent, canvas.width_of(label_of(row), names) + 4);

    const double top = area.min.y + figure_title_height + time_.height_of_labels();
    const double bottom = top + area.height() - height_around_stack();
    const double axis = area.max.y - TimeAxis::height;
    const PageScale x{time_.range(), {area.min.x + indent, area.max.x - room_for_value_bar}};
    const PageScale y{stack_.heights, {bottom, top + 3}};
    time_.draw_markers(canvas, x, {top, bottom}, ink_grey);
    time_.draw_labels(canvas, x, top);
    for (std::size_t row = 0; row < stacked_.size(); ++row) {
        draw_row(canvas, row, x, y);
        if (!is_alone) canvas.text(label_of(row), {x.page.lo - 4, y(-static_cast<double>(row))}, names);
    }
    const bool has_values =
        std::ranges::any_of(lines_, [](const TraceLine& line) { return range_of(line).has_value(); });
    if (has_values) draw_scale_bars(canvas, x, y);
    if (is_alone && has_values) {
        const auto value_at = [&](double height) { return stack_.rows[0].median + height * stack_.step; };
        const Range values{value_at(y.values.lo), value_at(y.values.hi)};
        draw_value_axis(canvas, {values, y.page}, x.page.lo - 4, round_ticks(values, 9),
                        figure_.set.axis_label);
    }
    if (history_.has_shifts()) draw_shifts(canvas, x, bottom + room_for_time_bar);
    time_.draw(canvas, x, axis);
}

void TracesPanel::draw_title(Canvas& canvas, const Box& area) const {
    const double y = area.min.y + 5;
    double right = area.max.x;
    if (std::ranges::any_of(stacked_, [&](std::size_t i) { return !figure_.set.traces[i].events.empty(); })) {
        canvas.text("event", {right, y}, {.anchor = 1});
        right -= canvas.width_of("event", {}) + 4;
        canvas.dot({right, y + 0.3}, event_dot_radius, ink_black);
    }
    std::string title = figure_.set.axis_label;
    if (stacked_.size() == 1) title = figure_.rois.empty() ? "The whole frame" : label_of(0);
    if (!stacks_all())
        title += fmt::format(", the {} most active of {}", stacked_.size(), figure_.owners.size());
    canvas.text(title, {area.min.x, y}, {.size = 8, .bold = true, .most_width = right - 6 - area.min.x});
}

void TracesPanel::draw_row(Canvas& canvas, std::size_t row, const PageScale& x, const PageScale& y) const {
    const double level = y(-static_cast<double>(row));
    if (!range_of(lines_[row]))
        return canvas.text("no values", {x.page.lo + 2, level}, {.size = 5.5, .colour = ink_grey});
    const auto on_page = [&](const Vertex& point) {
        return Vertex{x(point.x), y(stack_.height_of(row, point.y))};
    };
    TraceLine line = lines_[row];
    std::ranges::transform(line, line.begin(), on_page);
    canvas.line(line, {colour_of(row), line.size() == 1                                          ? 2.5
                                       : line.size() > 1000 || stacked_.size() > stacked_of_many ? 0.45
                                                                                                 : 0.65});
    for (const TraceEvent& event : figure_.set.traces[stacked_[row]].events)
        canvas.dot(on_page({x_in(figure_.set, event.index), event.amplitude}), event_dot_radius, ink_black);
    if (const double gain = stack_.rows[row].gain; gain != 1)
        canvas.text("×" + label_number(gain), {x.page.hi + 1.5, level}, {.size = 5.5});
}

void TracesPanel::draw_scale_bars(Canvas& canvas, const PageScale& x, const PageScale& y) const {
    const double points_per_value = (y(0) - y(1)) / stack_.step;
    const double value = round_length(std::min(36 / points_per_value, 3 * stack_.step));
    const Vertex corner{x.page.hi + 6, y.page.lo + 5};
    const double top = corner.y - value * points_per_value;
    canvas.fill({{corner.x - 1, top}, corner}, ink_black);
    // "ΔF/F" reads as a unit, and "Intensity" does not.
    const std::string& quantity = figure_.set.axis_label;
    const bool is_unit = canvas.width_of(quantity, {}) < 22;
    canvas.text(label_number(value) + (is_unit ? ' ' + quantity : ""), {corner.x + 5.5, (top + corner.y) / 2},
                {.anchor = 0.5, .upright = true});
    time_.draw_scale_bar(canvas, x, corner.x, corner.y);
}

void TracesPanel::draw_shifts(Canvas& canvas, const PageScale& x, double top) const {
    std::array lines{shift_line(history_, &TraceHistory::Shifts::dx),
                     shift_line(history_, &TraceHistory::Shifts::dy)};
    double furthest = 1;
    for (const TraceLine& line : lines) {
        const Range range = range_of(line).value_or(Range{});
        furthest = std::max({furthest, -range.lo, range.hi});
    }
    furthest = std::ceil(furthest);
    const PageScale y{{-furthest, furthest}, {top + figure_shifts_height - 5, top + 7}};
    draw_value_axis(canvas, y, x.page.lo - 4, {-furthest, 0, furthest}, "Shift (px)");
    time_.draw_markers(canvas, x, {y.page.hi, y.page.lo}, ink_grey);
    double left = x.page.lo + 2;
    const auto legend = [&](std::string_view text, Rgb colour) {
        const TextStyle style{.size = 6.5, .colour = colour, .bold = true};
        canvas.text(text, {left, top + 1}, style);
        left += canvas.width_of(text, style) + 6;
    };
    for (std::size_t axis = 0; axis < lines.size(); ++axis) {
        const Rgb colour = axis == 0 ? ink_black : Rgb{150, 150, 150};
        for (Vertex& point : lines[axis]) point = {x(point.x), y(point.y)};
        canvas.line(lines[axis], {colour, 0.55});
        legend(axis == 0 ? "dx" : "dy", colour);
    }
    const std::vector<Vertex> flagged = shifts_at_limit(history_);
    for (const Vertex& point : flagged)
        canvas.dot({x(point.x), y(point.y)}, event_dot_radius, at_limit_colour);
    if (!flagged.empty()) legend("at the search limit", at_limit_colour);
}

void TracesPanel::draw_heat_map(Canvas& canvas, const Box& area) const {
    const std::size_t count = figure_.owners.size();
    const double top = area.min.y + colour_bar_height(TextStyle{}.size) + 2;
    canvas.text(fmt::format("All {} traces", count), {area.min.x, top - 8}, {.size = 8, .bold = true});
    const Box map{{area.min.x + 28, top}, {area.max.x, area.max.y - TimeAxis::height - 2}};
    std::vector<std::size_t> columns(count);
    std::iota(columns.begin(), columns.end(), 0);
    const auto printed = [](double points) { return static_cast<int>(points * Canvas::png_dpi / 72); };
    const HeatMap heat = HeatMap::of(history_, {columns,
                                                time_.range(),
                                                {printed(map.width()), printed(map.height())},
                                                !figure_.traces_share_zero,
                                                ink_white});
    canvas.image(heat.rgb.view(), map);
    const PageScale x{time_.range(), {map.min.x, map.max.x}};
    time_.draw_markers(canvas, x, {map.min.y, map.max.y}, ink_white);
    time_.draw(canvas, x, map.max.y + 2);

    const PageScale y{{0.5, static_cast<double>(count) + 0.5}, {map.min.y, map.max.y}};
    std::vector<double> rows = round_ticks({2, static_cast<double>(count)}, 8, 1);
    rows.push_back(1);
    for (const double row : rows) {
        const std::size_t number = figure_.owners[static_cast<std::size_t>(row) - 1].roi.value_or(0) + 1;
        canvas.line({map.min.x - 2.5, y(row)}, {map.min.x, y(row)}, {});
        canvas.text(std::to_string(number), {map.min.x - 4, y(row)}, {.size = 6.5, .anchor = 1});
    }
    canvas.text("ROI", {area.min.x + 4, (map.min.y + map.max.y) / 2}, {.anchor = 0.5, .upright = true});
    const std::string label = figure_.set.axis_label + (figure_.traces_share_zero ? "" : " − median");
    draw_colour_bar(canvas, {area.max.x - 90, area.max.x}, area.min.y, {heat.colours, heat.range, label}, {});
}

}  // namespace ringscope
