#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace ringscope {

/// Records of one size in a nameless file, which the system removes however the program ends. It lies in the
/// cache folder, because /tmp is often memory. One thread appends while any other reads.
class RowSpool {
public:
    explicit RowSpool(std::size_t record_bytes) : record_bytes_(record_bytes) {}
    ~RowSpool();

    /// Once the disk has failed, records are only counted.
    void append(std::span<const std::byte> record);
    /// Visits the records appended before the call, and returns their number. Throws Error.
    std::int64_t for_each(const std::function<void(std::span<const std::byte>)>& visit) const;
    /// Why later records are missing and how many, in a sentence; empty if none is.
    std::string loss() const;

private:
    void spill();

    const std::size_t record_bytes_;
    mutable std::mutex mutex_;
    int descriptor_ = -1;
    std::uint64_t spilled_bytes_ = 0;
    std::vector<std::byte> tail_;
    int failure_ = 0;  ///< An errno value.
    std::int64_t missing_ = 0;
};

}  // namespace ringscope
