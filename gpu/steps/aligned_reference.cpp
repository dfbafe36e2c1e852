#include <vector>

#include "core/base/error.h"
#include "gpu/steps/matcher.h"

namespace ringscope::gpu {
namespace {

/// The steps that take a matched frame to where the reference is made.
std::vector<ChosenStep> steps_from_match_to_reference(const Recipe& recipe) {
    const std::vector<ChosenStep> steps = recipe.steps();
    return {std::ranges::find(steps, &warp_step, &ChosenStep::info),
            std::ranges::find(steps, &first_reference, &ChosenStep::info)};
}

/// A reference from a file, when the template is made of frames that have yet to come. read_reference could
/// only correct it. It goes through motion and the later steps here, each time that the template changes.
class AlignedReference final : public Step {
public:
    AlignedReference(Device& device, const StepSetup& setup)
        : device_(device), corrected_(setup.image_reference), shift_(shift_buffer(device)) {
        const Recipe recipe = setup.recipe.for_reference();
        for (const ChosenStep& step : steps_from_match_to_reference(recipe))
            steps_.push_back(type_of(*step.info).make(device, {recipe, step.value, {}}));
    }

    static void add_memory(const StepSetup& setup, DeviceMemory& memory) {
        memory.add(buffer_bytes(float_format(setup.unbinned_size())));
        const Recipe recipe = setup.recipe.for_reference();
        for (const ChosenStep& step : steps_from_match_to_reference(recipe))
            type_of(*step.info).add_memory({recipe, step.value, {}}, memory);
    }

    void run(Planes& planes, const FrameContext& frame) override {
        // A later channel has no matcher, and comes with the first one's shift.
        if (planes.matcher != nullptr) planes.reference_shift = shift_;
        if (aligned_to_ != planes.template_version) {
            if (planes.matcher != nullptr) planes.matcher->match(corrected_, shift_, frame.log);
            Planes own{.image = {corrected_}, .shift = planes.reference_shift};
            for (const auto& step : steps_) step->run(own, frame);
            aligned_ = own.image.buffer;
            aligned_to_ = planes.template_version;
            is_checked_ = false;
        }
        if (planes.matcher != nullptr && !planes.template_pending && !is_checked_) wait_and_check_match();
        planes.reference = aligned_;
    }

private:
    void wait_and_check_match() {
        const Shift shift = download_shift(device_, shift_);
        if (!shift.score || shift.at_limit)
            throw Error(
                "The reference cannot be moved onto the template. Raise --max-shift, or give the reference "
                "as --template too.");
        is_checked_ = true;
    }

    Device& device_;
    bool is_checked_ = false;
    cl::Buffer corrected_;
    cl::Buffer shift_;
    std::vector<std::unique_ptr<Step>> steps_;
    cl::Buffer aligned_;
    std::optional<std::uint64_t> aligned_to_;
};

}  // namespace

extern const StepType aligned_reference_type{make_step<AlignedReference>, AlignedReference::add_memory};

}  // namespace ringscope::gpu
