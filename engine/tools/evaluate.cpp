#include "engine/tools/evaluate.h"

#include "engine/data/examples.h"
#include "engine/options/option_subsets.h"
#include "engine/runtime/transfer.h"
#include "engine/train/diagnosis.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vernier {
Evaluation evaluate(const RunOptions& options, Monitor& monitor) {
    require_data(options);
    const Workload workload = open_workload(with_runs_chat(with_runs_blocks(options, monitor)), monitor);
    LoadedModel loaded(workload, prepare(workload, {Purpose::Evaluate}, monitor), monitor);
    RowList rows = workload.data.list(workload.data.rows, all_records(workload.data.rows));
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
