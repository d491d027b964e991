#include "engine/jobs/evaluate.h"

#include "engine/jobs/loaded_model.h"

namespace vernier {

std::optional<Evaluation> evaluate_rows(Executable& executable, std::span<const Row> rows, Monitor& monitor) {
    const Stopwatch stopwatch;
    Feeder feeder(executable);
    const ValueId loss_port = executable.find(port::loss);
    Progress progress{"evaluate", Progress::Unit::Rows, 0, std::ssize(rows)};
    double total = 0;
    while (!rows.empty()) {
        if (monitor.stop_requested()) {
            return std::nullopt;
        }
        const std::span<const Row> batch = rows.first(rows.size() - feeder.feed(rows).size());
        float loss = 0;
        executable.run();
        executable.read(loss_port, bytes_of(loss));
        executable.wait();
        total += loss;
        rows = rows.subspan(batch.size());

        progress.done += std::ssize(batch);
        progress.tokens += count_targets(batch);
        progress.seconds = stopwatch.seconds();
        monitor.progress(progress);
    }
    return Evaluation{total / static_cast<double>(progress.tokens), progress.tokens, progress.seconds};
}

Evaluation evaluate(const JobOptions& options, Monitor& monitor) {
    require_data(options);
    Job job(options, monitor);
    LoadedModel loaded(job, job.prepare({Purpose::Evaluate}), monitor);
    const std::optional<Evaluation> result = evaluate_rows(loaded[0], job.data().rows(), monitor);
    if (!result) {
        throw stopped();
    }
    return *result;
}

} // namespace vernier
