#include "core/experiment/live_figure.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/exports/projection_file.h"
#include "core/exports/provenance_document.h"
#include "core/figure/figure.h"
#include "core/pipeline/projector.h"

namespace ringscope {
namespace {

/// What the thread that saves takes along.
struct LiveFigure {
    std::filesystem::path path;
    Provenance provenance;
    Projections projections;
    std::shared_ptr<TraceLog> log;
    std::vector<Marker> markers;
    std::string trouble;  ///< If the projections have no frame.

    std::string save() const {
        if (projections.frames == 0) throw Error("The figure was not saved. " + trouble);
        check_outputs({{path, Output::Kind::figure}}, inputs_of(provenance.settings), true);
        const Figure figure =
            compose_figure(provenance, projections,
                           log ? log->traces(TraceCollector::BaselineFrames::filled) : TraceSet{}, markers);
        save_figure(path, true, figure);

        ProvenanceDocument document(provenance);
        nlohmann::ordered_json& root = document.root();
        root["projection"] = projection_document(projections, figure_projection(provenance.settings));
        for (const Marker& marker : markers)
            root["markers"].push_back({{"frame", marker.frame}, {"label", marker.label}});
        root["finished"] = true;
        root["frames_written"] = figure.set.frames.size();
        if (!figure.set.frames.empty()) root["last_frame"] = figure.set.frames.back();
        document.save_beside(path);
        return fmt::format("Saved a figure of {} frames to {}.", figure.set.frames.size(), path.string());
    }
};

class LiveFigureSink final : public Sink {
public:
    LiveFigureSink(Stream& stream, TraceSink& traces, std::filesystem::path path, std::vector<int> rois)
        : stream_(stream), traces_(traces), figure_{std::move(path)}, rois_(std::move(rois)) {}

    void note_change(const Change& change) override {
        figure_.provenance = change.provenance;
        figure_.provenance.settings.pictures.figure_rois = rois_;
        const bool correlates = figure_projection(change.provenance.settings) == ProjectionKind::correlation;
        if (!projector_ || projector_->has_correlation() != correlates)
            projector_ = std::make_shared<Projector>(correlates);
    }
    bool wants_traces() const override { return !done_; }
    void add_wishes(Extras& extras) const override {
        if (!done_) extras.projectors.push_back(projector_);
    }
    void note_new_source() override { end(); }

    bool poll() override {
        constexpr std::int64_t enough_frames = 30;
        if (done_ || !projector_) return !done_;
        const std::int64_t frames = projector_->frames();
        if (frames >= enough_frames || (frames > 0 && Clock::now() > deadline_) ||
            !projector_->refusal().empty())
            end();
        return !done_;
    }

    void end() override {
        if (std::exchange(done_, true)) return;
        figure_.trouble = "Its image is made of the next frames, and none came.";
        try {
            if (projector_) figure_.projections = projector_->download();
            if (projector_ && !projector_->refusal().empty()) figure_.trouble = projector_->refusal();
        } catch (const DeviceError& error) {
            figure_.trouble = error.what();
        }
        figure_.log = traces_.log();
        figure_.markers = stream_.status().markers;
        stream_.save_in_background(
            [figure = std::move(figure_)](const std::stop_token&) { return figure.save(); });
    }

private:
    Stream& stream_;
    TraceSink& traces_;
    LiveFigure figure_;
    std::vector<int> rois_;
    std::shared_ptr<Projector> projector_;
    Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(2);
    bool done_ = false;
};

}  // namespace

void save_live_figure(Stream& stream, const std::filesystem::path& path, std::vector<int> rois) {
    stream.request([&stream, path, chosen = std::move(rois)](Processor& processor) {
        const auto sink = std::make_shared<LiveFigureSink>(stream, processor.sinks().traces(), path, chosen);
        if (!processor.pipeline().is_ready() || processor.has_ended()) return sink->end();
        processor.sinks().add(sink);
    });
}

}  // namespace ringscope
