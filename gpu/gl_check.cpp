#include "gpu/gl_check.h"

#include "gpu/routes/route_trials.h"

namespace ringscope::gpu {
namespace {

bool draws_this_context(const cl::Device& device, const GlShare& gl) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    const auto ask = reinterpret_cast<clGetGLContextInfoKHR_fn>(
        clGetExtensionFunctionAddressForPlatform(platform(), "clGetGLContextInfoKHR"));
    cl_device_id current = nullptr;
    return ask != nullptr &&
           ask(gl_context_properties(device, gl).data(), CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
               sizeof(cl_device_id), static_cast<void*>(&current), nullptr) == CL_SUCCESS &&
           current == device();
}

}  // namespace

void prove_gl_output(const std::shared_ptr<GlShare>& gl, int device_index) try {
    const auto devices = std::make_shared<DeviceSet>(gl);
    const DeviceInfo device = devices->infos().at(device_index);
    if (!draws_this_context(devices->handle_of(device), *gl)) throw Error("another device draws the window");

    RouteTrials trials(devices, {{131, 37}, PixelFormat::full(PixelType::rgb8)}, {}, Seconds(0));
    for (const Strategy output : {Strategy::copy, Strategy::gl}) {
        const RouteTrial trial = trials.run({device, Strategy::copy, output});
        if (!trial.failure.empty()) throw Error("its self-test failed: " + trial.failure);
    }
} catch (const cl::Error& error) {
    throw Error(std::string("its self-test failed: ") + device_error(error).what());
}

}  // namespace ringscope::gpu
