#include "engine/backends/cpu/recipe.h"
#include "engine/ops/attention.h"

#include <fmt/core.h>

namespace vernier::cpu {
namespace {

using namespace ops::attention_input;

/// Finds each task's head among a node's operands. A task is sequence * heads + head.
class Heads {
public:
    Heads(const ops::AttentionOptions& options, const Signature& types, const Machine& machine, bool backward)
        : options_(options),
          size_(types.inputs, options),
          positions_(ops::positions_input(types.inputs, options)),
          rounding_(kernel_format(types.arithmetic.input)),
          strip_(machine.strip),
          scratch_floats_(whole_lines(
              machine.isa->kernels->attention_scratch_floats(size_.tokens, size_.head_dim, strip_, backward))) {}

    [[nodiscard]] const ops::AttentionSize& size() const { return size_; }
    [[nodiscard]] Index count() const { return size_.batch * size_.heads; }
    [[nodiscard]] Index scratch_floats() const { return scratch_floats_; }
    [[nodiscard]] std::string describe() const {
        return fmt::format("a head a task, in strips of {} queries", std::min(strip_, size_.tokens));
    }

    /// Where the task's first token is in a tensor shaped like q.
    [[nodiscard]] Index q_offset(Index task) const {
        return (task / size_.heads * size_.tokens * size_.heads + task % size_.heads) * size_.head_dim;
    }

    [[nodiscard]] kernels::AttentionHead head(const Call& call, Index task) const {
        const Index kv_offset =
            (task / size_.heads * size_.tokens * size_.kv_heads + size_.kv_head(task % size_.heads)) * size_.head_dim;
        const bool drops = options_.dropout.rate > 0;
        return {.tokens = size_.tokens,
                .head_dim = size_.head_dim,
                .window = size_.window,
                .scale = static_cast<float>(options_.scale),
                .softcap = static_cast<float>(options_.softcap),
                .q = call.in(Q) + q_offset(task),
                .q_stride = size_.heads * size_.head_dim,
                .k = call.in(K) + kv_offset,
                .v = call.in(V) + kv_offset,
                .kv_stride = size_.kv_heads * size_.head_dim,
                .dropout = drops ? dropout_mask(options_.dropout, call.last_integers()) : kernels::DropoutMask{},
                .first_dropout_row = task * size_.tokens,
                .rounding = rounding_,
                .positions = positions_ ? call.integers(*positions_) + task / size_.heads * size_.tokens : nullptr,
                .strip = strip_};
    }

private:
    ops::AttentionOptions options_;
    ops::AttentionSize size_;
    std::optional<Index> positions_;
    kernels::Format rounding_;
    Index strip_;
    Index scratch_floats_;
};

Recipe attention(const ops::Attention& op, const Signature& types, const Machine& machine) {
    const Heads heads(op.options, types, machine, false);
    return {heads.describe(), machine.threads * heads.scratch_floats(), [heads](const Call& call) {
                call.for_each(heads.count(), [&](Index task, Index thread) {
                    call.kernels->attention(heads.head(call, task), call.out(0) + heads.q_offset(task),
                                            call.out(1).floats() + task * heads.size().tokens,
                                            call.workspace + thread * heads.scratch_floats());
                });
            }};
}

/// Adds up, in order, what the query heads of each group contribute to their key or value head.
void sum_groups(const Call& call, const ops::AttentionSize& size, float* by_query_head, kernels::Output sums) {
    const Index group = size.heads / size.kv_heads;
    const Index d = size.head_dim;
    call.for_rows(size.batch * size.tokens * size.kv_heads, group * d, [&](Index row) {
        float* sum = by_query_head + row * group * d;
        for (Index member = 1; member < group; ++member) {
            call.kernels->add(sum, sum + member * d, sum, d);
        }
        call.kernels->copy(sum, sums + row * d, d);
    });
}

Recipe attention_backward(const ops::AttentionBackward& op, const Signature& types, const Machine& machine) {
    const Heads heads(op.options, types, machine, true);
    // Grouped heads would race on dk and dv, so each gets its own in the workspace.
    const bool grouped = heads.size().kv_heads < heads.size().heads;
    const Index staging = grouped ? whole_lines(types.inputs[Q].shape.elements()) : 0;
    return {heads.describe(), 2 * staging + machine.threads * heads.scratch_floats(), [=](const Call& call) {
                const ops::AttentionSize& size = heads.size();
                const kernels::Output dk = grouped ? call.workspace : call.out(1);
                const kernels::Output dv = grouped ? call.workspace + staging : call.out(2);
                call.for_each(heads.count(), [&](Index task, Index thread) {
                    const Index at = heads.q_offset(task);
                    const kernels::AttentionGradients gradients{.out = call.in(Out) + at,
                                                                .log_sum_exp =
                                                                    call.in(LogSumExp).floats() + task * size.tokens,
                                                                .d_out = call.in(DOut) + at,
                                                                .dq = call.out(0) + at,
                                                                .dk = dk + at,
                                                                .dv = dv + at,
                                                                .dkv_stride = size.heads * size.head_dim};
                    call.kernels->attention_backward(heads.head(call, task), gradients,
                                                     call.workspace + 2 * staging + thread * heads.scratch_floats());
                });
                if (grouped) {
                    sum_groups(call, size, dk.floats(), call.out(1));
                    sum_groups(call, size, dv.floats(), call.out(2));
                }
            }};
}

} // namespace

void add_attention_recipes(Cookbook& book) {
    book.add(attention);
    book.add(attention_backward);
}

} // namespace vernier::cpu
