#include "gpu/operations/operation.h"

#include <algorithm>
#include <optional>

#include "gpu/operations/references.h"
#include "gpu/operations/speckle.h"

namespace ringscope::gpu {
namespace {

std::uint32_t pointwise_op(Operation operation) {
    switch (operation) {
        case Operation::diff: return kernels::op_diff;
        case Operation::subtract: return kernels::op_subtract;
        case Operation::dff: return kernels::op_dff;
        default: return kernels::op_copy;
    }
}

/// `none` and `diff` on raw frames, which need no kernel before the fused one.
class RawOperator final : public Operator {
public:
    RawOperator(const Device& device, const Recipe& recipe)
        : type_(recipe.source.pixel.type), op_(pointwise_op(recipe.operation)) {
        if (recipe.reference.image) image_ = upload_cropped(device, recipe, *recipe.reference.image).buffer;
    }

    Operands advance(const RawHistory& raw, EventLog& /*log*/) override {
        const Plane frame{*raw.back(), type_};
        return {frame, frame, image_() != nullptr ? image_ : *raw.front(), op_};
    }

private:
    PixelType type_;
    std::uint32_t op_;
    cl::Buffer image_;
};

/// Everything else, in floats.
class FloatOperator final : public Operator {
public:
    FloatOperator(Device& device, const Recipe& recipe)
        : raw_type_(recipe.source.pixel.type),
          op_(pointwise_op(recipe.operation)),
          correction_(device, recipe),
          corrected_(device.allocate(buffer_bytes(recipe.result_format()))) {
        if (is_speckle(recipe.operation)) speckle_.emplace(device, recipe);
        if (recipe.average > 1) {
            average_.emplace(device, recipe.result_format().size, recipe.average,
                             SlidingWindow::Statistic::mean);
            averaged_ = device.allocate(buffer_bytes(recipe.result_format()));
        }
        if (info_of(recipe.operation).uses_reference)
            reference_ = make_reference(device, recipe, correction_);
    }

    Operands advance(const RawHistory& raw, EventLog& log) override {
        correction_.run({*raw.back(), raw_type_}, corrected_, log);
        // Averaging raw speckle would look like flow, so there the average is of K squared.
        if (speckle_)
            return {{corrected_}, {average(speckle_->run(corrected_, log), log)}, {}, speckle_->last_op()};

        const Plane input{average(corrected_, log)};
        if (!reference_) return {input, input};
        const cl::Buffer reference = reference_->advance(input.buffer, log);
        return {input, input, reference, op_, reference_->is_pending()};
    }

    void restart_history() override {
        if (speckle_) speckle_->restart();
        if (average_) average_->restart();
        if (reference_) reference_->restart_history();
    }

    void restart_baseline() override {
        if (reference_) reference_->restart_baseline();
    }

private:
    cl::Buffer average(const cl::Buffer& frame, EventLog& log) {
        if (!average_) return frame;
        average_->push(frame, averaged_, log);
        return averaged_;
    }

    PixelType raw_type_;
    std::uint32_t op_;
    Correction correction_;
    cl::Buffer corrected_;
    std::optional<Speckle> speckle_;
    std::optional<SlidingWindow> average_;
    cl::Buffer averaged_;
    std::unique_ptr<FloatReference> reference_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(Device& device, const Recipe& recipe) {
    if (recipe.keeps_type()) return std::make_unique<RawOperator>(device, recipe);
    return std::make_unique<FloatOperator>(device, recipe);
}

// At least the frame before, to notice a repeat.
std::size_t raw_frames_needed(const Recipe& recipe) {
    return 1 + (recipe.keeps_type() ? std::max(recipe.frames_of_history(), 1) : 1);
}

OperatorMemory operator_memory(const Recipe& recipe) {
    const std::size_t raw_bytes = buffer_bytes(recipe.cropped_format());
    if (recipe.keeps_type()) return {recipe.reference.image ? raw_bytes : 0, raw_bytes};

    const std::size_t calibration_bytes = buffer_bytes(float_format(recipe.cropped_format().size));
    const std::size_t pixels = recipe.result_format().size.pixels();
    std::size_t per_pixel = 3 * sizeof(float);
    if (recipe.average > 1)
        per_pixel += SlidingWindow::bytes_per_pixel(recipe.average, SlidingWindow::Statistic::mean);
    if (info_of(recipe.operation).uses_reference) per_pixel += reference_bytes_per_pixel(recipe.reference);
    if (recipe.operation == Operation::speckle_time) {
        per_pixel += SlidingWindow::bytes_per_pixel(recipe.window, SlidingWindow::Statistic::contrast);
    }
    return {
        pixels * per_pixel + (recipe.dark ? calibration_bytes : 0) + (recipe.flat ? calibration_bytes : 0),
        std::max(calibration_bytes, recipe.frames_of_history() > 0 ? pixels * sizeof(cl_float4) : 0)};
}

}  // namespace ringscope::gpu
