#pragma once

#include <array>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

struct DemoListing {
    std::string_view location;
    std::string_view title;
    std::string_view channels;  ///< As `--channels` takes them, if the scene has several.
};

/// Plain "demo" is the first.
inline constexpr std::array demo_listings{
    DemoListing{"demo:cells", "Demo: flashing cells"},
    DemoListing{"demo:moving-cells", "Demo: moving cells"},
    DemoListing{"demo:motion", "Demo: crawling worms"},
    DemoListing{"demo:beating", "Demo: beating heart cells"},
    DemoListing{"demo:speckle", "Demo: laser speckle"},
    DemoListing{"demo:focus", "Demo: drifting focus"},
    DemoListing{"demo:ratio", "Demo: two colours on one sensor", "split:left-right"},
    DemoListing{"demo:interleaved", "Demo: two lights in turn", "interleaved:2"},
};

bool is_demo_location(const std::string& location);

/// Opens "demo" or "demo:SCENE". Frame n depends only on n, scene, size and format. Paced, it is a live
/// camera; with fps 0, an endless seekable file. Throws UsageError for an unknown scene.
std::unique_ptr<Source> open_demo(const SourceSettings& settings, const std::stop_token& stop = {});

}  // namespace ringscope
