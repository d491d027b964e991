#pragma once

#include "engine/core/thread_pool.h"
#include "engine/ops/activation.h"
#include "engine/ops/dropout.h"
#include "engine/runtime/target.h"
#include "kernels/cpu/dispatch.h"

#include <algorithm>
#include <functional>
#include <map>
#include <typeindex>

namespace vernier::cpu {

/// What a plan for the CPU depends on.
struct Machine {
    const kernels::InstructionSet* isa;
    Index threads;
    bool cblas; ///< Whether CBLAS multiplies matrices, in place of the packed GEMM.
};

/// A node's memory, and the kernels and threads to work on it.
struct Call {
    const kernels::KernelSet* kernels;
    ThreadPool* pool;
    std::vector<std::byte*> inputs;
    std::vector<std::byte*> outputs;
    float* workspace;

    [[nodiscard]] const float* in(Index i) const { return reinterpret_cast<const float*>(inputs[i]); }
    [[nodiscard]] const std::int32_t* integers(Index i) const {
        return reinterpret_cast<const std::int32_t*>(inputs[i]);
    }
    [[nodiscard]] float* out(Index i) const { return reinterpret_cast<float*>(outputs[i]); }

    /// For a kernel that works in place: the output, holding the input. Usually the plan has made them one already.
    [[nodiscard]] float* in_place(Index output, Index input, Index count) const {
        if (out(output) != in(input)) {
            std::copy_n(in(input), count, out(output));
        }
        return out(output);
    }

    /// Calls `body(task, thread)` for each task.
    template <class Body>
    void for_each(Index tasks, const Body& body) const {
        pool->for_each(tasks, [&](Index task, Index thread) {
            const kernels::FlushSubnormals flush;
            body(task, thread);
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
    static constexpr Index task_floats = 32768;
};

/// How one node runs. Planning and running both come from here, so the workspace that is planned is the one in use.
struct Recipe {
    std::string reason;
    Index workspace_floats = 0;
    std::function<void(const Call&)> run;
};

/// The recipe of each op that has one.
class Cookbook {
public:
    using Entry = std::function<Recipe(const Op&, const Signature&, const Machine&)>;

    template <class ConcreteOp>
    void add(Recipe (*recipe)(const ConcreteOp&, const Signature&, const Machine&)) {
        entries_[typeid(ConcreteOp)] = [recipe](const Op& op, const Signature& types, const Machine& machine) {
            return recipe(static_cast<const ConcreteOp&>(op), types, machine);
        };
    }

    [[nodiscard]] const Entry* find(const Op& op) const {
        const auto entry = entries_.find(typeid(op));
        return entry == entries_.end() ? nullptr : &entry->second;
    }

private:
    std::map<std::type_index, Entry> entries_;
};

// One for each file of recipes.
void add_attention_recipes(Cookbook& book);
void add_elementwise_recipes(Cookbook& book);
void add_layout_recipes(Cookbook& book);
void add_loss_recipes(Cookbook& book);
void add_matmul_recipes(Cookbook& book);
void add_optimizer_recipes(Cookbook& book);
void add_row_recipes(Cookbook& book);

kernels::Activation kernel_activation(ops::Activation kind);
kernels::DropoutMask dropout_mask(const ops::DropoutSite& site, const std::int32_t* key);

/// Keeps the next part of a workspace on a cache line of its own.
constexpr Index whole_lines(Index floats) {
    return round_up(floats, 16);
}

} // namespace vernier::cpu
