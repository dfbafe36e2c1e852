#include "gpu/memory_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/recording/frame_store.h"
#include "gpu/present/presenter.h"
#include "gpu/steps/set_chain.h"
#include "gpu/transfer/output.h"

namespace ringscope::gpu {
namespace {

struct JobMemory {
    std::size_t largest_buffer_bytes = 0;
    std::size_t total_bytes = 0;
    std::size_t host_bytes = 0;         ///< The part of the total that lies in the computer's memory.
    std::size_t second_ring_bytes = 0;  ///< The part of both that may never be allocated.
};

JobMemory memory_of(const Job& job, const DeviceInfo& device) {
    const Recipe& recipe = job.recipe;
    const DeviceMemory steps = SetChain::memory_of(recipe);
    const std::size_t slot_bytes = buffer_bytes(recipe.source);
    const std::size_t values_bytes = buffer_bytes(recipe.result_format());
    const std::size_t picture_bytes = PictureLayout(job).bytes;
    const std::size_t ring_bytes =
        (raw_frames_needed(recipe) + Pipeline::max_in_flight) * buffer_bytes(recipe.uploaded_format());
    // Slots that are themselves the ring need a second one during a switch.
    const std::size_t second_ring_bytes = device.shares_memory && !recipe.uploaded_crop() ? ring_bytes : 0;
    const std::size_t transfer_bytes =
        (job.capture_slots + Pipeline::max_in_flight) * slot_bytes + Output::picture_count * picture_bytes;
    // Each channel of a merge has its own values and picture, and a ratio may have one to dim.
    const std::size_t channels = recipe.channel_count();
    const std::size_t presented_bytes =
        channels == 1 ? values_bytes : channels * (values_bytes + picture_bytes);
    const std::size_t total =
        ring_bytes + second_ring_bytes + transfer_bytes + steps.total_bytes + presented_bytes;
    return {.largest_buffer_bytes =
                std::max({steps.largest_buffer_bytes, slot_bytes, values_bytes, picture_bytes}),
            .total_bytes = total,
            .host_bytes = device.shares_memory || device.is_cpu ? total : transfer_bytes,
            .second_ring_bytes = second_ring_bytes};
}

double gigabytes(std::size_t bytes) {
    return static_cast<double>(bytes) / 1e9;
}

/// Returns how many bytes of the device are left.
std::size_t check_device(const Device& device, const Recipe& recipe, const JobMemory& needed) {
    if (needed.largest_buffer_bytes > device.max_buffer_bytes()) {
        throw Error(
            fmt::format("Frames of {}x{} need a buffer of {:.1f} GB and this device allows {:.1f} GB. "
                        "Use a smaller frame or another device.",
                        recipe.source.size.width, recipe.source.size.height,
                        gigabytes(needed.largest_buffer_bytes), gigabytes(device.max_buffer_bytes())));
    }
    if (needed.total_bytes > device.info().memory_bytes) {
        throw Error(
            fmt::format("A ring of {} frames needs {:.1f} GB and this device has {:.1f} GB. "
                        "Shorten the reference, average or window, or crop the image.",
                        recipe.frames_of_history() + 1, gigabytes(needed.total_bytes),
                        gigabytes(device.info().memory_bytes)));
    }
    return device.info().memory_bytes - needed.total_bytes;
}

/// Returns how many bytes of the computer are left. A device that shares them claims nearly all as its own.
std::size_t check_computer(SystemMemory computer, const Job& job, const JobMemory& needed,
                           const JobMemory& held) {
    computer.available_bytes += held.host_bytes - held.second_ring_bytes;
    // Only a live source has a long queue in the recorder. A file waits for the disk.
    const bool is_live = job.goal == RouteGoal::latency;
    const std::size_t recorder_bytes =
        is_live ? FrameStore::granted_bytes(FrameStore::default_bytes(computer), computer) : 0;
    const std::size_t room = computer.available_bytes - recorder_bytes;
    if (needed.host_bytes <= room) return room - needed.host_bytes;
    // A change that takes no more memory must work even when other programs have taken the rest.
    if (needed.host_bytes <= held.host_bytes) return 0;
    throw Error(fmt::format(
        "These settings need {:.1f} GB of the computer's memory and {:.1f} GB is available{}. "
        "Shorten the reference, average or window, crop the image, or close other programs.",
        gigabytes(needed.host_bytes), gigabytes(room),
        is_live ? fmt::format(", beside {:.1f} GB for recording", gigabytes(recorder_bytes)) : ""));
}

}  // namespace

std::size_t check_memory(const Device& device, const Job& job, const Job* running,
                         const SystemMemory& computer) {
    constexpr std::size_t max_spare_bytes = std::size_t{2} << 30;
    const JobMemory needed = memory_of(job, device.info());
    const JobMemory held = running != nullptr ? memory_of(*running, device.info()) : JobMemory{};
    const std::size_t device_left = check_device(device, job.recipe, needed);
    const std::size_t computer_left = check_computer(computer, job, needed, held);
    return std::min({max_spare_bytes, computer.installed_bytes / 8, device_left / 2, computer_left / 2});
}

}  // namespace ringscope::gpu
