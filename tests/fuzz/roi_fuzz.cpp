#include <cstdint>
#include <cstdlib>

#include "core/rois/roi_codec.h"
#include "core/rois/roi_file.h"
#include "core/rois/roi_mask.h"

/// Whatever loads must give an ordered mask inside the image, and must load again once it is saved.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    std::vector<ringscope::Roi> rois;
    try {
        std::vector<std::string> left_out;
        rois = ringscope::parse_rois({reinterpret_cast<const char*>(data), size}, "fuzz.roi", &left_out);
    } catch (const ringscope::Error&) {
        return 0;
    }
    constexpr ringscope::Size image{61, 47};
    for (const ringscope::Roi& roi : rois) {
        std::size_t end = 0;
        for (const ringscope::PixelRun& run : ringscope::mask_of(roi, image)) {
            if (run.first < end || run.count == 0) std::abort();
            end = std::size_t{run.first} + run.count;
        }
        if (end > image.pixels()) std::abort();
        if (ringscope::parse_rois(ringscope::encode_roi(roi), "fuzz.roi").at(0).name != roi.name)
            std::abort();
    }
    return 0;
}
