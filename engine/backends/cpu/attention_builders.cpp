#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/attention.h"

#include <fmt/core.h>

namespace vernier::cpu {
namespace {

using namespace ops::attention_input;

/// Cuts a node into tasks, one for each query head of each record. The workspace begins with the records' first tokens.
class Heads {
public:
    struct Task {
        kernels::AttentionHead head;
        Index q_offset;    ///< Of its first token, in a tensor shaped like q.
        Index sums_offset; ///< Among the log-sum-exps.
        float* scratch;
    };

    Heads(const ops::AttentionOptions& options, const Signature& types, const Machine& machine, bool backward)
        : options_(options),
          size_(types.inputs, options),
          positions_(ops::positions_input(types.inputs, options)),
          rounding_(kernel_format(types.arithmetic.input)),
          strip_(machine.strip),
          threads_(machine.threads),
          list_floats_(whole_lines(size_.batch * (positions_ ? size_.tokens : 1) + 1)),
          scratch_floats_(whole_lines(machine.isa->kernels->attention_scratch_floats(
              options.longest > 0 ? std::min(options.longest, size_.tokens) : size_.tokens, size_.head_dim, strip_,
              backward))) {}

    [[nodiscard]] const ops::AttentionSize& size() const { return size_; }
    [[nodiscard]] Index workspace_floats() const { return list_floats_ + threads_ * scratch_floats_; }
    [[nodiscard]] std::string describe() const {
        return fmt::format("a head of a record a task, in strips of {} queries", std::min(strip_, size_.tokens));
    }

    template <class Body>
    void for_each(const Call& call, const Body& body) const {
        const Index tokens = call.rows(Q) / size_.heads;
        const Index row_tokens = tokens / size_.batch;
        auto* starts = reinterpret_cast<std::int32_t*>(call.workspace);
        Index records = 0;
        for (Index token = 0; token < tokens; ++token) {
            if (token % row_tokens == 0 || (positions_ && call.integers(*positions_)[token] == 0)) {
                starts[records++] = static_cast<std::int32_t>(token);
            }
        }
        starts[records] = static_cast<std::int32_t>(tokens);
        call.for_each(records * size_.heads, [&](Index task, Index thread) {
            const auto [record, head] = std::div(task, size_.heads);
            const Index first = starts[record];
            body(Task{head_of(call, first, starts[record + 1] - first, head, row_tokens), q_offset(first, head),
                      (first / row_tokens * size_.heads + head) * row_tokens + first % row_tokens,
                      call.workspace + list_floats_ + thread * scratch_floats_});
        });
    }

private:
    [[nodiscard]] Index q_offset(Index token, Index head) const {
        return (token * size_.heads + head) * size_.head_dim;
    }

    [[nodiscard]] kernels::AttentionHead head_of(const Call& call, Index first, Index tokens, Index head,
                                                 Index row_tokens) const {
        const Index kv_offset = (first * size_.kv_heads + size_.kv_head(head)) * size_.head_dim;
        kernels::AttentionHead task{.tokens = tokens,
                                    .head_dim = size_.head_dim,
                                    .window = size_.window,
                                    .scale = static_cast<float>(options_.scale),
                                    .softcap = static_cast<float>(options_.softcap),
                                    .q = call.in(Q) + q_offset(first, head),
                                    .q_stride = size_.heads * size_.head_dim,
                                    .k = call.in(K) + kv_offset,
                                    .v = call.in(V) + kv_offset,
                                    .kv_stride = size_.kv_heads * size_.head_dim,
                                    .rounding = rounding_,
                                    .strip = strip_};
        if (const ops::DropoutSite& site = options_.dropout; site.rate > 0) {
            task.dropout = dropout_mask(site, call.last_integers());
            std::tie(task.first_dropout_row, task.first_dropout_column) = ops::mask_place(
                place_of(site, call, first), site.row_tokens > 0 ? site.row_tokens : row_tokens, head, size_.heads);
        }
        return task;
    }

    ops::AttentionOptions options_;
    ops::AttentionSize size_;
    std::optional<Index> positions_;
    kernels::Format rounding_;
    Index strip_, threads_, list_floats_, scratch_floats_;
};

BuiltKernel attention(const ops::Attention& op, const Signature& types, const Machine& machine) {
    const Heads heads(op.options, types, machine, false);
    return {heads.describe(), heads.workspace_floats(), [heads](const Call& call) {
                heads.for_each(call, [&](const Heads::Task& task) {
                    call.kernels->attention(task.head, call.out(0) + task.q_offset,
                                            call.out(1).floats() + task.sums_offset, task.scratch);
                });
            }};
}

/// Adds up, in order, what the query heads of each group contribute to their key or value head.
void sum_groups(const Call& call, const ops::AttentionSize& size, float* by_query_head, kernels::Output sums) {
    const Index group = size.heads / size.kv_heads;
    const Index d = size.head_dim;
    call.for_rows(call.rows(K), group * d, [&](Index row) {
        float* sum = by_query_head + row * group * d;
        for (Index member = 1; member < group; ++member) {
            call.kernels->add(sum, sum + member * d, sum, d);
        }
        call.kernels->copy(sum, sums + row * d, d);
    });
}

BuiltKernel attention_backward(const ops::AttentionBackward& op, const Signature& types, const Machine& machine) {
    const Heads heads(op.options, types, machine, true);
    // Grouped heads would race on dk and dv, so each gets its own in the workspace.
    const bool grouped = heads.size().kv_heads < heads.size().heads;
    const Index staging = grouped ? whole_lines(types.inputs[Q].shape.elements()) : 0;
    const auto run = [=](const Call& call) {
        float* staged = call.workspace + heads.workspace_floats();
        const kernels::Output dk = grouped ? staged : call.out(1);
        const kernels::Output dv = grouped ? staged + staging : call.out(2);
        heads.for_each(call, [&](const Heads::Task& task) {
            const Index at = task.q_offset;
            const kernels::AttentionGradients gradients{.out = call.in(Out) + at,
                                                        .log_sum_exp = call.in(LogSumExp).floats() + task.sums_offset,
                                                        .d_out = call.in(DOut) + at,
                                                        .dq = call.out(0) + at,
                                                        .dk = dk + at,
                                                        .dv = dv + at,
                                                        .dkv_stride = task.head.q_stride};
            call.kernels->attention_backward(task.head, gradients, task.scratch);
        });
        if (grouped) {
            sum_groups(call, heads.size(), dk.floats(), call.out(1));
            sum_groups(call, heads.size(), dv.floats(), call.out(2));
        }
    };
    return {heads.describe(), heads.workspace_floats() + 2 * staging, run};
}

} // namespace

void add_attention_builders(LoweringTable& table) {
    table.add(attention);
    table.add(attention_backward);
}

} // namespace vernier::cpu
