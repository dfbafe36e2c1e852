#include "gpu/device/program_cache.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "gpu/device/cache_file.h"

namespace ringscope::gpu {
namespace {

std::optional<cl::Program> from_binary(const cl::Context& context, const cl::Device& device,
                                       const std::string& binary, const std::string& options) try {
    cl::Program program(context, {device}, cl::Program::Binaries{{binary.begin(), binary.end()}});
    program.build({device}, options.c_str());
    return program;
} catch (const cl::Error&) {
    return std::nullopt;
}

cl::Program from_source(const cl::Context& context, const cl::Device& device, std::string_view source,
                        const std::string& options) {
    cl::Program program(context, std::string(source));
    try {
        program.build({device}, options.c_str());
    } catch (const cl::Error& error) {
        if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
        std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device).substr(0, 400);
        std::replace(log.begin(), log.end(), '\n', ' ');
        throw Error(
            fmt::format("The driver of {} cannot compile the kernels; try another device. It says: {}",
                        device.getInfo<CL_DEVICE_NAME>(), log));
    }
    return program;
}

}  // namespace

cl::Program build_program(const cl::Context& context, const cl::Device& device, std::string_view source,
                          const std::string& options) {
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", device.getInfo<CL_DEVICE_NAME>(),
                                        device.getInfo<CL_DEVICE_VERSION>(),
                                        device.getInfo<CL_DRIVER_VERSION>(), options, source);
    if (const auto binary = load_cached("kernels", key)) {
        if (auto program = from_binary(context, device, *binary, options)) return *program;
    }
    cl::Program program = from_source(context, device, source, options);
    const std::vector<unsigned char> binary = program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    store_cached("kernels", key, std::string(binary.begin(), binary.end()));
    return program;
}

}  // namespace ringscope::gpu
