#include "engine/jobs/training/train.h"

#include "engine/jobs/training/loaded_run.h"
#include "engine/jobs/training/run_inputs.h"
#include "engine/jobs/training/together.h"

namespace vernier {

TrainResult train(const JobOptions& options, TrainMonitor& monitor) {
    return train_on(alone(), options, monitor);
}

TrainResult train_on(Communicator& group, const JobOptions& options, TrainMonitor& monitor) {
    std::unique_ptr<PreparedRun> run;
    RunInputs inputs;
    together(group, [&] {
        require_ranks(group, options.ranks);
        require_data(options);
        if (group.leads()) {
            require_vacant(options.out);
        }
        run = std::make_unique<PreparedRun>(options, monitor, group.seat());
        if (options.lora && options.lr == JobOptions{}.lr) {
            monitor.warn(
                fmt::format("--lr {} suits training every weight; adapters usually need 2e-4 to 1e-3", options.lr));
        }
        run->plan();
        monitor.planned(run->report);
        inputs = {run->job.all_data().digest, model_digest(run->job), run->job.all_data().companions};
    });
    LoadedRun loaded(*run, monitor, group);

    std::optional<RunLock> lock;
    together(group, [&] {
        if (group.leads()) {
            lock.emplace(options.out);
            require_vacant(options.out); // Another may have been quicker.
            inputs.save(options.out);
        }
    });
    return loaded.finish(std::nullopt);
}

} // namespace vernier
