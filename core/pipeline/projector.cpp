#include "core/pipeline/projector.h"

namespace ringscope {

std::vector<std::shared_ptr<ProjectionSums>> Projector::channels() const {
    std::vector<std::shared_ptr<ProjectionSums>> alive;
    for (const auto& channel : channels_) {
        if (auto sums = channel.lock(); sums && refusal_.empty()) alive.push_back(std::move(sums));
    }
    return alive;
}

std::int64_t Projector::frames() const {
    const auto alive = channels();
    return alive.empty() ? 0 : alive.front()->frames;
}

Projections Projector::download(std::span<const ProjectionKind> kinds) const {
    Projections projections{.frames = frames()};
    if (projections.frames == 0) return projections;
    for (const auto& sums : channels()) {
        Projections::Images& images = projections.channels.emplace_back();
        for (const ProjectionKind kind : kinds)
            images.at(static_cast<std::size_t>(kind)) = sums->download(kind);
        projections.first_frame = sums->first_frame;
        projections.last_frame = sums->last_frame;
    }
    return projections;
}

Projections Projector::download() const {
    std::vector kinds{ProjectionKind::mean, ProjectionKind::max, ProjectionKind::std,
                      ProjectionKind::input_mean};
    if (with_correlation_) kinds.push_back(ProjectionKind::correlation);
    return download(kinds);
}

void Projector::restart() {
    for (const auto& sums : channels()) sums->restart();
}

void Projector::attach(const std::shared_ptr<ProjectionSums>& channel) {
    std::erase_if(channels_, [](const auto& sums) { return sums.expired(); });
    if (channels_.empty()) refusal_.clear();
    channels_.push_back(channel);
}

}  // namespace ringscope
