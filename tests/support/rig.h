#pragma once

#include "engine/options/option_table.h"
#include "engine/runtime/transfer.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"
#include "engine/train/trainer.h"
#include "tests/support/support.h"

namespace vernier::testing {

/// A fixture's model, ready to take steps.
struct Rig {
    explicit Rig(const RunOptions& options)
        : workload(open_workload(options, quiet, {.trains = true})),
          loaded(workload, prepare(workload, {Purpose::Train}, quiet), quiet),
          trainer(loaded[0], options.seed),
          rows(workload.data.rows.rows()) {}

    /// The weights after two steps on the first rows, but for frozen ones in panels, which cannot be read back.
    std::vector<double> trained(std::size_t rows_per_step) {
        trainer.step(1, std::span(rows).first(rows_per_step), 0.01);
        trainer.step(2, std::span(rows).first(rows_per_step), 0.01);
        std::vector<double> weights;
        const Graph& graph = loaded[0].plan().graph;
        for (const ValueId id : graph.sources(Role::Parameter)) {
            if (!graph[id].type.panels) {
                std::ranges::copy(read_doubles(loaded[0], id), std::back_inserter(weights));
            }
        }
        return weights;
    }

    Monitor quiet;
    Workload workload;
    LoadedModel loaded;
    Trainer trainer;
    std::vector<Row> rows;
};

inline RunOptions options_for(const std::string& name, const std::map<std::string, std::string>& flags = {}) {
    RunOptions options{.model = fixture("models/" + name), .data = fixture("models/" + name + "/rows.jsonl")};
    options.policy = "fp32"; // On a GPU too.
    apply_flags(options, flags);
    return options;
}

} // namespace vernier::testing
