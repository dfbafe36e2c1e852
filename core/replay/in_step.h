#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace ringscope {

/// Which frame of one recording belongs with each frame of another, by the host's clock.
class InStep {
public:
    /// Reads the disk. Empty unless both are recordings, and were made at the same time.
    static std::optional<InStep> of(const std::filesystem::path& first, const std::filesystem::path& second);

    /// The newest frame of the second that had arrived with this frame of the first, or else its first.
    std::int64_t second_frame(std::int64_t first_frame) const;
    /// Whether the second camera was being recorded at this frame of the first.
    bool covers(std::int64_t first_frame) const;

private:
    double arrival_of(std::int64_t first_frame) const;

    std::vector<double> first_s_;
    std::vector<double> second_s_;
};

}  // namespace ringscope
