#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/sources/files/descriptions.h"

namespace ringscope {

/// Planes that follow each other in the image's order, stored on pages that follow each other.
struct OmeRun {
    std::int64_t first_plane = 0;
    std::int64_t planes = 1;
    std::int64_t first_page = 0;
    std::string file;  ///< Relative to the description's own file; empty for that file.
};

/// One stage position.
struct OmeImage {
    PlaneOrder order;
    std::vector<OmeRun> runs;
    std::map<std::int64_t, double> plane_times_s;  ///< By the plane's index in `order`.
    Calibration calibration;
};

struct OmeDescription {
    std::vector<OmeImage> images;
    std::string metadata_file;  ///< Where the description is, if this one only points there.
};

/// Nothing if the text is not OME-XML. Throws Error with a bare cause if it is damaged.
std::optional<OmeDescription> parse_ome_description(std::string text);

}  // namespace ringscope
