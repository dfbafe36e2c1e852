#include "core/exports/table_format.h"
#include "core/exports/tables.h"

namespace ringscope {
namespace {

class StatsTable final : public TableFormat {
public:
    StatsTable(const OutputPath& path, bool overwrite) : TableFormat(path, overwrite) {
        table().plain("frame,time_s,channel,min,max,mean,std,saturated,nan");
        table().plain("repeated,threshold_lo,threshold_hi,threshold_pixels,threshold_area_um2").next_row();
    }

    void note_change(const Provenance& provenance) override {
        pixel_um2_ = result_pixel_area_um2(provenance);
    }

    void take(const FrameResult& result) override {
        const Measurements& frame = result.measurements;
        for (std::size_t channel = 0; channel < frame.channels.size(); ++channel) {
            if (channel > 0) table().next_row();
            const Statistics& stats = frame.channels[channel].statistics;
            table().integer(frame.stamp.number).seconds(frame.stamp.time).plain(channel_name(frame, channel));
            table().number(stats.min).number(stats.max).number(stats.mean).number(stats.std);
            table().integer(stats.saturated).integer(stats.not_finite).integer(frame.repeated ? 1 : 0);
            const auto& [range, threshold, pixels] =
                frame.merged.empty() ? MergedChannel{frame.range, frame.threshold, frame.threshold_pixels}
                                     : frame.merged[channel];
            if (threshold) {
                table().number(threshold->lo).number(threshold->hi).integer(pixels);
                table().number(pixel_um2_ ? std::optional(pixels * *pixel_um2_) : std::nullopt);
            } else {
                table().plain(",,,");
            }
        }
        table().end_row();
    }

private:
    std::optional<double> pixel_um2_;  ///< The area of a pixel of the result.
};

}  // namespace

std::unique_ptr<ExportFormat> make_stats_table(const OutputPath& path, bool overwrite) {
    return std::make_unique<StatsTable>(path, overwrite);
}

}  // namespace ringscope
