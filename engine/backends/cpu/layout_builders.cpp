#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"

#include <numeric>

namespace vernier::cpu {
namespace {

/// `copy(call, part, offset_in_part, offset_in_whole, count)` moves one row of one part.
template <class Copy>
BuiltKernel copy_parts(const Shape& whole, const Types& parts, Copy copy) {
    return {"a copy", 0, [=](const Call& call) {
                call.for_rows(call.rows(0), whole.columns(), [&](Index row) {
                    Index at = row * whole.columns();
                    for (Index part = 0; part < std::ssize(parts); ++part) {
                        const Index width = parts[part].shape.columns();
                        copy(call, part, row * width, at, width);
                        at += width;
                    }
                });
            }};
}

BuiltKernel split(const ops::Split& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return copy_parts(types.inputs[0].shape, types.outputs,
                      [](const Call& call, Index part, Index in_part, Index in_whole, Index n) {
                          call.kernels->copy(call.in(0) + in_whole, call.out(part) + in_part, n);
                      });
}

BuiltKernel concat(const ops::Concat& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return copy_parts(types.outputs[0].shape, types.inputs,
                      [](const Call& call, Index part, Index in_part, Index in_whole, Index n) {
                          call.kernels->copy(call.in(part) + in_part, call.out(0) + in_whole, n);
                      });
}

BuiltKernel embedding(const ops::Embedding& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return {types.has_blocks() ? "each row is dequantised" : "a copy", 0,
            [width = types.outputs[0].shape.columns()](const Call& call) {
                call.for_rows(call.outputs[0].rows(), width, [&](Index token) {
                    const Index first = call.integers(1)[token] * width;
                    if (is_block(call.in(0).format)) {
                        call.kernels->dequantize(call.in(0), first, call.out(0) + token * width, width);
                    } else {
                        call.kernels->copy(call.in(0) + first, call.out(0) + token * width, width);
                    }
                });
            }};
}

/// Adds each token's gradient to its row of a table. A row's tokens are summed in fp32 and in order, by one thread, and
/// the row is stored once: a narrow table would otherwise lose most of a frequent token's terms.
class Scatter {
public:
    static constexpr const char* reason = "each row of the table has one thread, which adds its tokens in order";

    Scatter(const Signature& types, Index padding_id, const Machine& machine)
        : tokens_(types.inputs[0].shape.rows()),
          width_(types.inputs[0].shape.columns()),
          padding_id_(padding_id),
          threads_(machine.threads) {}

    [[nodiscard]] Index workspace_floats() const { return whole_lines(tokens_) + threads_ * whole_lines(width_); }

    void operator()(const Call& call) const {
        const Index tokens = call.rows(0);
        const std::int32_t* ids = call.integers(1);
        auto* order = reinterpret_cast<std::int32_t*>(call.workspace);
        std::iota(order, order + tokens, 0);
        std::sort(order, order + tokens,
                  [&](std::int32_t a, std::int32_t b) { return std::pair(ids[a], a) < std::pair(ids[b], b); });
        call.for_each(tokens, [&](Index first, Index thread) {
            const Index id = ids[order[first]];
            if (id == padding_id_ || (first > 0 && ids[order[first - 1]] == id)) {
                return;
            }
            float* sum = call.workspace + whole_lines(tokens_) + thread * whole_lines(width_);
            call.kernels->copy(call.out(0) + id * width_, sum, width_);
            for (Index i = first; i < tokens && ids[order[i]] == id; ++i) {
                call.kernels->add(sum, call.in(0) + order[i] * width_, sum, width_);
            }
            call.kernels->copy(sum, call.out(0) + id * width_, width_);
        });
    }

private:
    Index tokens_, width_, padding_id_, threads_;
};

BuiltKernel embedding_backward(const ops::EmbeddingBackward& op, const Signature& types, const Machine& machine) {
    const Scatter scatter(types, op.padding_id, machine);
    return {Scatter::reason, scatter.workspace_floats(), [=](const Call& call) {
                call.for_ranges(call.outputs[0].elements(), Call::task_floats,
                                [&](Index first, Index count) { clear(call.out(0) + first, count); });
                scatter(call);
            }};
}

BuiltKernel embedding_accumulate(const ops::EmbeddingAccumulate& op, const Signature& types, const Machine& machine) {
    const Scatter scatter(types, op.padding_id, machine);
    return {Scatter::reason, scatter.workspace_floats(), [=](const Call& call) {
                call.copy(call.in(2), call.out(0), call.outputs[0].elements());
                scatter(call);
            }};
}

} // namespace

void add_layout_builders(LoweringTable& table) {
    table.add(split);
    table.add(concat);
    table.add_family<ops::Embedding, ops::GatherRows, ops::SegmentSpread>(embedding);
    table.add_family<ops::EmbeddingBackward, ops::ScatterRows, ops::SegmentSum>(embedding_backward);
    table.add(embedding_accumulate);
}

} // namespace vernier::cpu
