#include "engine/train/diagnosis.h"

#include "engine/core/rounding.h"
#include "engine/core/units.h"
#include "engine/graph/purpose.h"
#include "engine/passes/training.h"
#include "engine/runtime/transfer.h"
#include "engine/train/feeder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

std::vector<Index> numbers_of(std::span<const Row> rows) {
    std::vector<Index> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [](const Row& row) { return row.index + 1; });
    std::ranges::sort(numbers);
    return numbers;
}

/// Those of a micro-batch's rows whose part of the tensor is not finite. All of them, if it has no part for each.
std::vector<Index> rows_at_fault(LoadedPlan& executable, ValueId id, std::span<const Row> rows) {
    const Graph& graph = executable.plan().graph;
    const Value& value = graph[id];
    const Shape& shape = value.type.shape;
    const BatchShape& batch = executable.shape();
    const bool has_parts = batch.is_ragged() ? shape.is_ragged(1)
                                             : shape.rank() >= (batch.row_tokens > 0 ? 3 : 2) && shape[0] == batch.rows;
    if (!value.producer || !has_parts || rows.front().answers) {
        return value.producer ? numbers_of(rows) : std::vector<Index>{};
    }
    // Later steps have written over it.
    executable.run_steps(0, index_of(*value.producer) + 1);
    const std::vector<double> values = read_doubles(executable, id);
    const Index width = shape.elements() / (shape.is_ragged() ? shape.capacity() : batch.rows);
    std::span<const double> rest = values;
    std::vector<Row> at_fault;
    for (const Row& row : rows) {
        const Index count = shape.count() == &Counts::targets ? row.targets() : std::ssize(row.ids);
        const Index length = width * (shape.is_ragged() ? count : 1);
        if (!std::ranges::all_of(std::exchange(rest, rest.subspan(length)).first(length),
                                 [](double x) { return std::isfinite(x); })) {
            at_fault.push_back(row);
        }
    }
    return numbers_of(at_fault);
}

std::string cause_of(const Plan& plan, const Probes::Reading& first) {
    const Value& value = plan.graph[first.value];
    const TensorNumerics& found = first.numerics;
    const std::string of_its = fmt::format("of its {} values", format_count(found.elements));
    if (!value.producer) {
        return fmt::format("{} {} were not finite before the step began, as stored in {}.",
                           format_count(found.non_finite), of_its, name_of(found.dtype));
    }
    if (found.losses.overflowed > 0) {
        return fmt::format("{} {} are beyond {}, whose largest number is {:g}.", format_count(found.losses.overflowed),
                           of_its, name_of(found.dtype), format_of(found.dtype).largest);
    }
    const Node& node = plan.graph[*value.producer];
    const Arithmetic& arithmetic = node.arithmetic;
    const bool has_fp16 = arithmetic.input == DType::F16 || arithmetic.accumulation == DType::F16;
    return fmt::format("Its inputs are finite, and {} made {} {} infinite or NaN{}.", node.op->name(),
                       format_count(found.non_finite), of_its,
                       has_fp16 ? fmt::format(", multiplying in {} and summing in {}", input_name(arithmetic.input),
                                              name_of(arithmetic.accumulation))
                                : "");
}

/// Loss scaling is what people reach for when fp16 gives NaN. Under another policy, there is nothing to say of it.
std::string_view verdict_on_scaling(const Plan& plan, Phase phase) {
    const bool scales = plan.policy.loss_scaling.has_value();
    if (!scales && std::ranges::count(plan.decisions.all, DType::F16, &Decision::dtype) == 0) {
        return "";
    }
    if (phase == Phase::Forward) {
        return " Loss scaling cannot help, because it changes only the backward pass.";
    }
    return scales ? " The loss scale is on its floor, and can fall no further."
                  : " The loss is not scaled, so there is no scale to lower.";
}

} // namespace

Diagnosis diagnose(LoadedPlan& executable, std::span<const Row> rows, const Feed& feed) {
    const Plan& plan = executable.plan();
    Probes probes(executable);
    std::optional<Diagnosis> found;
    // A scaled gradient may overflow harmlessly in one micro-batch, before a later one fails on its way forward.
    for (const MicroBatch& batch : micro_batches_of(rows, executable.shape())) {
        if (found && found->event.phase == Phase::Forward) {
            break;
        }
        feed(batch);
        probes.run_steps(0, plan.first_optimizer_step());
        const std::vector<Probes::Reading> readings = probes.readings();
        const auto first = std::ranges::find_if(
            readings, [](const Probes::Reading& reading) { return reading.numerics.non_finite > 0; });
        if (first == readings.end() || (found && first->numerics.phase != Phase::Forward)) {
            continue;
        }
        const TensorNumerics& tensor = first->numerics;
        feed(batch);

        found = {{.tensor = tensor.name,
                  .phase = tensor.phase,
                  .dtype = tensor.dtype,
                  .rows = rows_at_fault(executable, first->value, batch.rows),
                  .cause = fmt::format("{}{}", cause_of(plan, *first), verdict_on_scaling(plan, tensor.phase))},
                 readings};
        executable.wait();
    }
    if (found) {
        return std::move(*found);
    }
    return {{.tensor = port::grad_norm,
             .phase = Phase::Backward,
             .rows = numbers_of(rows),
             .cause = "Every gradient is finite, but the sum of their squares is beyond fp32."},
            probes.readings()};
}

Diagnosis diagnose_evaluation(LoadedPlan& executable, std::span<const Row> rows) {
    Feeder feeder(executable);
    return diagnose(executable, rows, [&](const MicroBatch& batch) { feeder.feed(batch); });
}

} // namespace vernier
