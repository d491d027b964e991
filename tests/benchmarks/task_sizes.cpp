// Whether each op of a training step has enough even work for 32 threads, on a machine that need not have them. The
// step is planned for so many, and its tasks are run one by one and timed. Each loop's tasks are then dealt out as the
// pool would. That predicts the balance, and says nothing of shared caches or of memory's bandwidth.
//
// task_sizes MODEL [KEY=VALUE ...], with the options of `vernier profile`.

#include "engine/options/option_table.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/open_workload.h"

#include <fmt/core.h>
#include <queue>

#include <algorithm>

using namespace vernier;

namespace {

constexpr Index threads = 32;
constexpr double least_speedup = 0.75 * threads;

struct Loop {
    Index tasks;
    double seconds;
    double longest;
    double dealt_out; ///< Until the last thread is done.
};

std::vector<Loop> loops;

struct Total {
    Index loops = 0;
    Index tasks = 0;
    double seconds = 0;
    double longest = 0;
    double dealt_out = 0;

    void add(const Loop& loop) {
        *this = {loops + 1, tasks + loop.tasks, seconds + loop.seconds, std::max(longest, loop.longest),
                 dealt_out + loop.dealt_out};
    }

    void print(std::string_view name) const {
        fmt::print("{:<24}{:>7}{:>14}{:>11.0f}{:>12.0f}{:>9.1f}{:>9.1f}\n", name, loops, tasks / loops,
                   1e6 * seconds / static_cast<double>(tasks), 1e6 * longest, 1e3 * seconds, seconds / dealt_out);
    }
};

bool has_even_work(const RunOptions& options) {
    Monitor quiet;
    const Workload workload = open_workload(options, quiet);
    StepTimer timer(workload, prepare(workload, {Purpose::Train}, quiet), quiet);
    timer.warm_up();
    Executable& executable = timer.begin_micro_batch();
    const Plan& plan = executable.plan();
    std::map<std::string_view, Total> by_op;
    Total all;
    for (Index step = 0, end = 0; step < executable.steps(); step = end) {
        const bool is_optimizer = step == plan.first_optimizer_step();
        end = is_optimizer ? executable.steps() : step + 1;
        loops.clear();
        executable.run_steps(step, end);
        executable.wait();
        for (const Loop& loop : loops) {
            by_op[is_optimizer ? "the optimizer" : plan.graph.nodes()[step].op->name()].add(loop);
            all.add(loop);
        }
    }
    fmt::print("{:<24}{:>7}{:>14}{:>11}{:>12}{:>9}{:>9}\n", "op", "loops", "tasks in each", "mean us", "longest us",
               "all ms", "speedup");
    for (const auto& [name, tally] : by_op) {
        tally.print(name);
    }
    all.print("the step");
    fmt::print("The speedup is predicted for {} threads (goal: at least {}).\n", threads, least_speedup);
    return all.seconds / all.dealt_out >= least_speedup;
}

} // namespace

void run_in_turn(void* pool, Index tasks, const void* context,
                 void (*call)(const void*, Index, Index)) asm("__wrap__ZN7vernier10ThreadPool3runElPKvPFvS2_llE");

void run_in_turn(void* /*pool*/, Index tasks, const void* context, void (*call)(const void*, Index, Index)) {
    std::priority_queue<double, std::vector<double>, std::greater<>> free_at({}, std::vector<double>(threads));
    Loop loop{tasks};
    for (Index task = 0; task < tasks; ++task) {
        const Stopwatch clock;
        call(context, task, 0);
        const double seconds = clock.seconds();
        const double end = free_at.top() + seconds;
        free_at.pop();
        free_at.push(end);
        loop = {tasks, loop.seconds + seconds, std::max(loop.longest, seconds), std::max(loop.dealt_out, end)};
    }
    if (tasks > 0) {
        loops.push_back(loop);
    }
}

int main(int count, char** words) try {
    std::map<std::string, std::string> flags{{"device", "cpu"}, {"threads", std::to_string(threads)}};
    for (const std::string word : std::span(words, count).subspan(std::min(count, 2))) {
        flags[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    RunOptions options{.model = count > 1 ? words[1] : ""};
    apply_flags(options, flags);
    return has_even_work(options) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
