#include "core/pipeline/job.h"

namespace ringscope {

bool Recipe::keeps_type() const {
    if (corrects() || bin > 1 || average > 1) return false;
    if (operation == Operation::none) return true;
    if (operation != Operation::diff) return false;
    if (reference.kind == Reference::Kind::image)
        return reference.image->format.pixel.type == source.pixel.type;
    return reference.kind == Reference::Kind::lag;
}

FrameFormat Recipe::result_format() const {
    const Size size = cropped_format().size;
    if (!keeps_type()) return {{size.width / bin, size.height / bin}, PixelFormat::full(PixelType::float32)};
    if (operation == Operation::diff && source.pixel.type == PixelType::int16) {
        return {size, {PixelType::mono16, source.pixel.significant_bits}};
    }
    return {size, source.pixel};
}

int Recipe::frames_of_history() const {
    const bool slides = reference.kind == Reference::Kind::lag || reference.kind == Reference::Kind::mean;
    int frames = average - 1;
    if (info_of(operation).uses_reference && slides) frames += reference.count;
    if (operation == Operation::speckle_time) frames += window - 1;
    return frames;
}

}  // namespace ringscope
