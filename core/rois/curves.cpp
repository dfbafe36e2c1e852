#include "core/rois/curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/base/error.h"
#include "core/rois/roi_limits.h"

namespace ringscope {
namespace {

Vertex in_single_precision(const Vertex& point) {
    return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

double distance_to_segment(const Vertex& point, const Vertex& from, const Vertex& to) {
    const Vertex along{to.x - from.x, to.y - from.y};
    const Vertex offset{point.x - from.x, point.y - from.y};
    const double squared = along.x * along.x + along.y * along.y;
    const double t =
        squared > 0 ? std::clamp((offset.x * along.x + offset.y * along.y) / squared, 0.0, 1.0) : 0;
    return std::hypot(offset.x - t * along.x, offset.y - t * along.y);
}

/// Adds a Bézier curve but for its first point, halving it until it is straight to a hundredth of a pixel.
template <std::size_t count>
void add_bezier(Outline& outline, std::array<Vertex, count> controls, int halvings_left = 10) {
    const bool straight = std::all_of(controls.begin() + 1, controls.end() - 1, [&](const Vertex& control) {
        return distance_to_segment(control, controls.front(), controls.back()) < 0.01;
    });
    if (straight || halvings_left == 0) return outline.push_back(in_single_precision(controls.back()));

    // De Casteljau's construction leaves the second half in `controls`.
    std::array<Vertex, count> first_half;
    for (std::size_t level = 0; level < count; ++level) {
        first_half[level] = controls.front();
        for (std::size_t i = 0; i + level + 1 < count; ++i) {
            controls[i] = {(controls[i].x + controls[i + 1].x) / 2, (controls[i].y + controls[i + 1].y) / 2};
        }
    }
    add_bezier(outline, first_half, halvings_left - 1);
    add_bezier(outline, controls, halvings_left - 1);
}

void shift_outline(Outline& outline, const Vertex& by) {
    for (Vertex& point : outline) point = {point.x + by.x, point.y + by.y};
}

/// Calls `visit(command, points)` for each step of a path.
template <typename Visit>
void walk_path(std::span<const float> path, Visit visit) {
    constexpr std::array<std::size_t, 5> point_counts{1, 1, 2, 3, 0};
    std::array<Vertex, 3> points;
    while (!path.empty()) {
        const bool known = path.front() >= 0 && path.front() < static_cast<float>(point_counts.size());
        if (!known) throw Error("its outline is damaged");
        const auto command = static_cast<std::size_t>(path.front());
        const std::size_t count = point_counts.at(command);
        if (path.size() < 1 + 2 * count) throw Error("its outline is cut short");
        for (std::size_t i = 0; i < count; ++i) points.at(i) = {path[1 + 2 * i], path[2 + 2 * i]};
        visit(static_cast<PathCommand>(command), std::span(points).first(count));
        path = path.subspan(1 + 2 * count);
    }
}

/// The pixel corner above and left of all of a path's points, from which ImageJ measures them.
Vertex path_origin(std::span<const float> path) {
    Vertex origin{max_roi_coordinate, max_roi_coordinate};
    walk_path(path, [&](PathCommand, std::span<const Vertex> points) {
        for (const Vertex& point : points) {
            check_roi_point(point);
            origin = {std::min(origin.x, std::floor(point.x)), std::min(origin.y, std::floor(point.y))};
        }
    });
    return origin;
}

/// A natural cubic spline through (times[i], values[i]).
class NaturalSpline {
public:
    NaturalSpline(std::vector<double> times, std::vector<double> values)
        : times_(std::move(times)), values_(std::move(values)), bends_(times_.size()) {
        // The second derivatives solve a tridiagonal system: eliminate downward, then substitute upward.
        std::vector<double> coupling(times_.size());
        for (std::size_t i = 1; i + 1 < times_.size(); ++i) {
            const double before = times_[i] - times_[i - 1];
            const double after = times_[i + 1] - times_[i];
            const double turn =
                (values_[i + 1] - values_[i]) / after - (values_[i] - values_[i - 1]) / before;
            const double pivot = 2 * (before + after) - before * coupling[i - 1];
            coupling[i] = after / pivot;
            bends_[i] = (6 * turn - before * bends_[i - 1]) / pivot;
        }
        for (std::size_t i = times_.size() - 2; i > 0; --i) bends_[i] -= coupling[i] * bends_[i + 1];
    }

    double at(double time) const {
        const auto next = std::upper_bound(times_.begin() + 1, times_.end() - 1, time);
        const auto i = static_cast<std::size_t>(next - times_.begin()) - 1;
        const double step = times_[i + 1] - times_[i];
        const double t = (time - times_[i]) / step;
        const double sag = t * (1 - t) * ((2 - t) * bends_[i] + (1 + t) * bends_[i + 1]) * step * step / 6;
        return std::lerp(values_[i], values_[i + 1], t) - sag;
    }

private:
    std::vector<double> times_;
    std::vector<double> values_;
    std::vector<double> bends_;
};

/// A point for every two pixels of the polygon's perimeter, and at least 100. ImageJ takes a polygon with
/// only level and upright sides for a traced one, and cuts its corners.
std::size_t spline_point_count(const Outline& knots) {
    double perimeter = 0;
    bool stepped = true;
    for (std::size_t i = 0; i < knots.size(); ++i) {
        const Vertex& next = knots[(i + 1) % knots.size()];
        check_roi_point(next);
        perimeter += std::hypot(next.x - knots[i].x, next.y - knots[i].y);
        stepped = stepped && (next.x == knots[i].x || next.y == knots[i].y);
    }
    if (stepped) perimeter -= static_cast<double>(knots.size()) * (2 - std::numbers::sqrt2);
    const auto count = static_cast<std::size_t>(std::max(100.0, perimeter / 2));
    check_roi_point_count(count);
    return count;
}

/// When the curve passes each knot, and then the first again. Time advances by the root of the distance.
std::vector<float> spline_times(const Outline& knots) {
    std::vector<float> times{0};
    for (std::size_t i = 0; i < knots.size(); ++i) {
        const Vertex& next = knots[(i + 1) % knots.size()];
        const auto dx = static_cast<float>(next.x - knots[i].x);
        const auto dy = static_cast<float>(next.y - knots[i].y);
        const auto step = static_cast<float>(std::pow(double{dx * dx + dy * dy}, 0.25));
        times.push_back(times.back() + std::max(0.001F, step));
    }
    return times;
}

}  // namespace

std::vector<Outline> flatten_path(std::span<const float> path) {
    const Vertex origin = path_origin(path);
    std::vector<Outline> outlines;
    std::size_t finished_points = 0;
    bool closed = false;
    walk_path(path, [&](PathCommand command, std::span<Vertex> points) {
        for (Vertex& point : points) point = in_single_precision({point.x - origin.x, point.y - origin.y});
        if (command != PathCommand::move && outlines.empty()) throw Error("its outline has no start");
        if (command == PathCommand::close) {
            closed = true;
            return;
        }
        if (command == PathCommand::move || closed) {
            if (!outlines.empty()) finished_points += outlines.back().size();
            const Vertex start = command == PathCommand::move ? points[0] : outlines.back().front();
            outlines.push_back({start});
            closed = false;
        }
        Outline& outline = outlines.back();
        if (command == PathCommand::line) outline.push_back(points[0]);
        if (command == PathCommand::quadratic) add_bezier<3>(outline, {outline.back(), points[0], points[1]});
        if (command == PathCommand::cubic) {
            add_bezier<4>(outline, {outline.back(), points[0], points[1], points[2]});
        }
        check_roi_point_count(finished_points + outline.size());
    });
    for (Outline& outline : outlines) shift_outline(outline, origin);
    return outlines;
}

Outline rounded_rectangle(const Rect& box, int corner_diameter) {
    // A quarter ellipse as a cubic: its control points lie this share of the radius from the corner.
    constexpr double pull = 1 - 4 * (std::numbers::sqrt2 - 1) / 3;
    const Vertex radius{std::min(box.width, corner_diameter) / 2.0,
                        std::min(box.height, corner_diameter) / 2.0};
    Outline outline;
    for (const Point side : {Point{0, 0}, Point{1, 0}, Point{1, 1}, Point{0, 1}}) {
        const auto inward = [&](double x_share, double y_share) {
            return in_single_precision({side.x * box.width + (1 - 2 * side.x) * x_share * radius.x,
                                        side.y * box.height + (1 - 2 * side.y) * y_share * radius.y});
        };
        std::array arc{inward(0, 1), inward(0, pull), inward(pull, 0), inward(1, 0)};
        if (side.x != side.y) std::reverse(arc.begin(), arc.end());
        outline.push_back(arc.front());
        add_bezier(outline, arc);
    }
    shift_outline(outline, {static_cast<double>(box.x), static_cast<double>(box.y)});
    return outline;
}

Outline tilted_ellipse(const Vertex& from, const Vertex& to, double aspect_ratio) {
    constexpr int corners = 72;
    const Vertex half{(to.x - from.x) / 2, (to.y - from.y) / 2};
    Outline outline;
    for (int i = 0; i < corners; ++i) {
        const double angle = 2 * std::numbers::pi * i / corners;
        const double along = 1 + std::cos(angle);
        const double across = std::clamp(aspect_ratio, 0.0, 1.0) * std::sin(angle);
        outline.push_back(in_single_precision(
            {from.x + along * half.x - across * half.y, from.y + along * half.y + across * half.x}));
    }
    return outline;
}

Outline tilted_rectangle(const Vertex& from, const Vertex& to, double width) {
    const double angle = std::atan2(to.y - from.y, to.x - from.x);
    const auto beside = [&](const Vertex& end, double distance) {
        return in_single_precision({end.x - distance * std::sin(angle), end.y + distance * std::cos(angle)});
    };
    return {beside(from, width / 2), beside(to, width / 2), beside(to, -width / 2), beside(from, -width / 2)};
}

Outline closed_spline(const Outline& knots) {
    if (knots.size() < 3) return knots;
    const std::size_t count = spline_point_count(knots);
    const Vertex corner = bounds_of({knots}).min;
    Outline local = knots;
    for (Vertex& knot : local) knot = in_single_precision({knot.x - corner.x, knot.y - corner.y});
    const std::vector<float> lap = spline_times(local);

    // Up to seven knots of the laps before and after close the curve smoothly.
    const std::size_t n = knots.size();
    const std::size_t lead = std::min<std::size_t>(7, n);
    std::vector<double> times;
    std::vector<double> xs;
    std::vector<double> ys;
    for (std::size_t i = n - lead; i <= 2 * n + lead; ++i) {
        times.push_back(i < n ? lap[i] - lap[n] : i <= 2 * n ? lap[i - n] : lap[i - 2 * n] + lap[n]);
        xs.push_back(local[i % n].x);
        ys.push_back(local[i % n].y);
    }
    const NaturalSpline x(times, std::move(xs));
    const NaturalSpline y(times, std::move(ys));
    Outline outline;
    for (std::size_t i = 0; i < count; ++i) {
        const double time = static_cast<double>(i) * (lap[n] / static_cast<double>(count - 1));
        const Vertex point = in_single_precision({x.at(time), y.at(time)});
        outline.push_back(in_single_precision({corner.x + point.x, corner.y + point.y}));
    }
    return outline;
}

}  // namespace ringscope
