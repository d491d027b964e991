#include "engine/train/evaluation.h"

#include "engine/data/examples.h"
#include "engine/runtime/transfer.h"
#include "engine/train/feeder.h"

namespace vernier {
namespace {

/// What adds up over batches and ranks.
struct Totals {
    double loss = 0;
    double terms = 0; ///< Of the loss.
    double targets = 0;
    double tokens = 0;
    double scored = 0; ///< Examples.
    double right = 0;
    double stopped = 0; ///< Ranks.

    void sum_over(Communicator& group) {
        std::array all{loss, terms, targets, tokens, scored, right, stopped};
        group.sum(all);
        *this = {all[0], all[1], all[2], all[3], all[4], all[5], all[6]};
    }
};

void score(Executable& executable, ValueId logits, std::span<const Row> batch, Totals& totals) {
    const Shape& shape = executable.plan().graph[logits].type.shape;
    const std::vector<double> values = read_doubles(executable, logits);
    std::span<const double> rest = values;
    std::vector<std::int32_t> labels(shape.rows() / shape[0]);
    for (const Row& row : batch) {
        row.examples->labels().read(row.index * std::ssize(labels), labels);
        bool is_right = true;
        for (const std::int32_t label : labels) {
            const std::span scores = std::exchange(rest, rest.subspan(shape.columns())).first(shape.columns());
            is_right = is_right && (label < 0 || std::ranges::max_element(scores) - scores.begin() == label);
        }
        totals.scored += row.targets() > 0 ? 1 : 0;
        totals.right += row.targets() > 0 && is_right ? 1 : 0;
    }
}

/// The lowest that any rank has.
Index lowest(Index own, Communicator& group) {
    for (const std::string& each : group.gather(std::to_string(own))) {
        own = std::min<Index>(own, std::stoll(each));
    }
    return own;
}

} // namespace

std::optional<Evaluation> evaluate_rows(LoadedPlan& executable, RowList& rows, Monitor& monitor,
                                        std::optional<Index> most_batches, Communicator& group) {
    const Stopwatch stopwatch;
    const Graph& graph = executable.plan().graph;
    Feeder feeder(executable);
    const Index batch_rows = executable.shape().rows;
    const ValueId loss_port = executable.find(port::loss);
    const std::optional<ValueId> logits = graph.find(port::logits);
    const Index batches = std::min(ceil_div(rows.size(), batch_rows), most_batches.value_or(rows.size()));
    const Shard own = shard_of(batches, group.rank(), group.ranks());
    const Index first = own.first * batch_rows;
    Progress progress{.stage = "evaluate",
                      .unit = Progress::Unit::Rows,
                      .total = std::min(own.count * batch_rows, rows.size() - first),
                      .counted = executable.objective().counted()};
    Totals totals;
    MetricSums sums(executable.objective().metrics());
    Index first_non_finite = rows.size();
    while (progress.done < progress.total && !monitor.stop_requested()) {
        const Index at = first + progress.done;
        const std::span<const Row> batch = rows.take(at, batch_rows);
        feeder.rehearse(batch, alone());
        for (MicroBatch part = feeder.at(batch, 0); !part.rows.empty(); part = feeder.at(batch, part.end())) {
            feeder.feed(part);
            float loss = 0;
            executable.run();
            feeder.prefetch(part.end() < std::ssize(batch)
                                ? feeder.at(batch, part.end())
                                : feeder.at(rows.peek(at + std::ssize(batch), batch_rows), 0));
            executable.read(loss_port, bytes_of(loss));
            feeder.read_measured();
            executable.wait();
            feeder.measure(part, sums);
            totals.loss += loss;
            first_non_finite = std::isfinite(loss) ? first_non_finite : std::min(first_non_finite, at);
        }
        if (logits) {
            score(executable, *logits, batch, totals);
        }

        progress.done += std::ssize(batch);
        totals.terms += static_cast<double>(executable.objective().count(batch));
        totals.targets += static_cast<double>(count_targets(batch));
        progress.tokens += count_processed(batch);
        progress.seconds = stopwatch.seconds();
        monitor.progress(progress);
    }
    totals.tokens = static_cast<double>(progress.tokens);
    totals.stopped = progress.done < progress.total ? 1 : 0;
    totals.sum_over(group);
    group.sum(sums.numbers());
    if (totals.stopped > 0) {
        return std::nullopt;
    }
    return Evaluation{.loss = totals.loss / totals.terms,
                      .tokens = static_cast<Index>(totals.targets),
                      .all_tokens = static_cast<Index>(totals.tokens),
                      .seconds = progress.seconds,
                      .emulated = executable.plan().is_emulated(),
                      .non_finite_rows = rows.take(lowest(first_non_finite, group), batch_rows),
                      .accuracy = totals.scored > 0 ? std::optional(totals.right / totals.scored) : std::nullopt,
                      .scored = static_cast<Index>(totals.scored),
                      .counted = progress.counted,
                      .metrics = sums.means()};
}

} // namespace vernier
