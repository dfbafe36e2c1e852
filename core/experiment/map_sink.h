#pragma once

#include <atomic>
#include <mutex>

#include "core/cells/stretches.h"
#include "core/pipeline/projector.h"
#include "core/sinks/sink.h"

namespace ringscope {

/// What the frames so far come to, since the processing last changed.
struct Maps {
    Projections projections;
    Stretches stretches;  ///< Of what the operation took in; in a merge, of the first channel.
    Provenance provenance;
    std::string refusal;  ///< Why the device makes none, if it does not.
};

struct MapWishes {
    bool projections = false;
    bool correlation = false;  ///< Beside the other projections.
    bool stretches = false;

    bool covers(const MapWishes& other) const {
        return projections >= other.projections && correlation >= other.correlation &&
               stretches >= other.stretches;
    }
};

/// Gathers Maps, to be shown or searched for cells. The sums stay on the device, and fetching them waits only
/// for the frames in flight.
class MapSink final : public Sink {
public:
    explicit MapSink(const MapWishes& wishes);

    // Any thread.
    /// Has this projection fetched as it grows. Without a call, the maps come only at the end.
    void watch(ProjectionKind kind);
    /// Null until the first have been fetched. Those at the source's end have every kind that was wished for.
    std::shared_ptr<const Maps> newest() const;
    /// It leaves its stream at the next poll.
    void close() { closed_ = true; }
    bool is_closed() const { return closed_; }

    void note_change(const Change& change) override;
    void add_wishes(Extras& extras) const override;
    void take_raw(const ImageView& frame) override;
    void end() override;
    bool poll() override;

private:
    void close_stretch();
    void publish(Projections projections);

    const std::shared_ptr<Projector> whole_;
    const std::shared_ptr<Projector> stretch_;
    Stretches stretches_;
    std::optional<Provenance> provenance_;
    bool has_news_ = false;
    bool is_final_ = false;
    std::optional<ProjectionKind> fetched_;
    Clock::time_point next_fetch_;

    std::atomic<bool> closed_ = false;
    mutable std::mutex mutex_;
    std::optional<ProjectionKind> watched_;
    std::shared_ptr<const Maps> newest_;
};

}  // namespace ringscope
