// The ops of a language model, in Core ML's.

#include "engine/models/coreml/writer.h"
#include "engine/ops/add.h"
#include "engine/ops/attention.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/norm.h"
#include "engine/ops/rope.h"
#include "engine/ops/scale.h"

#include <cmath>
#include <utility>

namespace vernier::coreml {
namespace {

Vars sum(const Op& /*op*/, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.binary("add", in[0], in[1])};
}

Vars reshape(const ops::Reshape& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.reshape(in[0], op.shape)};
}

Vars split(const ops::Split& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    Vars parts;
    Index first = 0;
    for (const Index width : op.widths) {
        parts.push_back(out.columns(in[0], std::exchange(first, first + width), width));
    }
    return parts;
}

Vars concat(const ops::Concat& /*op*/, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.side_by_side(in)};
}

Vars embedding(const ops::Embedding& /*op*/, Writer& out, const Vars& in, const Signature& types) {
    Program& program = out.program();
    const Operands operands{
        {"x", in[0]}, {"indices", in[1]}, {"axis", program.integer(0)}, {"batch_dims", program.integer(0)}};
    return {program.apply("gather", operands, out.real(), types.outputs[0].shape)};
}

Vars matmul(const ops::MatMul& op, Writer& out, const Vars& in, const Signature& types) {
    const auto matrix = [&](const Var& x) { return out.reshape(x, {x.shape.rows(), x.shape.columns()}); };
    return {out.reshape(out.matmul(matrix(in[0]), matrix(in[1]), op.transposes), types.outputs[0].shape)};
}

Vars activate(const ops::Activate& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.activation(op.kind, in[0])};
}

Vars gate(const ops::Gate& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.binary("mul", out.activation(op.kind, in[0]), in[1])};
}

Vars scale(const ops::Scale& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {out.times(in.size() > 1 ? out.binary("mul", in[0], in[1]) : in[0], op.factor)};
}

Var capped(Writer& out, const Var& x, double cap) {
    return cap > 0 ? out.times(out.unary("tanh", out.times(x, 1 / cap)), cap) : x;
}

Vars soft_cap(const ops::SoftCap& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    return {capped(out, in[0], op.cap)};
}

/// A square overflows fp16 from 256 on, which hidden states reach. So a row is divided by its largest value first.
Var root_mean_square_norm(Writer& out, const Var& x, double epsilon) {
    const std::vector<Index> last{x.shape.rank() - 1};
    const Var floor = out.number(std::sqrt(epsilon));
    const Var largest = out.binary("maximum", out.reduce("reduce_max", out.unary("abs", x), last), floor);
    const Var small = out.binary("real_div", x, largest);
    const Var small_floor = out.binary("real_div", floor, largest);
    const Var mean = out.reduce("reduce_mean", out.binary("mul", small, small), last);
    return out.binary("real_div", small,
                      out.unary("sqrt", out.binary("add", mean, out.binary("mul", small_floor, small_floor))));
}

Vars norm(const ops::Norm& op, Writer& out, const Vars& in, const Signature& /*types*/) {
    const bool is_layer = op.kind == ops::NormKind::Layer;
    Var y = is_layer ? out.unary("layer_norm", in[0],
                                 {{"axes", out.program().integers({-1})}, {"epsilon", out.number(op.epsilon)}})
                     : root_mean_square_norm(out, in[0], op.epsilon);
    if (in.size() > 1) {
        y = out.binary("mul", y, op.offset == 0 ? in[1] : out.binary("add", in[1], out.number(op.offset)));
    }
    return {is_layer ? out.binary("add", y, in[2]) : y};
}

Vars rope(const ops::Rope& /*op*/, Writer& out, const Vars& in, const Signature& /*types*/) {
    const Shape& shape = in[0].shape;
    const Index half = shape[3] / 2;
    const Var table = out.reshape(in[1], {shape[0], shape[1], 1, shape[3]});
    const Var cos = out.columns(table, 0, half);
    const Var sin = out.columns(table, half, half);
    const Var x = out.columns(in[0], 0, half);
    const Var y = out.columns(in[0], half, half);
    const auto mix = [&](const char* op, const Var& own, const Var& other) {
        const Var kept = out.binary("mul", own, cos);
        return out.binary(op, kept, out.binary("mul", other, sin));
    };
    return {out.side_by_side({mix("sub", x, y), mix("add", y, x)})};
}

/// To be added to the scores.
Var causal_mask(Writer& out, Index tokens, Index window) {
    const auto [mask, is_new] = out.shared().try_emplace(fmt::format("mask of {} within {}", tokens, window));
    if (is_new) {
        mask->second = out.program().table(out.real(), {tokens, tokens}, [=](Index i) {
            const Index distance = i / tokens - i % tokens;
            return distance < 0 || (window > 0 && distance >= window) ? -HUGE_VAL : 0;
        });
    }
    return mask->second;
}

Vars attention(const ops::Attention& op, Writer& out, const Vars& in, const Signature& types) {
    const ops::AttentionSize size(types.inputs, op.options);
    // As [groups, heads of a group, tokens, width], so that a group's one key broadcasts to its queries.
    const auto grouped = [&](const Var& x) {
        return out.reshape(out.transpose(x, {0, 2, 1, 3}),
                           {size.batch * size.kv_heads, x.shape[2] / size.kv_heads, size.tokens, size.head_dim});
    };
    const Var q = grouped(out.times(in[0], op.options.scale));
    const Var scores = capped(out, out.matmul(q, grouped(in[1]), {.b = true}), op.options.softcap);
    const Var masked = out.binary("add", scores, causal_mask(out, size.tokens, op.options.window));
    const Var weights = out.unary("softmax", masked, {{"axis", out.program().integer(-1)}});
    const Var mixed = out.matmul(weights, grouped(in[2]), {});
    return {out.transpose(out.reshape(mixed, {size.batch, size.heads, size.tokens, size.head_dim}), {0, 2, 1, 3})};
}

} // namespace

void add_decoder_ops(LoweringTable& table) {
    table.add_family<ops::Add, ops::AddBias>(sum);
    table.add(reshape);
    table.add(split);
    table.add(concat);
    table.add(embedding);
    table.add(matmul);
    table.add(activate);
    table.add(gate);
    table.add(scale);
    table.add(soft_cap);
    table.add(norm);
    table.add(rope);
    table.add(attention);
}

} // namespace vernier::coreml
