#pragma once

#include <sys/types.h>

#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>

#include "core/base/clock.h"
#include "core/bridge/descriptor.h"

namespace ringscope {

/// The Python program that drives a camera through Micro-Manager, as a zip file. python/CMakeLists.txt
/// builds it into Ringscope, so that the Python which runs it needs only pymmcore.
std::string_view micro_manager_driver_zip();

/// A child process that runs that program. It ends by itself when its sockets close. Any thread.
class DriverProcess {
public:
    /// The child gets these ends of two sockets. Throws Error, with the command that installs Python.
    DriverProcess(const bridge::Descriptor& requests, const bridge::Descriptor& frames);
    /// Gives it a few seconds to close its camera, and then kills it.
    ~DriverProcess();
    DriverProcess(const DriverProcess&) = delete;
    DriverProcess& operator=(const DriverProcess&) = delete;

    /// A sentence for the user, once its sockets have closed. It waits a moment for the exit status.
    std::string how_it_ended();

    /// Where the output of these processes goes.
    static std::filesystem::path log_path();
    /// A virtual environment that is used if it exists. The advice on installing pymmcore creates it.
    static std::filesystem::path own_environment();

private:
    bool wait_for_exit(Clock::duration patience);

    std::mutex mutex_;
    pid_t child_ = 0;  ///< 0 once it has been waited for.
    int status_ = 0;
};

}  // namespace ringscope
