#include "core/sources/bridge/driver_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/base/error.h"
#include "core/base/folders.h"

namespace ringscope {
namespace {

std::string python_for_driver() {
    if (const char* chosen = std::getenv("RINGSCOPE_PYTHON"); chosen != nullptr && *chosen != '\0')
        return chosen;
    const std::filesystem::path own = DriverProcess::own_environment() / "bin/python";
    return ::access(own.c_str(), X_OK) == 0 ? own.string() : "python3";
}

bridge::Descriptor driver_zip_in_memory() {
    const std::string_view zip = micro_manager_driver_zip();
    bridge::Descriptor file(::memfd_create("ringscope-driver", MFD_CLOEXEC));
    if (::write(file.get(), zip.data(), zip.size()) != std::ssize(zip))
        throw Error("Cannot start Micro-Manager: " + std::generic_category().message(errno) + '.');
    return file;
}

bridge::Descriptor open_driver_log() {
    std::error_code ignored;
    create_directories(DriverProcess::log_path().parent_path(), ignored);
    bridge::Descriptor log(
        ::open(DriverProcess::log_path().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    return log ? std::move(log) : bridge::Descriptor(::open("/dev/null", O_WRONLY | O_CLOEXEC));
}

}  // namespace

std::filesystem::path DriverProcess::log_path() {
    return state_folder() / "micro-manager.log";
}

std::filesystem::path DriverProcess::own_environment() {
    return data_folder() / "python";
}

DriverProcess::DriverProcess(const bridge::Descriptor& requests, const bridge::Descriptor& frames) {
    const bridge::Descriptor zip = driver_zip_in_memory();
    const bridge::Descriptor log = open_driver_log();
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    // These become the child's descriptors 1 to 5. They go by way of copies with higher numbers, so that
    // none is replaced before its turn.
    const std::array given{log.get(), log.get(), requests.get(), frames.get(), zip.get()};
    std::array<bridge::Descriptor, given.size()> copies;
    for (std::size_t i = 0; i < given.size(); ++i) {
        copies.at(i) = bridge::Descriptor(::fcntl(given.at(i), F_DUPFD_CLOEXEC, 6));
        posix_spawn_file_actions_adddup2(&files, copies.at(i).get(), static_cast<int>(i) + 1);
    }
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, 6);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    // In a session of its own, Ctrl-C does not end it before the recording is finished.
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    const std::string python = python_for_driver();
    const std::string environment = own_environment().string();
    const std::array<const char*, 4> arguments{python.c_str(), "/proc/self/fd/5", environment.c_str(),
                                               nullptr};
    const int failure = ::posix_spawnp(&child_, python.c_str(), &files, &attributes,
                                       const_cast<char* const*>(arguments.data()), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (failure == 0) return;
    throw Error(fmt::format(
        "Micro-Manager's cameras need Python, and {0} cannot be started: {1}. Install it with: "
        "sudo apt install python3-venv && python3 -m venv '{2}' && '{2}/bin/pip' install pymmcore",
        python, std::generic_category().message(failure), environment));
}

DriverProcess::~DriverProcess() {
    if (wait_for_exit(std::chrono::seconds(3))) return;
    ::kill(child_, SIGKILL);
    ::waitpid(child_, nullptr, 0);
}

std::string DriverProcess::how_it_ended() {
    const std::scoped_lock lock(mutex_);
    std::string how = "has closed its connection";
    if (wait_for_exit(std::chrono::milliseconds(100))) {
        how = WIFSIGNALED(status_) ? fmt::format("has crashed ({})", ::strsignal(WTERMSIG(status_)))
                                   : fmt::format("has ended with status {}", WEXITSTATUS(status_));
    }
    return fmt::format("Micro-Manager's process {}. Its output is in {}.", how, log_path().string());
}

bool DriverProcess::wait_for_exit(Clock::duration patience) {
    const Clock::time_point deadline = Clock::now() + patience;
    while (child_ != 0 && ::waitpid(child_, &status_, WNOHANG) == 0) {
        if (Clock::now() > deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    child_ = 0;
    return true;
}

}  // namespace ringscope
