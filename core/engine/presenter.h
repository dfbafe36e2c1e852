#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/engine/status_board.h"
#include "core/engine/view_mailbox.h"

namespace ringscope {

/// Decides what the view and the snapshots get of each result. While a live source is paused the pipeline
/// moves on, so the frozen frame is kept here, on the host. Processing thread only.
class Presenter {
public:
    Presenter(ViewMailbox& mailbox, StatusBoard& board) : mailbox_(mailbox), board_(board) {}

    /// Adds what the next frame must bring.
    void add_wishes(Extras& extras) const;
    /// A redrawn frame has no row.
    void present(FrameResult result, std::optional<TimingRow> row);

    void set_probes(std::vector<Point> probes);
    /// It is taken of the frozen frame, or else of the next one presented.
    void request_snapshot(std::function<void(Snapshot)> done);
    bool owes_snapshot() const { return !snapshots_.empty(); }
    void cancel_snapshots() { snapshots_.clear(); }

    /// The view shows `frames` more, and stays on the one after. `shows_raw`: the result is what the
    /// operation took in.
    void freeze_after(int frames, bool shows_raw);
    void thaw();

private:
    struct Frozen {
        Snapshot snapshot;
        std::shared_ptr<std::vector<std::byte>> planes;
        Picture::Plane result;
        std::optional<Picture::Plane> raw;
    };

    void freeze(const FrameResult& result);
    ViewFrame frozen_frame() const;
    void post(ViewFrame frame, const std::optional<TimingRow>& row);

    ViewMailbox& mailbox_;
    StatusBoard& board_;
    std::vector<Point> probes_;
    std::vector<std::function<void(Snapshot)>> snapshots_;
    std::optional<int> frames_until_frozen_;
    bool shows_raw_ = false;
    std::optional<Frozen> frozen_;
};

}  // namespace ringscope
