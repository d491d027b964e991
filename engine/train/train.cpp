#include "engine/train/train.h"

#include "engine/train/loaded_run.h"
#include "engine/train/rate_race.h"
#include "engine/train/run_inputs.h"
#include "engine/train/sources.h"
#include "engine/train/together.h"

namespace vernier {

TrainResult train(const RunOptions& options, TrainMonitor& monitor) {
    return train_on(alone(), options, monitor);
}

TrainResult train_on(Communicator& group, const RunOptions& options, TrainMonitor& monitor) {
    std::unique_ptr<PreparedRun> run;
    RunInputs inputs;
    together(group, [&] {
        require_ranks(group, options.ranks);
        require_data(options);
        if (options.time && !options.searches_lr) {
            throw bad_input("--time applies only with --lr auto");
        }
        if (options.searches_lr && options.ranks > 1) {
            throw bad_input("--lr auto searches on one rank; run `vernier tune lr` first, and give its rate");
        }
        if (group.leads()) {
            require_vacant(options.out);
        }
        run = std::make_unique<PreparedRun>(options, monitor, group.placement());
        run->plan(monitor);
        monitor.planned(run->planned.report);
        if (options.searches_lr) {
            run->set_rate(search_rate(*run, options.time, monitor).lr);
        }
        monitor.scheduled(run->schedule);
        for (const Model* model : run->workload.models()) {
            require_finite_weights(*model, monitor);
        }
        inputs = RunInputs::of(run->workload);
    });
    LoadedRun loaded(*run, inputs, monitor, group);

    std::optional<RunLock> lock;
    together(group, [&] {
        if (group.leads()) {
            lock.emplace(options.out);
            require_vacant(options.out); // Another may have been quicker.
            take_own_sources(run->planned.report.options);
            inputs.save(options.out);
        }
    });
    return loaded.finish(std::nullopt);
}

} // namespace vernier
