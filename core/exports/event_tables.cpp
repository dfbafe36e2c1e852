#include "core/exports/event_tables.h"

#include <cmath>

#include "core/exports/tables.h"
#include "core/rois/roi_mask.h"

namespace ringscope {
namespace {

/// As the columns of the traces are called.
std::vector<std::string> names_of_traces(const TraceSet& set, const Settings& settings) {
    std::vector<Roi> rois;
    rois.reserve(set.traces.size());
    for (const Trace& trace : set.traces) rois.push_back({.name = trace.roi.name});
    const TraceColumns columns = TraceColumns::of(settings);
    return TraceColumns::of(rois, columns.with_raw, columns.with_neuropil).names;
}

struct WeightedMean {
    double sum = 0;
    double weight = 0;

    void add(double value, double count = 1) {
        if (!std::isfinite(value)) return;
        sum += value * count;
        weight += count;
    }
    std::optional<double> value() const { return weight > 0 ? std::optional(sum / weight) : std::nullopt; }
};

/// The area, and the centroid as ImageJ gives it: the first pixel's centre is at (0.5, 0.5).
void write_roi_geometry(CsvFile& table, const Roi& roi, const Provenance& provenance) {
    const Size size = provenance.recipe.value().result_format().size;
    const auto width = static_cast<std::uint32_t>(size.width);
    WeightedMean x;
    WeightedMean y;
    for (const PixelRun& run : mask_of(roi, size)) {
        const std::uint32_t row = run.first / width;
        x.add(run.first % width + run.count / 2.0, run.count);
        y.add(row + 0.5, run.count);
    }
    const std::optional<double> pixel_um2 = result_pixel_area_um2(provenance);
    table.integer(static_cast<std::int64_t>(x.weight));
    table.number(pixel_um2 ? std::optional(x.weight * *pixel_um2) : std::nullopt);
    table.number(x.value()).number(y.value());
}

}  // namespace

void write_events(CsvFile& table, const TraceSet& set, const Provenance& last) {
    table.plain("roi,frame,time_s,amplitude,prominence,half_width_s,rise_s,decay_s").end_row();
    const std::vector<std::string> names = names_of_traces(set, last.settings);
    for (std::size_t i = 0; i < names.size(); ++i) {
        for (const TraceEvent& event : set.traces[i].events) {
            table.text(names[i]).integer(set.frames[event.index]);
            table.number(set.times_s.empty() ? std::nullopt : std::optional(set.times_s[event.index]));
            table.number(event.amplitude).number(event.prominence);
            table.number(event.half_width_s).number(event.rise_s).number(event.decay_s).end_row();
        }
    }
}

void write_summary(CsvFile& table, const TraceSet& set, const Provenance& last) {
    table.plain("roi,area_px,area_um2,x,y,mean,noise,events,rate_per_min,mean_amplitude").end_row();
    const std::vector<std::string> names = names_of_traces(set, last.settings);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const Trace& trace = set.traces[i];
        WeightedMean values;
        for (const double value : trace.values) values.add(value);
        WeightedMean amplitudes;
        for (const TraceEvent& event : trace.events) amplitudes.add(event.amplitude);

        write_roi_geometry(table.text(names[i]), trace.roi, last);
        table.number(values.value()).number(trace_noise(trace.values));
        // A trace with no value must not pass for that of a silent cell.
        table.integer(values.value() ? std::optional(std::ssize(trace.events)) : std::nullopt);
        table.number(events_per_minute(trace.events, set.times_s)).number(amplitudes.value()).end_row();
    }
}

}  // namespace ringscope
