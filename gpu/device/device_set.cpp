#include "gpu/device/device_set.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "gpu/device/bus_memory.h"
#include "gpu/device/pocl_cache.h"
#include "gpu/transfer/strategies.h"

namespace ringscope::gpu {
namespace {

bool is_cpu_device(const cl::Device& device) {
    return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
}

bool can_run_kernels(const cl::Device& device) {
    return device.getInfo<CL_DEVICE_AVAILABLE>() != 0 &&
           device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0 &&
           device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != 0 &&
           device.getInfo<CL_DEVICE_VERSION>() >= "OpenCL 1.2";
}

std::vector<cl::Platform> find_platforms() {
    std::vector<cl::Platform> platforms;
    try {
        cl::Platform::get(&platforms);
    } catch (const cl::Error& error) {
        spdlog::debug("No OpenCL platform: error {}", error.err());
    }
    return platforms;
}

std::string why_no_device() {
    const bool has_pocl = std::ranges::any_of(find_platforms(), [](const cl::Platform& platform) {
        return platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language";
    });
    if (!has_pocl) {
        return "Install the package pocl-opencl-icd to run on the processor, or your GPU's driver "
               "(intel-opencl-icd, nvidia-opencl-icd or mesa-opencl-icd).";
    }
    const std::string problem = pocl_cache_problem();
    return problem.empty() ? "PoCL is installed but offers none. Set POCL_DEBUG=err to see why." : problem;
}

std::vector<cl::Device> find_devices() {
    // While PoCL sets its devices up for one thread, it tells any other that it has none.
    static std::mutex one_at_a_time;
    const std::scoped_lock lock(one_at_a_time);
    std::vector<cl::Device> found;
    for (const cl::Platform& platform : find_platforms()) {
        try {
            std::vector<cl::Device> devices;
            platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
            std::copy_if(devices.begin(), devices.end(), std::back_inserter(found), can_run_kernels);
        } catch (const cl::Error& error) {
            spdlog::debug("An OpenCL platform lists no device: error {}", error.err());
        }
    }
    std::stable_sort(found.begin(), found.end(), [](const cl::Device& a, const cl::Device& b) {
        return !is_cpu_device(a) && is_cpu_device(b);
    });
    return found;
}

DeviceInfo describe_device(const cl::Device& device, int index) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    cl_bool unified = CL_FALSE;
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
    return {.index = index,
            .name = device.getInfo<CL_DEVICE_NAME>(),
            .vendor = device.getInfo<CL_DEVICE_VENDOR>(),
            .driver = platform.getInfo<CL_PLATFORM_NAME>() + " " + device.getInfo<CL_DRIVER_VERSION>(),
            .is_cpu = is_cpu_device(device),
            .shares_memory = unified != 0,
            .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()};
}

LoopShape loop_shape_for(const DeviceInfo& info, const std::optional<DeviceTraits>& assumed) {
    // Mesa's processor device runs work-items side by side as a GPU does, and takes too long to compile a
    // strip.
    if (info.driver.starts_with("rusticl")) return LoopShape::gpu;
    if (assumed) return assumed->shape;
    return info.is_cpu ? LoopShape::cpu : LoopShape::gpu;
}

}  // namespace

std::string why_not(const std::vector<StrategySupport>& list, Strategy strategy) {
    for (const StrategySupport& support : list) {
        if (support.strategy == strategy) return support.why_not;
    }
    return strategy == Strategy::automatic ? "" : "it does not exist in this direction";
}

DeviceSet::DeviceSet(std::shared_ptr<GlShare> gl, std::optional<DeviceTraits> assumed)
    : gl_(std::move(gl)), assumed_(assumed) {}

// The extension list is no guide: NVIDIA shares without naming the extension, and others name it and abort.
std::string DeviceSet::why_no_gl(const cl::Device& handle, const DeviceInfo& info) const {
    const cl::Platform platform(handle.getInfo<CL_DEVICE_PLATFORM>());
    const bool listed = handle.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_gl_sharing") != std::string::npos;
    if ((info.is_cpu && !listed) ||
        clGetExtensionFunctionAddressForPlatform(platform(), "clGetGLContextInfoKHR") == nullptr) {
        return "this OpenCL driver cannot share memory with OpenGL";
    }
    return gl_ ? gl_->why_not(info) : "it needs the window, drawn with OpenGL";
}

const std::vector<DeviceInfo>& DeviceSet::infos() {
    if (!infos_.empty()) return infos_;
    handles_ = find_devices();
    if (handles_.empty()) throw Error("No OpenCL device was found. " + why_no_device());
    std::vector<DeviceInfo> infos;
    for (const cl::Device& handle : handles_) {
        DeviceInfo& info = infos.emplace_back(describe_device(handle, static_cast<int>(infos.size())));
        const bool has_direct = (info.shares_memory || info.is_cpu || can_place_buffers_on_host(handle)) &&
                                (!assumed_ || assumed_->allows_direct);
        if (assumed_) info.shares_memory = assumed_->shares_memory;
        for (const StrategyEntry& entry : strategy_table()) {
            StrategySupport support{entry.strategy};
            if (entry.strategy == Strategy::gl) support.why_not = why_no_gl(handle, info);
            if (entry.strategy == Strategy::direct && !has_direct)
                support.why_not =
                    "this OpenCL driver offers no way to keep a kernel's buffer in the computer's memory";
            if (entry.make_upload != nullptr) info.uploads.push_back(support);
            info.outputs.push_back(support);
        }
    }
    opened_.resize(infos.size());
    return infos_ = std::move(infos);
}

std::vector<DeviceInfo> DeviceSet::matching(const std::string& choice) {
    if (choice == "auto") return infos();
    const bool is_index = choice.find_first_not_of("0123456789") == std::string::npos;
    std::string known;
    for (const DeviceInfo& info : infos()) {
        const std::string names = info.name + ' ' + info.driver;
        if (is_index ? choice == std::to_string(info.index)
                     : strcasestr(names.c_str(), choice.c_str()) != nullptr) {
            return {info};
        }
        known += fmt::format("{}{} ({})", known.empty() ? "" : ", ", info.index, info.name);
    }
    throw Error(fmt::format("There is no OpenCL device \"{}\". This computer has {}.", choice, known));
}

Device& DeviceSet::open(const DeviceInfo& info) {
    std::unique_ptr<Device>& device = opened_.at(info.index);
    if (!device) {
        // Sharing is fixed when the context is made, so ask for it whenever it is known to work.
        const bool shares = why_not(info.outputs, Strategy::gl).empty();
        device = std::make_unique<Device>(handles_.at(info.index), info, loop_shape_for(info, assumed_),
                                          shares ? gl_ : nullptr);
    }
    return *device;
}

}  // namespace ringscope::gpu
