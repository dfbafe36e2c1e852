#include "core/experiment/map_sink.h"

#include <algorithm>
#include <array>

namespace ringscope {

MapSink::MapSink(const MapWishes& wishes)
    : whole_(wishes.projections ? std::make_shared<Projector>(wishes.correlation) : nullptr),
      stretch_(wishes.stretches ? std::make_shared<Projector>(false) : nullptr) {}

void MapSink::watch(ProjectionKind kind) {
    const std::scoped_lock lock(mutex_);
    watched_ = kind;
}

std::shared_ptr<const Maps> MapSink::newest() const {
    const std::scoped_lock lock(mutex_);
    return newest_;
}

void MapSink::note_change(const Change& change) {
    const bool goes_on = provenance_ && change.history == Change::History::kept;
    provenance_ = change.provenance;
    if (goes_on) return;
    for (const auto& projector : {whole_, stretch_}) {
        if (projector) projector->restart();
    }
    const SourceInfo& source = provenance_->source;
    stretches_ = {provenance_->recipe.value().result_format().size,
                  source.live ? std::nullopt : source.frames};
}

void MapSink::add_wishes(Extras& extras) const {
    for (const auto& projector : {whole_, stretch_}) {
        if (projector) extras.projectors.push_back(projector);
    }
}

// This comes just before a frame is submitted, so a stretch's length does not depend on what is in flight.
void MapSink::take_raw(const ImageView& /*frame*/) {
    if (stretch_ && stretch_->frames() >= stretches_.wanted_frames()) close_stretch();
    has_news_ = true;
    is_final_ = false;
}

void MapSink::close_stretch() {
    constexpr ProjectionKind kind = ProjectionKind::input_mean;
    Projections stretch = stretch_->download(std::array{kind});
    if (stretch.frames == 0) return;
    stretches_.add(std::move(stretch.channels.front()[static_cast<std::size_t>(kind)]), stretch.frames);
    stretch_->restart();
}

void MapSink::end() {
    if (closed_ || !provenance_ || std::exchange(is_final_, true)) return;
    if (stretch_) close_stretch();
    publish(whole_ ? whole_->download() : Projections{});
}

bool MapSink::poll() {
    const std::optional<ProjectionKind> kind = [this] {
        const std::scoped_lock lock(mutex_);
        return watched_;
    }();
    const Clock::time_point start = Clock::now();
    const bool is_due = kind != fetched_ || (has_news_ && start >= next_fetch_);
    if (closed_ || !kind || !whole_ || !provenance_ || is_final_ || !is_due) return !closed_;
    publish(whole_->download(std::array{*kind}));
    fetched_ = kind;
    // Processing keeps at least nine tenths of its time.
    const Clock::time_point now = Clock::now();
    next_fetch_ = now + std::max<Clock::duration>(std::chrono::milliseconds(250), 9 * (now - start));
    return true;
}

void MapSink::publish(Projections projections) {
    auto maps = std::make_shared<Maps>(Maps{std::move(projections), stretches_, *provenance_, {}});
    for (const auto& projector : {whole_, stretch_}) {
        if (projector && !projector->refusal().empty()) maps->refusal = projector->refusal();
    }
    has_news_ = false;
    const std::scoped_lock lock(mutex_);
    newest_ = std::move(maps);
}

}  // namespace ringscope
