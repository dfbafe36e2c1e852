#include "core/traces/running_percentile.h"

#include <cmath>

namespace ringscope {

void RunningPercentile::push(std::optional<double> value) {
    const std::size_t number = oldest_number_ + places_.size();
    places_.emplace_back();
    if (!value || !std::isfinite(*value)) return;
    if (heaps_[lower].empty() || *value <= heaps_[lower].front().key) {
        insert(lower, {*value, number});
    } else {
        insert(upper, {-*value, number});
    }
    balance();
}

void RunningPercentile::pop() {
    if (const Place oldest = places_.front(); oldest.side != neither) {
        remove(oldest.side, oldest.index);
        balance();
    }
    places_.pop_front();
    ++oldest_number_;
}

std::optional<double> RunningPercentile::value() const {
    if (heaps_[lower].empty()) return std::nullopt;
    const double below = heaps_[lower].front().key;
    if (heaps_[upper].empty()) return below;
    return std::lerp(below, -heaps_[upper].front().key, rank() - std::floor(rank()));
}

/// Where the percentile lies among the sorted values, from 0.
double RunningPercentile::rank() const {
    return static_cast<double>(heaps_[lower].size() + heaps_[upper].size() - 1) * fraction_;
}

void RunningPercentile::insert(Side side, Entry entry) {
    heaps_[side].emplace_back();
    sift(side, heaps_[side].size() - 1, entry);
}

RunningPercentile::Entry RunningPercentile::remove(Side side, std::size_t index) {
    std::vector<Entry>& heap = heaps_[side];
    const Entry removed = heap[index];
    const Entry last = heap.back();
    heap.pop_back();
    if (index < heap.size()) sift(side, index, last);
    return removed;
}

/// Fills the hole at `index` with `entry`, which moves up or down to where it belongs.
void RunningPercentile::sift(Side side, std::size_t index, Entry entry) {
    std::vector<Entry>& heap = heaps_[side];
    const auto fill_hole = [&](const Entry& with) {
        heap[index] = with;
        places_[with.number - oldest_number_] = {side, static_cast<std::uint32_t>(index)};
    };
    for (; index > 0 && heap[(index - 1) / 2].key < entry.key; index = (index - 1) / 2)
        fill_hole(heap[(index - 1) / 2]);
    for (std::size_t child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
        if (child + 1 < heap.size() && heap[child + 1].key > heap[child].key) ++child;
        if (heap[child].key <= entry.key) break;
        fill_hole(heap[child]);
        index = child;
    }
    fill_hole(entry);
}

void RunningPercentile::balance() {
    if (heaps_[lower].empty() && heaps_[upper].empty()) return;
    const std::size_t wanted = static_cast<std::size_t>(rank()) + 1;
    while (heaps_[lower].size() != wanted) {
        const bool has_too_many = heaps_[lower].size() > wanted;
        const Entry top = remove(has_too_many ? lower : upper, 0);
        insert(has_too_many ? upper : lower, {-top.key, top.number});
    }
}

}  // namespace ringscope
