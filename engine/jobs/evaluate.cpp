#include "engine/jobs/evaluate.h"

#include "engine/jobs/diagnosis.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/option_subsets.h"

#include <cmath>
#include <utility>

namespace vernier {

std::optional<Evaluation> evaluate_rows(Executable& executable, RowList& rows, Monitor& monitor,
                                        std::optional<Index> most_batches) {
    const Stopwatch stopwatch;
    Feeder feeder(executable);
    const ValueId loss_port = executable.find(port::loss);
    const Index count = std::min(rows.size(), most_batches.value_or(rows.size()) * feeder.batch());
    Progress progress{"evaluate", Progress::Unit::Rows, 0, count};
    double total = 0;
    std::optional<Index> first_non_finite;
    while (progress.done < count) {
        if (monitor.stop_requested()) {
            return std::nullopt;
        }
        const std::span<const Row> batch = rows.take(progress.done, feeder.batch());
        feeder.feed(batch);
        float loss = 0;
        executable.run();
        feeder.prefetch(rows.peek(progress.done + std::ssize(batch), feeder.batch()));
        executable.read(loss_port, bytes_of(loss));
        executable.wait();
        total += loss;
        if (!std::isfinite(loss) && !first_non_finite) {
            first_non_finite = progress.done;
        }

        progress.done += std::ssize(batch);
        progress.tokens += count_targets(batch);
        progress.seconds = stopwatch.seconds();
        monitor.progress(progress);
    }
    return Evaluation{total / static_cast<double>(progress.tokens), progress.tokens, progress.seconds,
                      executable.plan().is_emulated(),
                      rows.take(first_non_finite.value_or(rows.size()), feeder.batch())};
}

Evaluation evaluate(const JobOptions& options, Monitor& monitor) {
    require_data(options);
    Job job(with_runs_system(options), monitor);
    LoadedModel loaded(job, job.prepare({Purpose::Evaluate}), monitor);
    RowList rows = job.all_data().list(job.data(), all_records(job.data()));
    std::optional<Evaluation> result = evaluate_rows(loaded[0], rows, monitor);
    if (!result) {
        throw stopped();
    }
    if (!result->non_finite_rows.empty()) {
        result->diagnosis = describe(diagnose_evaluation(loaded[0], std::exchange(result->non_finite_rows, {})).event);
    }
    return *result;
}

} // namespace vernier
