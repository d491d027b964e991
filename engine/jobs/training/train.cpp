#include "engine/jobs/training/train.h"

#include "engine/jobs/training/loaded_run.h"
#include "engine/jobs/training/run_inputs.h"
#include "engine/jobs/training/sources.h"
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
        run->plan();
        monitor.planned(run->report);
        monitor.scheduled(run->schedule);
        require_finite_weights(run->job.model(), monitor);
        inputs = RunInputs::of(run->job);
    });
    LoadedRun loaded(*run, inputs, monitor, group);

    std::optional<RunLock> lock;
    together(group, [&] {
        if (group.leads()) {
            lock.emplace(options.out);
            require_vacant(options.out); // Another may have been quicker.
            take_own_sources(run->report.options);
            inputs.save(options.out);
        }
    });
    return loaded.finish(std::nullopt);
}

} // namespace vernier
