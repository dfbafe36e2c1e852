#include "tests/cli/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <system_error>

namespace ringscope::test {

void use_test_cache() {
    static const TempDir cache;
    setenv("XDG_CACHE_HOME", cache.path().c_str(), 0);
}

Program::Program(const std::filesystem::path& folder, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment) {
    use_test_cache();
    const std::string home = streams_.path();
    // A recording must not ask this computer's session to stay awake.
    write_file(streams_ / "systemd-inhibit", "#!/bin/sh\nexec cat\n");
    permissions(streams_ / "systemd-inhibit", std::filesystem::perms::owner_all);

    std::vector<std::string> words{"env",
                                   "-C",
                                   folder,
                                   "-u",
                                   "DISPLAY",
                                   "-u",
                                   "WAYLAND_DISPLAY",
                                   "-u",
                                   "QT_QPA_PLATFORM",
                                   "PATH=" + streams_.path().string() + ":/usr/bin:/bin"};
    for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"}) {
        words.push_back(name + ("=" + home));
    }
    words.insert(words.end(), environment.begin(), environment.end());
    words.emplace_back(RINGSCOPE_PROGRAM);
    words.insert(words.end(), arguments.begin(), arguments.end());
    std::vector<char*> argv(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams_ / "out").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams_ / "err").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    const int failure = posix_spawnp(&process_, "env", &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "starting the program");
}

void Program::send(int signal) const {
    kill(process_, signal);
}

ProgramOutcome Program::wait() {
    int status = 0;
    waitpid(process_, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(streams_ / "out"),
            read_file(streams_ / "err")};
}

}  // namespace ringscope::test
