#include "engine/dist/launch.h"

#include "engine/core/error.h"
#include "engine/core/interruption.h"
#include "engine/core/platform.h"
#include "engine/core/strings.h"

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include <sys/wait.h>
#include <unistd.h>

namespace vernier::dist {
namespace {

constexpr int not_found = 127;

std::vector<std::string> command_for(Index ranks, const std::vector<std::string>& arguments) {
    // Rank 0 reports any failure itself. This is --quiet in a form that Open MPI 5, which has none, passes over.
    std::vector<std::string> command{"env", "OMPI_MCA_orte_execute_quiet=1"};
    // The ranks divide the cores among themselves, and may be more than those.
    command.insert(command.end(),
                   {"mpirun", "-n", std::to_string(ranks), "--oversubscribe", "--bind-to", "none", "--stdin", "none"});
    if (geteuid() == 0) {
        command.emplace_back("--allow-run-as-root");
    }
    command.push_back(own_program());
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

/// In a process group of its own, because mpirun answers Ctrl-C by killing the ranks before they have saved.
pid_t start(std::vector<std::string> command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) {
        words.push_back(word.data());
    }
    words.push_back(nullptr);
    const pid_t child = fork();
    if (child < 0) {
        throw unmet("cannot start a process for mpirun");
    }
    if (child == 0) {
        setpgid(0, 0);
        end_with_parent();
        std::signal(SIGTTOU, SIG_IGN); // It still writes to the terminal.
        execvp(words[0], words.data());
        _exit(not_found);
    }
    return child;
}

int wait_for(pid_t child) {
    int status = 0;
    for (bool has_asked = false; waitpid(child, &status, WNOHANG) == 0;) {
        if (was_interrupted() && !std::exchange(has_asked, true)) {
            kill(child, SIGUSR1);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

} // namespace

std::optional<Index> launched_ranks() {
    // Slurm's tasks can find each other only if it gives them a process manager.
    const bool by_slurm = !environment("OMPI_COMM_WORLD_SIZE") && (environment("PMIX_RANK") || environment("PMI_RANK"));
    return whole_number(environment(by_slurm ? "SLURM_STEP_NUM_TASKS" : "OMPI_COMM_WORLD_SIZE").value_or(""));
}

int launch(Index ranks, const std::vector<std::string>& arguments, const std::string& run) {
    catch_interruptions();
    const int status = wait_for(start(command_for(ranks, arguments)));
    if (status == not_found) {
        throw unmet("--ranks {} needs Open MPI, and mpirun was not found; on Debian, install openmpi-bin", ranks);
    }
    if (status > 128) {
        throw unmet("a rank was ended by signal {}, and the others with it; to go on from the last checkpoint: vernier "
                    "train --resume {}",
                    status - 128, run);
    }
    return status;
}

} // namespace vernier::dist
