#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace ringscope {

/// numpy's linear percentile of a queue of values. Each step takes logarithmic time, however long the queue:
/// the values up to the percentile lie in one heap and the rest in another, so the two that are interpolated
/// are the heaps' tops.
class RunningPercentile {
public:
    explicit RunningPercentile(double percent = 0) : fraction_(percent / 100) {}

    /// A value that is empty or not finite has a place in the queue, and none in the percentile.
    void push(std::optional<double> value);
    /// Removes the oldest.
    void pop();
    std::size_t size() const { return places_.size(); }
    std::optional<double> value() const;

private:
    enum Side : std::uint8_t { lower, upper, neither };
    struct Entry {
        double key = 0;  ///< Negated in the upper heap, so that each heap has its largest key on top.
        std::size_t number = 0;
    };
    struct Place {
        Side side = neither;
        std::uint32_t index = 0;
    };

    double rank() const;
    void insert(Side side, Entry entry);
    Entry remove(Side side, std::size_t index);
    void sift(Side side, std::size_t index, Entry entry);
    void balance();

    double fraction_;
    std::array<std::vector<Entry>, 2> heaps_;
    std::deque<Place> places_;  ///< Oldest first.
    std::size_t oldest_number_ = 0;
};

}  // namespace ringscope
