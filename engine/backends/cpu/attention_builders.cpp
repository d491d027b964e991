#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/attention.h"

#include <fmt/core.h>

#include <numeric>

namespace vernier::cpu {
namespace {

using namespace ops::attention_input;

/// Cuts a node into tasks: each query head of each record, or where that would leave threads idle, parts of those. The
/// workspace begins with the list of a head's parts.
class Heads {
public:
    /// Which gradients a task of the backward pass makes. Apart, the two take seven products in place of five.
    enum class Side : std::uint8_t { Both, Queries, Keys };

    struct Task {
        kernels::AttentionHead head;
        kernels::TokenRange range;
        Side side;
        Index q_offset;    ///< Of its first token, in a tensor shaped like q.
        Index out_offset;  ///< The same in one shaped like the output.
        Index sums_offset; ///< Among the log-sum-exps.
        float* scratch;
    };

    Heads(const ops::AttentionOptions& options, const Signature& types, const Machine& machine, bool backward)
        : options_(options),
          size_(types.inputs, options),
          positions_(ops::positions_input(types.inputs, options)),
          backward_(backward),
          threads_(machine.threads),
          part_multiple_(std::lcm(machine.strip, kernels::TokenRange::key_multiple)),
          longest_{.tokens = options.longest > 0 ? std::min(options.longest, size_.tokens) : size_.tokens,
                   .head_dim = size_.head_dim,
                   .window = size_.window,
                   .scale = static_cast<float>(options.scale),
                   .softcap = static_cast<float>(options.softcap),
                   .q_stride = options.parts() * size_.heads * size_.head_dim,
                   .kv_stride = options.parts() * size_.kv_heads * size_.head_dim,
                   .out_stride = size_.heads * size_.head_dim,
                   .rounding = kernel_format(types.arithmetic.input),
                   .unit = machine.blocking.unit,
                   .strip = machine.strip},
          list_floats_(
              whole_lines(size_.batch * (positions_ ? size_.tokens : 2 * ceil_div(size_.tokens, part_multiple_)) *
                          Index{sizeof(Part) / sizeof(float)})),
          scratch_floats_(whole_lines(machine.isa->kernels->attention_scratch_floats(longest_, backward))) {}

    [[nodiscard]] const ops::AttentionSize& size() const { return size_; }
    [[nodiscard]] Index workspace_floats() const { return list_floats_ + threads_ * scratch_floats_; }
    /// Where k or v starts, in the tensor that holds it.
    [[nodiscard]] Index offset_of(Index operand) const {
        return options_.packed_heads > 0 ? operand * longest_.out_stride : 0;
    }
    [[nodiscard]] bool is_native() const { return longest_.unit != kernels::Unit::Fma; }
    [[nodiscard]] std::string describe() const {
        return fmt::format("a head of a record a task, or a block of a long one, in strips of {} queries{}",
                           std::min(longest_.strip, size_.tokens),
                           is_native() ? fmt::format(", on {}", name_of(longest_.unit)) : "");
    }

    template <class Body>
    void for_each(const Call& call, const Body& body) const {
        const Index row_tokens = call.inputs[Q].elements() / longest_.q_stride / size_.batch;
        const std::span<Part> parts = list_parts(call, row_tokens);
        call.for_each(std::ssize(parts) * size_.heads, [&](Index task, Index thread) {
            const auto [index, head] = std::div(task, size_.heads);
            const auto [first, tokens, from, to, side] = parts[index];
            body(Task{head_of(call, first, tokens, head, row_tokens),
                      {from, to},
                      side,
                      q_offset(first, head),
                      (first * size_.heads + head) * size_.head_dim,
                      (first / row_tokens * size_.heads + head) * row_tokens + first % row_tokens,
                      call.workspace + list_floats_ + thread * scratch_floats_});
        });
    }

private:
    struct Part {
        std::int32_t record_first, record_tokens, first, end;
        Side side;
    };

    template <class Body>
    void for_each_record(const Call& call, Index row_tokens, const Body& body) const {
        const Index tokens = size_.batch * row_tokens;
        for (Index first = 0, end = 1; first < tokens; ++end) {
            if (end % row_tokens == 0 || (positions_ && call.integers(*positions_)[end] == 0)) {
                body(first, end - first);
                first = end;
            }
        }
    }

