#pragma once

#include "engine/backends/cpu/machine.h"
#include "engine/backends/kernel_types.h"
#include "engine/core/monitor.h"
#include "engine/core/thread_pool.h"
#include "engine/graph/lowering_table.h"
#include "engine/ops/dropout.h"
#include "engine/runtime/target.h"

#include <algorithm>
#include <functional>

namespace vernier::cpu {

/// One of a node's inputs or outputs.
struct Bound {
    std::byte* data;
    kernels::Format format;
    kernels::Tally* tally;
    bool is_scaled;
    Index columns;
    const Index* count; ///< What its ragged axis holds in this run, or else 1.
    Index elements_each;

    [[nodiscard]] Index elements() const { return *count * elements_each; }
    [[nodiscard]] Index rows() const { return elements() / columns; }
    /// Of an fp8 tensor.
    [[nodiscard]] float& scale() const { return *reinterpret_cast<float*>(data + scale_offset(elements())); }
    [[nodiscard]] kernels::Output pointer() const { return {data, format, is_scaled ? scale() : 1, tally}; }
};

/// A node's memory, and the kernels and threads to work on it.
struct Call {
    const kernels::KernelSet* kernels;
    ThreadPool* pool;
    std::vector<Bound> inputs;
    std::vector<Bound> outputs;
    float* workspace;
    const Monitor* monitor = nullptr;

    [[nodiscard]] kernels::Input in(Index i) const { return inputs[i].pointer(); }
    [[nodiscard]] kernels::Output out(Index i) const { return outputs[i].pointer(); }
    [[nodiscard]] Index rows(Index input) const { return inputs[input].rows(); }
    [[nodiscard]] float scalar(Index i) const { return *in(i).floats(); }
    [[nodiscard]] const std::int32_t* integers(Index i) const {
        return reinterpret_cast<const std::int32_t*>(inputs[i].data);
    }
    [[nodiscard]] const std::int32_t* last_integers() const { return integers(std::ssize(inputs) - 1); }

    /// Does nothing if the plan has put both in the same memory.
    void copy(kernels::Input from, kernels::Output to, Index count) const {
        if (from.data != to.data) {
            for_ranges(count, task_floats, [&](Index first, Index n) { kernels->copy(from + first, to + first, n); });
        }
    }

    /// Calls `body(task, thread)` for each task.
    template <class Body>
    void for_each(Index tasks, const Body& body) const {
        if (monitor != nullptr && monitor->cancel_requested()) {
            throw stopped();
        }
        pool->for_each(tasks, [&](Index task, Index thread) {
            const kernels::FlushSubnormals flush;
            body(task, thread);
        });
    }

    /// One loop over the tasks of several jobs. Calls `body(job, task, thread)` for each task below `tasks_of(job)`.
    template <class Tasks, class Body>
    void for_each_of(Index jobs, const Tasks& tasks_of, const Body& body) const {
        Index all = 0;
        for (Index job = 0; job < jobs; ++job) {
            all += tasks_of(job);
        }
        for_each(all, [&](Index task, Index thread) {
            Index job = 0;
            for (; task >= tasks_of(job); ++job) {
                task -= tasks_of(job);
            }
            body(job, task, thread);
        });
    }

    /// Calls `body(first, count)` for consecutive ranges of `grain` items.
    template <class Body>
    void for_ranges(Index items, Index grain, const Body& body) const {
        for_each(ceil_div(items, grain),
                 [&](Index task, Index) { body(task * grain, std::min(grain, items - task * grain)); });
    }

    /// Calls `body(row)` for each row of `columns` values.
    template <class Body>
    void for_rows(Index rows, Index columns, const Body& body) const {
        for_ranges(rows, ceil_div(task_floats, columns), [&](Index first, Index count) {
            for (Index row = first; row < first + count; ++row) {
                body(row);
            }
        });
    }

    /// Enough streaming work to outweigh handing it to another thread.
    static constexpr Index task_floats = 8192;
};

/// Stands in for a Call while a node is planned: its pointers are null, and have the node's formats.
struct Unbound {
    const Signature* types;

    [[nodiscard]] Index rows(Index input) const { return types->inputs[input].shape.rows(); }

    [[nodiscard]] kernels::Input in(Index i) const { return {nullptr, kernel_format(types->inputs[i].dtype), 1}; }
    [[nodiscard]] kernels::Output out(Index i) const {
        return {nullptr, kernel_format(types->outputs[i].dtype), 1, nullptr};
    }
};

/// A node's work as tasks, which may join other nodes' in one loop.
struct Sweepable {
    Index tasks = 0;
    std::function<void(const Call&, Index task)> run;
    std::function<void(const Call&)> finish; ///< If set, follows them all.
};

/// How one node runs. Planning and running both come from here, so the workspace that is planned is the one in use.
struct BuiltKernel {
    std::string reason;
    Index workspace_floats = 0;
    std::function<void(const Call&)> run;
    double cost = 1; ///< Predicted, and only good beside that of the same node with other settings.
    bool is_native = false;
    Sweepable sweepable; ///< If it has any tasks, they do what `run` does.
};

using LoweringTable = BasicLoweringTable<BuiltKernel, const Signature&, const Machine&>;

const LoweringTable& lowering_table();
/// The lowering table must have the op.
BuiltKernel build_kernel(const Op& op, const Signature& types, const Machine& machine);

// One for each file of kernel builders.
void add_attention_builders(LoweringTable& table);
void add_cache_builders(LoweringTable& table);
void add_convolution_builders(LoweringTable& table);
void add_einsum_builders(LoweringTable& table);
void add_elementwise_builders(LoweringTable& table);
void add_format_builders(LoweringTable& table);
void add_expert_builders(LoweringTable& table);
void add_layout_builders(LoweringTable& table);
void add_loss_builders(LoweringTable& table);
void add_map_builders(LoweringTable& table);
void add_matmul_builders(LoweringTable& table);
void add_optimizer_builders(LoweringTable& table);
void add_recurrence_builders(LoweringTable& table);
void add_row_builders(LoweringTable& table);
void add_sparse_builders(LoweringTable& table);

/// The panels that the node's GEMM would pack this input into, if it can also take it so. None if it cannot.
PanelLayout packed_form(const Op& op, const Signature& types, Index input, const Machine& machine);

/// A token's place in a padded batch, which decides its masks.
Index place_of(const ops::DropoutSite& site, const Call& call, Index token);
kernels::DropoutMask dropout_mask(const ops::DropoutSite& site, const std::int32_t* key);
/// What a product rounds an operand of this dtype to. F32 if there is nothing left to round.
kernels::Format input_rounding(const Arithmetic& arithmetic, DType dtype);
/// Zero has the same bits in every format.
void clear(kernels::Output to, Index count);

/// Keeps the next part of a workspace on a cache line of its own.
constexpr Index whole_lines(Index floats) {
    return round_up(floats, 16);
}

/// As a stride, it keeps rows from competing for cache sets.
constexpr Index odd_lines(Index floats) {
    return whole_lines(floats) | 16;
}

} // namespace vernier::cpu
