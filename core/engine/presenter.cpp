#include "core/engine/presenter.h"

#include <limits>
#include <utility>

namespace ringscope {
namespace {

std::optional<ProbeValue> probe_on_host(const ImageView& values, Point at, bool shows_raw) {
    const Size size = values.format.size;
    if (at.x < 0 || at.y < 0 || at.x >= size.width || at.y >= size.height) return std::nullopt;
    const std::size_t pixel = static_cast<std::size_t>(at.y) * size.width + at.x;
    const auto grey = static_cast<float>(values.grey(pixel));
    ProbeValue probe{at, {grey}, shows_raw ? grey : std::numeric_limits<float>::quiet_NaN()};
    if (values.format.pixel.type == PixelType::rgb8) {
        std::ranges::copy(values.samples<std::uint8_t>().subspan(3 * pixel, 3), probe.result.begin());
    }
    return probe;
}

}  // namespace

void Presenter::add_wishes(Extras& extras) const {
    if (frames_until_frozen_ == 0 || owes_snapshot()) extras.values = extras.rendered = true;
    if (!frozen_) extras.probes = probes_;
}

void Presenter::present(FrameResult result, std::optional<TimingRow> row) {
    const bool was_frozen = frozen_.has_value();
    if (result.values && result.rendered) {
        for (const auto& done : std::exchange(snapshots_, {})) {
            done({result.measurements, Image(*result.values), Image(*result.rendered)});
        }
        if (frames_until_frozen_ == 0) freeze(result);
    }
    if (frames_until_frozen_ > 0) --*frames_until_frozen_;
    if (board_.is_batch() || was_frozen) {
        if (row) mailbox_.pass(*row);
    } else {
        post({std::move(result.measurements), std::move(result.picture)}, row);
    }
}

void Presenter::set_probes(std::vector<Point> probes) {
    probes_ = std::move(probes);
    if (frozen_) post(frozen_frame(), std::nullopt);
}

void Presenter::request_snapshot(std::function<void(Snapshot)> done) {
    frozen_ ? done(frozen_->snapshot) : snapshots_.push_back(std::move(done));
}

void Presenter::freeze_after(int frames, bool shows_raw) {
    frozen_.reset();
    frames_until_frozen_ = frames;
    shows_raw_ = shows_raw;
}

void Presenter::thaw() {
    frozen_.reset();
    frames_until_frozen_.reset();
}

void Presenter::freeze(const FrameResult& result) {
    frozen_ = Frozen{{result.measurements, Image(*result.values), Image(*result.rendered)},
                     std::make_shared<std::vector<std::byte>>(result.planes.begin(), result.planes.end()),
                     result.picture.result,
                     result.picture.raw};
    frames_until_frozen_.reset();
}

ViewFrame Presenter::frozen_frame() const {
    // The planes never change, so every picture of them may have a lease of its own.
    const auto pool = std::make_shared<SlotPool>(frozen_->planes);
    pool->offer(0, *frozen_->planes);
    ViewFrame frame{frozen_->snapshot.measurements,
                    {frozen_->result, frozen_->raw, pool->try_take().value()}};
    frame.measurements.probes.clear();
    for (const Point at : probes_) {
        if (const auto probe = probe_on_host(frozen_->snapshot.values.view(), at, shows_raw_)) {
            frame.measurements.probes.push_back(*probe);
        }
    }
    return frame;
}

void Presenter::post(ViewFrame frame, const std::optional<TimingRow>& row) {
    const bool is_news = mailbox_.post(std::move(frame), row);
    if (is_news && board_.callbacks().frame_ready) board_.callbacks().frame_ready();
}

}  // namespace ringscope