    /// A record is cut if one head of it is above half of a thread's share, and then into pieces of about a quarter.
    [[nodiscard]] std::span<Part> list_parts(const Call& call, Index row_tokens) const {
        const auto work_of = [&](Index tokens) { return tokens * std::min(tokens, 2 * size_.window); };
        Index share = 0;
        for_each_record(call, row_tokens, [&](Index, Index tokens) { share += work_of(tokens) * size_.heads; });
        share = ceil_div(share, threads_);

        auto* parts = reinterpret_cast<Part*>(call.workspace);
        std::size_t count = 0;
        for_each_record(call, row_tokens, [&](Index first, Index tokens) {
            const auto add = [&](Index from, Index to, Side side) {
                const auto narrow = [](Index value) { return static_cast<std::int32_t>(value); };
                parts[count++] = {narrow(first), narrow(tokens), narrow(from), narrow(std::min(to, tokens)), side};
            };
            const Index length = round_up(ceil_div(tokens, ceil_div(8 * work_of(tokens), share)), part_multiple_);
            if (threads_ == 1 || 2 * work_of(tokens) <= share || length >= tokens) {
                return add(0, tokens, Side::Both);
            }
            for (Index from = 0; from < tokens; from += length) {
                add(from, from + length, Side::Queries);
                if (backward_) {
                    add(from, from + length, Side::Keys);
                }
            }
        });
        return {parts, count};
    }

    [[nodiscard]] Index q_offset(Index token, Index head) const {
        return token * longest_.q_stride + head * size_.head_dim;
    }

    [[nodiscard]] kernels::AttentionHead head_of(const Call& call, Index first, Index tokens, Index head,
                                                 Index row_tokens) const {
        const Index kv_offset = first * longest_.kv_stride + size_.kv_head(head) * size_.head_dim;
        kernels::AttentionHead task = longest_;
        task.tokens = tokens;
        task.q = call.in(Q) + q_offset(first, head);
        task.k = call.in(K) + kv_offset + offset_of(K);
        task.v = call.in(V) + kv_offset + offset_of(V);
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
    bool backward_;
    Index threads_, part_multiple_;
    kernels::AttentionHead longest_; ///< What all tasks have in common.
    Index list_floats_, scratch_floats_;
};

BuiltKernel attention(const ops::Attention& op, const Signature& types, const Machine& machine) {
    const Heads heads(op.options, types, machine, false);
    return {heads.describe(), heads.workspace_floats(),
            [heads](const Call& call) {
                heads.for_each(call, [&](const Heads::Task& task) {
                    call.kernels->attention(task.head, task.range, call.out(0) + task.out_offset,
                                            call.out(1).floats() + task.sums_offset, task.scratch);
                });
            },
            1, heads.is_native()};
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
        const auto gradient_of = [&](Index operand) {
            return call.out(call.outputs.size() > 1 ? operand : 0) + heads.offset_of(operand);
        };
        const kernels::Output dk = grouped ? staged : gradient_of(K);
        const kernels::Output dv = grouped ? staged + staging : gradient_of(V);
        heads.for_each(call, [&](const Heads::Task& task) {
            const Index at = task.out_offset;
            const auto unless = [&](Heads::Side side, kernels::Output to) {
                return task.side == side ? kernels::Output{} : to + task.q_offset;
            };
            const kernels::AttentionGradients gradients{.out = call.in(Out) + at,
                                                        .log_sum_exp = call.in(LogSumExp).floats() + task.sums_offset,
                                                        .d_out = call.in(DOut) + at,
                                                        .dq = unless(Heads::Side::Keys, call.out(0)),
                                                        .dk = unless(Heads::Side::Queries, dk),
                                                        .dv = dv + task.q_offset,
                                                        .dkv_stride = task.head.q_stride};
            call.kernels->attention_backward(task.head, gradients, task.range, task.scratch);
        });
        if (grouped) {
            sum_groups(call, heads.size(), dk.floats(), call.out(1));
            sum_groups(call, heads.size(), dv.floats(), call.out(2));
        }
    };
    return {heads.describe(), heads.workspace_floats() + 2 * staging, run, 1, heads.is_native()};
}

} // namespace

void add_attention_builders(LoweringTable& table) {
    table.add(attention);
    table.add(attention_backward);
}

} // namespace vernier::cpu
