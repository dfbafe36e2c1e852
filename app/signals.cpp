#include "app/signals.h"

#include <atomic>
#include <csignal>

namespace ringscope {
namespace {

std::atomic<bool> quit_signal_caught{false};

}  // namespace

void catch_quit_signals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // Started under nohup.
        action.sa_handler = [](int) { quit_signal_caught = true; };
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, nullptr);
    }
    // As errors of the write, these get a message and leave readable files.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool quit_requested() {
    return quit_signal_caught;
}

}  // namespace ringscope
