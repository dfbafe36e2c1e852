#include <map>
#include <string_view>

#include "gpu/steps/step.h"

namespace ringscope::gpu {

extern const StepType aligned_reference_type;
extern const StepType average_type;
extern const StepType background_type;
extern const StepType baseline_type;
extern const StepType bin_type;
extern const StepType correction_type;
extern const StepType gaussian_type;
extern const StepType image_reference_type;
extern const StepType lag_reference_type;
extern const StepType match_type;
extern const StepType mean_reference_type;
extern const StepType median_type;
extern const StepType pointwise_type;
extern const StepType ratio_type;
extern const StepType regress_type;
extern const StepType speckle_time_type;
extern const StepType speckle_type;
extern const StepType warp_type;

const StepType& type_of(const StepInfo& info) {
    static const std::map<std::string_view, const StepType*> types{
        {"correct", &correction_type},
        {"match", &match_type},
        {"warp", &warp_type},
        {"bin", &bin_type},
        {"background", &background_type},
        {"average", &average_type},
        {"ratio", &ratio_type},
        {"regress", &regress_type},
        // Filters.
        {"gaussian", &gaussian_type},
        {"median", &median_type},
        // References.
        {"lag", &lag_reference_type},
        {"mean", &mean_reference_type},
        {"first", &baseline_type},
        {"image", &image_reference_type},
        {"aligned-image", &aligned_reference_type},
        // Operations.
        {"none", &pointwise_type},
        {"diff", &pointwise_type},
        {"subtract", &pointwise_type},
        {"dff", &pointwise_type},
        {"speckle", &speckle_type},
        {"speckle-time", &speckle_time_type},
        {"flow", &speckle_type},
    };
    return *types.at(info.name);
}

}  // namespace ringscope::gpu
