#include "engine/backends/cpu/recipe.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"

namespace vernier::cpu {
namespace {

/// `copy(call, part, offset_in_part, offset_in_whole, count)` moves one row of one part.
template <class Copy>
Recipe copy_parts(const Shape& whole, const Types& parts, Copy copy) {
    return {"a copy", 0, [=](const Call& call) {
                call.for_rows(whole.rows(), whole.columns(), [&](Index row) {
                    Index at = row * whole.columns();
                    for (Index part = 0; part < std::ssize(parts); ++part) {
                        const Index width = parts[part].shape.columns();
                        copy(call, part, row * width, at, width);
                        at += width;
                    }
                });
            }};
}

Recipe split(const ops::Split& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return copy_parts(types.inputs[0].shape, types.outputs,
                      [](const Call& call, Index part, Index in_part, Index in_whole, Index n) {
                          std::copy_n(call.in(0) + in_whole, n, call.out(part) + in_part);
                      });
}

Recipe concat(const ops::Concat& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return copy_parts(types.outputs[0].shape, types.inputs,
                      [](const Call& call, Index part, Index in_part, Index in_whole, Index n) {
                          std::copy_n(call.in(part) + in_part, n, call.out(0) + in_whole);
                      });
}

Recipe embedding(const ops::Embedding& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return {"a copy", 0, [shape = types.outputs[0].shape](const Call& call) {
                const Index width = shape.columns();
                call.for_rows(shape.rows(), width, [&](Index token) {
                    std::copy_n(call.in(0) + call.integers(1)[token] * width, width, call.out(0) + token * width);
                });
            }};
}

constexpr const char* scatter_reason = "each row of the table has one thread, which adds its tokens in order";

void scatter(const Call& call, const Shape& dy, Index padding_id, float* table) {
    const Index width = dy.columns();
    const Index owners = call.pool->size();
    call.for_each(owners, [&](Index owner, Index /*thread*/) {
        for (Index token = 0; token < dy.rows(); ++token) {
            if (const Index id = call.integers(1)[token]; id % owners == owner && id != padding_id) {
                call.kernels->add(table + id * width, call.in(0) + token * width, table + id * width, width);
            }
        }
    });
}

Recipe embedding_backward(const ops::EmbeddingBackward& op, const Signature& types, const Machine& /*machine*/) {
    return {scatter_reason, 0, [padding_id = op.padding_id, types](const Call& call) {
                call.for_ranges(types.outputs[0].shape.elements(), Call::task_floats,
                                [&](Index first, Index count) { std::fill_n(call.out(0) + first, count, 0.0F); });
                scatter(call, types.inputs[0].shape, padding_id, call.out(0));
            }};
}

Recipe embedding_accumulate(const ops::EmbeddingAccumulate& op, const Signature& types, const Machine& /*machine*/) {
    return {scatter_reason, 0, [padding_id = op.padding_id, types](const Call& call) {
                scatter(call, types.inputs[0].shape, padding_id,
                        call.in_place(0, 2, types.outputs[0].shape.elements()));
            }};
}

} // namespace

void add_layout_recipes(Cookbook& book) {
    book.add(split);
    book.add(concat);
    book.add(embedding);
    book.add(embedding_backward);
    book.add(embedding_accumulate);
}

} // namespace vernier::cpu
