#include "core/figure/figure.h"

#include "core/exports/export_format.h"
#include "core/traces/trace_collector.h"
#include "core/traces/trace_rules.h"

namespace ringscope {
namespace {

/// One page of all the frames, which is drawn after the last.
class FigureExport final : public ExportFormat {
public:
    FigureExport(OutputPath path, bool overwrite) : path_(std::move(path)), overwrite_(overwrite) {}

    void note_change(const Provenance& provenance) override {
        // Traces of two quantities cannot share a scale bar, so the figure has those of the last.
        if (trace_axis_label(provenance.settings) != trace_axis_label(provenance_.settings)) collector_ = {};
        collector_.note_change(provenance);
        provenance_ = provenance;
    }
    void note_marker(const Marker& marker) override { markers_.push_back(marker); }
    void take(const FrameResult& result) override {
        collector_.take(result.measurements);
        ++frames_;
    }
    void take_projections(const Projections& projections) override { projections_ = projections; }

    void flush() override {}
    void finish() override {
        if (projections_.frames == 0) return;
        save_figure(path_, overwrite_,
                    compose_figure(provenance_, projections_,
                                   collector_.traces(TraceCollector::BaselineFrames::filled), markers_));
        is_written_ = true;
    }
    std::int64_t saved() const override { return is_written_ ? frames_ : 0; }
    bool has_file() const override { return is_written_; }

private:
    OutputPath path_;
    bool overwrite_;
    Provenance provenance_;
    TraceCollector collector_;
    Projections projections_;
    std::vector<Marker> markers_;
    std::int64_t frames_ = 0;
    bool is_written_ = false;
};

}  // namespace

std::unique_ptr<ExportFormat> make_figure(const OutputPath& path, bool overwrite) {
    return std::make_unique<FigureExport>(path, overwrite);
}

}  // namespace ringscope
