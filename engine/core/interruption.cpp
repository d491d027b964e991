#include "engine/core/interruption.h"

#include <atomic>
#include <csignal>

namespace vernier {
namespace {

std::atomic<bool> interrupted = false;

void on_signal(int /*signal*/) {
    interrupted = true;
}

} // namespace

void catch_interruptions() {
    struct sigaction once{};
    once.sa_handler = on_signal;
    once.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &once, nullptr);
    sigaction(SIGTERM, &once, nullptr);
    std::signal(SIGUSR1, on_signal); // The one that mpirun passes on to its ranks.
    // A hang-up often comes twice, so its handler stays. Under nohup it is ignored, and stays so.
    if (std::signal(SIGHUP, on_signal) == SIG_IGN) {
        std::signal(SIGHUP, SIG_IGN);
    }
}

bool was_interrupted() {
    return interrupted;
}

} // namespace vernier
