#pragma once

#include <map>
#include <span>
#include <string>

#include "core/rois/roi.h"

namespace ringscope {

/// Hands out names that differ, since they head the columns of a table.
class RoiNames {
public:
    explicit RoiNames(std::span<const Roi> taken = {}) {
        for (const Roi& roi : taken) last_suffix_.emplace(roi.name, 1);
    }

    /// `wanted` if it is free, or else `wanted-2`, `wanted-3` and so on.
    std::string claim(const std::string& wanted) {
        std::string name = wanted;
        while (!last_suffix_.emplace(name, 1).second)
            name = wanted + '-' + std::to_string(++last_suffix_[wanted]);
        return name;
    }

    /// The first free one of "ROI 1", "ROI 2" and so on.
    std::string claim_numbered() {
        for (int number = 1;; ++number) {
            std::string name = "ROI " + std::to_string(number);
            if (last_suffix_.emplace(name, 1).second) return name;
        }
    }

private:
    std::map<std::string, int> last_suffix_;
};

}  // namespace ringscope
