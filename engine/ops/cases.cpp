#include "engine/ops/cases.h"

#include "engine/ops/add.h"
#include "engine/ops/attention.h"
#include "engine/ops/cache.h"
#include "engine/ops/case_table.h"
#include "engine/ops/cast.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/embedding.h"
#include "engine/ops/experts.h"
#include "engine/ops/fused_matmul.h"
#include "engine/ops/guard.h"
#include "engine/ops/head_loss.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/norm.h"
#include "engine/ops/optimizer.h"
#include "engine/ops/recurrence.h"
#include "engine/ops/rope.h"
#include "engine/ops/scale.h"
#include "engine/ops/sparse.h"
#include "engine/ops/statistics.h"

#include <fmt/core.h>

#include <cmath>

namespace vernier::ops {
namespace {

void elementwise_cases(Cases& cases) {
    const Shape shape{3, 101, 131};
    op_row(cases, "two tensors", Add{}, {variable(shape), variable(shape)});
    row(cases, "add (a tensor to itself)", {variable({5, 3})}, [](In x) { return add(x[0], x[0]); });
    op_row(cases, "many rows", AddBias{}, {variable(shape), variable({131})});
    for (const Activation kind : {Activation::Relu, Activation::Silu, Activation::GeluTanh, Activation::GeluErf}) {
        op_row(cases, name_of(kind), Activate(kind), {variable({7, 45}, -6, 6)});
        op_row(cases, name_of(kind), Gate(kind), {variable({7, 45}, -6, 6), variable({7, 45})});
    }
    op_row(cases, "saturated", Activate(Activation::GeluTanh), {variable(shape, -200, 200)});
    op_row(cases, "by a factor", Scale(-2.5), {variable(shape)});
    op_row(cases, "by a scalar too", Scale(0.7), {variable({7, 45}), constant({}, 0.5, 2)});
    op_row(cases, "from linear to saturated", SoftCap(1.5), {constant(shape, -9, 9)});
    op_row(cases, "a third", Dropout({0.3, 7}), {variable(shape), random_key()});
}

void layout_cases(Cases& cases) {
    op_row(cases, "three parts", Split({17, 1, 30}), {variable({2, 9, 48})});
    op_row(cases, "two parts", Concat{}, {variable({2, 9, 5}), variable({2, 9, 19})});
    row(cases, "reshape (a view that outlives its input)", {variable({6, 35})}, [](In x) {
        const Tensor view = reshape(x[0], {2, 3, 35});
        return add(reshape(activate(x[0], Activation::Silu), {2, 3, 35}), view);
    });
    op_row(cases, "repeated ids", Embedding(-1), {variable({11, 37}), integers({3, 29}, 0, 11)});
    // The padding row is denied its true gradient, so finite differences do not apply.
    op_row(cases, "some twice", GatherRows(), {variable({2, 9, 19}), integers({1, 11}, 0, 18)});
    op_row(cases, "by place", Dropout({0.3, 2, 50}), {variable({1, 13, 21}), integers({1, 13}, 0, 200), random_key()});
    op_row(cases, "padding row", EmbeddingBackward({5, 19}, 2), {constant({40, 19}), integers({40}, 0, 5)});
    op_row(cases, "padding row", EmbeddingAccumulate(1), {constant({40, 19}), integers({40}, 0, 5), constant({5, 19})});
}

/// x, W, A, B -> x W^T + 2 x A^T B^T
Tensor adapted(In x) {
    const Tensor base = matmul(x[0], x[1], {.b = true});
    return add(base, matmul(scale(matmul(x[0], x[2], {.b = true}), 2.0), x[3], {.b = true}));
}

/// An m x k matrix times a k x n one.
struct Sizes {
    Index m, n, k;
};

/// The long cases cross the runs of the integer units, forward and backward.
void block_cases(Cases& cases) {
    for (const DType format : block_dtypes) {
        const Index in = block_length(format) == 32 ? 96 : 256;
        for (const Index tokens : {1, 35}) {
            row(cases, fmt::format("matmul ({} tokens from a table in {}, and back)", tokens, name_of(format)),
                {variable({tokens, in}), in_blocks(format, {37, in}), integers({tokens}, 0, 37)},
                [](In x) { return matmul(add(x[0], embedding(x[1], x[2])), x[1], {.b = true}); });
        }
    }
    row(cases, "matmul (an adapter beside a weight in blocks)",
        {variable({70, 352}), in_blocks(DType::Q4_0, {300, 352}), variable({8, 352}), variable({300, 8})}, adapted);
    row(cases, "matmul (blocks along the output, and an epilogue)",
        {variable({41, 70}), in_blocks(DType::Q4_K, {70, 512}, 0.2), variable({512})},
        [](In x) { return activate(add_bias(matmul(x[0], x[1]), x[2]), Activation::GeluTanh); });
    row(cases, "head_loss (a weight in blocks)",
        {variable({45, 64}), in_blocks(DType::Q8_0, {531, 64}, 0.2), integers({45}, -20, 531)},
        [](In x) { return cross_entropy(matmul(x[0], x[1], {.b = true}), x[2]); });
}

void matmul_cases(Cases& cases) {
    for (const auto& [m, n, k] :
         {Sizes{1, 1, 9}, {9, 7, 1}, {1, 70, 33}, {53, 201, 77}, {13, 67, 1100}, {1601, 9, 20}}) {
        for (const Transposes t : {Transposes{false, false}, {false, true}, {true, false}, {true, true}}) {
            op_row(
                cases, fmt::format("{} x {} x {}, {}", m, n, k, MatMul(t).attributes()), MatMul(t),
                {variable(t.a ? Shape{k, m} : Shape{m, k}, 0, 1), variable(t.b ? Shape{n, k} : Shape{k, n}, -0.5, 1)});
        }
    }
    for (const bool b : {false, true}) {
        op_row(cases, fmt::format("one long row, {}", MatMul({.b = b}).attributes()),
               FusedMatMul({.b = b}, {true, true, Epilogue::Last::Activate, Activation::Silu}),
               {constant({1, 19}), constant(b ? Shape{4133, 19} : Shape{19, 4133}), constant({4133}),
                constant({1, 4133})});
    }
    op_row(cases, "wider and deeper than a block", MatMul({}),
           {constant({2, 1030}, 0, 1), constant({1030, 2060}, -0.5, 1)});
    for (const ProductShape& p :
         {ProductShape{7, 19, 33, {false, true}, 5}, {16, 32, 48, {true, false}, 3}, {70, 130, 9}, {8, 8, 600}}) {
        const auto each = [&](bool transposed, Index rows, Index columns) {
            return variable(transposed ? Shape{p.batch, columns, rows} : Shape{p.batch, rows, columns}, -0.5, 1);
        };
        op_row(cases, fmt::format("{} of {} x {} x {}", p.batch, p.m, p.n, p.k), BatchedMatMul(p.transposes),
               {each(p.transposes.a, p.m, p.k), each(p.transposes.b, p.k, p.n)});
    }
    row(cases, "matmul (an MLP with a residual, fused)",
        {variable({2, 31, 45}), variable({45, 150}, -0.3, 0.3), variable({150}), variable({45, 150}, -0.2, 0.2),
         variable({45})},
        [](In x) {
            const Tensor hidden = activate(add_bias(matmul(x[0], x[1]), x[2]), Activation::GeluTanh);
            return add(x[0], add_bias(matmul(hidden, x[3], {.b = true}), x[4]));
        });
    for (const Index rank : {1, 4, 8}) {
        row(cases, fmt::format("matmul (an adapter of rank {} beside a frozen weight)", rank),
            {variable({2, 21, 48}), constant({80, 48}), variable({rank, 48}), variable({80, rank})}, adapted);
    }
    op_row(cases, "few rows, wider than a block", FusedMatMul({.a = true}, {.addend = true}),
           {constant({11, 30}), constant({11, 1100}), constant({30, 1100})});
    // A GPU's library has these epilogues only for such sizes.
    row(cases, "matmul (an MLP in multiples of 16)",
        {variable({48, 32}), variable({32, 80}, -0.3, 0.3), variable({80}), variable({32, 80}, -0.2, 0.2)}, [](In x) {
            const Tensor hidden = activate(add_bias(matmul(x[0], x[1]), x[2]), Activation::GeluTanh);
            return add(x[0], matmul(hidden, x[3], {.b = true}));
        });
    row(cases, "matmul (added to its own operand)", {variable({70, 70}), variable({70, 70})},
        [](In x) { return add(matmul(x[0], x[1]), x[0]); });
    const std::vector<CaseInput> operands{constant({19, 1100}), constant({1100, 140}, -0.1, 0.1), constant({140}),
                                          constant({19, 140})};
    op_row(cases, "activation after a long sum",
           FusedMatMul({}, {true, true, Epilogue::Last::Activate, Activation::Silu}), operands);
    op_row(cases, "slope after a long sum",
           FusedMatMul({}, {true, false, Epilogue::Last::ActivateBackward, Activation::GeluErf}), operands);
}

/// What the compiler joins: three adapted layers that read one tensor, and one that adds to a residual.
void joint_cases(Cases& cases) {
    std::vector<CaseInput> inputs{variable({2, 37, 72})};
    for (const Index width : {72, 24}) {
        inputs.insert(inputs.end(), {constant({width, 72}), variable({5, 72}), variable({width, 5})});
    }
    inputs.push_back(variable({24}));
    cases.push_back({"joint_matmul (adapted layers, a bias and a residual)", inputs, [](In x) {
                         const Tensor narrow = scale(matmul(x[0], x[5], {.b = true}), 2.0);
                         const Tensor base = add_bias(matmul(x[0], x[4], {.b = true}), x[7]);
                         return Tensors{add(x[0], adapted(x)),
                                        activate(add(base, matmul(narrow, x[6], {.b = true})), Activation::Silu)};
                     }});
    row(cases, "joint_matmul (a gated MLP)",
        {variable({67, 45}), variable({150, 45}, -0.3, 0.3), variable({150, 45}, -0.3, 0.3)},
        [](In x) { return gate(matmul(x[0], x[1], {.b = true}), matmul(x[0], x[2], {.b = true}), Activation::Silu); });
}

/// Metadata comes from packing, because most integers are none.
void sparse_cases(Cases& cases) {
    for (const bool transposed : {false, true}) {
        const auto weight = [=](Index out, Index in, double low, double high) {
            return constant(transposed ? Shape{in, out} : Shape{out, in}, low, high);
        };
        const auto pack = [=](Tensor x) { return emit(SparsePack(transposed), {x}); };
        const std::string_view layout = transposed ? ", transposed" : "";
        for (const auto& [out, in] : {std::pair<Index, Index>{1, 4}, {37, 64}, {1061, 76}, {131, 556}}) {
            const std::string note = fmt::format("{} x {}{}", out, in, layout);
            const CaseInput signs = weight(out, in, -1, 1);
            op_row(cases, note, SparsePack(transposed), {signs});
            row(cases, fmt::format("sparse_mask ({})", note), {signs, signs},
                [=](In x) { return emit(SparseMask(transposed), {x[0], pack(x[1])[1]})[0]; });
        }
        // fp32 has only a few numbers in this range.
        op_row(cases, fmt::format("ties{}", layout), SparsePack(transposed), {weight(21, 44, 1, 1 + 0x1p-22)});
        for (const auto& [m, n, k] : {Sizes{1, 1, 4}, {9, 7, 36}, {32, 64, 128}, {171, 83, 1100}, {5, 801, 76}}) {
            row(cases, fmt::format("sparse_matmul ({} x {} x {}{})", m, n, k, layout),
                {constant(m == 9 ? Shape{3, 3, k} : Shape{m, k}, 0, 1), weight(n, k, -0.5, 1)}, [=](In x) {
                    const Tensors packed = pack(x[1]);
                    return emit(SparseMatMul{}, {x[0], packed[0], packed[1]})[0];
                });
        }
    }
}

void norm_cases(Cases& cases) {
    for (const Shape& shape : {Shape{9, 5}, Shape{3, 150, 203}}) {
        const Shape width{shape.columns()};
        op_row(cases, "layer, " + to_string(shape), Norm(NormKind::Layer, 1e-2),
               {variable(shape, 0, 4), variable(width), variable(width)});
        op_row(cases, "rms, " + to_string(shape), Norm(NormKind::Rms, 1e-2), {variable(shape, -1, 2), variable(width)});
    }
    row(cases, "residual_norm (a branch that ends in a norm)", {variable({37, 43}, -1, 2), variable({43})},
        [](In x) { return add(x[0], rms_norm(activate(x[0], Activation::Silu), x[1], 1e-2)); });
    row(cases, "residual_norm_backward (a branch that starts with one)",
        {variable({3, 50, 203}, 0, 4), variable({203}), variable({203})},
        [](In x) { return add(x[0], activate(layer_norm(x[0], x[1], x[2], 1e-2), Activation::Silu)); });
    op_row(cases, "rms, 1 + weight", Norm(NormKind::Rms, 1e-2, 1), {variable({37, 43}, -1, 2), variable({43})});
    op_row(cases, "rms, no weight", Norm(NormKind::Rms, 1e-2, 1.5), {variable({37, 43}, -1, 2)});
    op_row(cases, "layer, frozen", Norm(NormKind::Layer, 1e-2),
           {variable({37, 43}, 0, 4), constant({43}), constant({43})});
    op_row(cases, "rms, frozen", Norm(NormKind::Rms, 1e-2), {variable({37, 43}, -1, 2), constant({43})});
}

void attention_cases(Cases& cases) {
    const auto attend = [&](std::string_view note, const Shape& q, Index kv_heads, const AttentionOptions& options) {
        const Shape kv{q[0], q[1], kv_heads, q[3]};
        row(cases, fmt::format("attention ({})", note), {variable(q), variable(kv), variable(kv), random_key()},
            [=](In x) { return attention(x[0], x[1], x[2], options, x[3]); });
    };
    attend("two tokens", {3, 2, 2, 6}, 2, {0.5});
    attend("several strips", {2, 131, 3, 20}, 3, {0.7});
    attend("grouped, wide heads", {2, 50, 6, 72}, 2, {0.2});
    attend("sliding window", {1, 200, 2, 10}, 1, {0.5, 37});
    attend("dropout", {2, 70, 4, 8}, 2, {0.5, 0, {0.25, 3}});
    attend("dropout in a window", {1, 150, 2, 8}, 2, {0.5, 21, {0.25, 4}});
    attend("soft cap", {1, 150, 2, 64}, 1, {.scale = 0.6, .softcap = 1.5});
    attend("heads wider than the registers", {1, 40, 2, 144}, 1, {0.15, 25});
    for (const Index width : {16, 10}) {
        row(cases, fmt::format("attention (q, k and v in one tensor, heads of {})", width),
            {variable({2, 75, 6 * width})}, [=](In x) {
                Tensors qkv = split(x[0], {2 * width, 2 * width, 2 * width});
                std::ranges::transform(qkv, qkv.begin(), [=](Tensor part) { return reshape(part, {2, 75, 2, width}); });
                return attention(qkv[0], qkv[1], qkv[2], {0.4});
            });
    }
    // Each query attends to one key, so the gradients of q and k are zero, and no relative tolerance applies to them.
    const CaseInput huge = constant({1, 12, 2, 7}, -3e4, 3e4);
    op_row(cases, "scores far beyond the exponential's range", Attention({0.37}), {huge, huge, constant(huge.shape)});
    for (const Index pairs : {3, 21}) {
        std::vector<double> frequencies(pairs);
        for (Index i = 0; i < pairs; ++i) {
            frequencies[i] = std::pow(0.6, i);
        }
        row(cases, fmt::format("rope ({} pairs)", pairs), {variable({2, 9, 3, 2 * pairs}), integers({2, 9}, 0, 100000)},
            [=](In x) { return rope(x[0], rope_table(x[1], frequencies, 1.2, x[0].type().dtype)); });
    }
}

void packed_attention_cases(Cases& cases) {
    const auto attend = [&](std::string_view note, const CaseInput& positions, Index heads, Index kv_heads, Index width,
                            const AttentionOptions& options) {
        const auto operand = [&](Index count) {
            return variable(positions.shape.with_appended(count).with_appended(width));
        };
        row(cases, fmt::format("attention (packed, {})", note),
            {operand(heads), operand(kv_heads), operand(kv_heads), random_key(), positions}, [=](In x) {
                return attention(x[0], x[1], x[2], options, x[3], x[4],
                                 options.dropout.row_tokens > 0 ? std::optional(x[4]) : std::nullopt);
            });
    };
    attend("short records, grouped", records({2, 150}, 1, 30), 4, 2, 10, {0.5});
    attend("long records in a window, soft cap", records({1, 260}, 40, 130), 1, 1, 72,
           {.scale = 0.3, .window = 75, .softcap = 1.5});
    attend("dropout", records({2, 90}, 5, 70), 2, 1, 8, {0.5, 0, {0.25, 5}});
    attend("dropout by place", records({1, 170}, 5, 70), 2, 1, 8, {0.5, 0, {0.25, 5, 80}});
}

/// Some tokens of one sequence.
struct CachedSpan {
    Index slot, start, tokens;
};

/// The slots and the positions of a chunk.
std::pair<CaseInput, CaseInput> chunk_of(const std::vector<CachedSpan>& spans) {
    CaseInput slots = integers({}, 0, 0);
    CaseInput positions = slots;
    for (const auto& [slot, start, tokens] : spans) {
        for (Index i = 0; i < tokens; ++i) {
            slots.given.push_back(static_cast<double>(slot));
            positions.given.push_back(slot < 0 ? 0 : static_cast<double>(start + i));
        }
    }
    slots.shape = positions.shape = {1, std::ssize(slots.given)};
    return {slots, positions};
}

void cache_cases(Cases& cases) {
    const auto write = [&](std::string_view note, Index capacity, const std::vector<CachedSpan>& spans) {
        const auto [slots, positions] = chunk_of(spans);
        op_row(cases, note, CacheWrite{},
               {constant({3, 3, capacity, 21}), constant({1, slots.shape[1], 3, 21}), slots, positions});
    };
    write("around the ring", 7, {{2, 18, 5}, {0, 20, 4}});
    write("more than the ring holds", 5, {{0, 2, 17}, {1, 4, 6}});
    write("between padding", 12, {{-1, 0, 6}, {1, 0, 3}, {-1, 0, 2}});
    const auto attend = [&](std::string_view note, const Shape& heads, Index kv_heads, Index capacity,
                            const std::vector<CachedSpan>& spans, const AttentionOptions& options) {
        const auto [slots, positions] = chunk_of(spans);
        const CaseInput chunk = constant({1, slots.shape[1], kv_heads, heads[1]});
        const CaseInput cache = constant({3, kv_heads, capacity, heads[1]});
        op_row(cases, note, CachedAttention(options),
               {constant({1, slots.shape[1], heads[0], heads[1]}), chunk, chunk, cache, cache, slots, positions});
    };
    attend("one token, grouped, several blocks of keys", {6, 20}, 2, 600, {{1, 530, 1}, {0, 532, 1}}, {0.7});
    attend("one token, a ring that has wrapped", {2, 72}, 1, 37, {{0, 90, 1}, {2, 92, 1}}, {0.2, 37});
    attend("a chunk longer than its window", {2, 10}, 1, 13, {{0, 30, 101}}, {0.5, 13});
    attend("sequences between padding", {2, 6}, 2, 16, {{-1, 0, 7}, {2, 0, 4}, {0, 9, 1}, {1, 3, 6}, {-1, 0, 2}},
           {0.5});
    attend("a chunk past what the cache holds", {1, 6}, 1, 4, {{0, 9, 5}}, {0.5});
    attend("soft cap, wide heads", {2, 264}, 1, 40, {{1, 20, 7}}, {.scale = 0.3, .softcap = 1.5});
}

void recurrence_cases(Cases& cases) {
    op_row(cases, "records shorter than its taps", CausalConvolution(),
           {variable({2, 45, 19}), variable({19, 1, 4}), records({2, 45}, 1, 9)});
    // Keys of about unit length, as in a model. Longer ones would make the state grow.
    const auto heads = [](const Shape& shape, Index keys, Index values) {
        const double bound = std::sqrt(2 / static_cast<double>(keys));
        return std::vector{variable(shape.with_appended(keys)), variable(shape.with_appended(keys), -bound, bound),
                           variable(shape.with_appended(values)), variable(shape, -0.2, 0), variable(shape, 0, 1)};
    };
    const auto delta = [&](std::string_view note, std::vector<CaseInput> inputs, const std::vector<CaseInput>& more) {
        inputs.insert(inputs.end(), more.begin(), more.end());
        op_row(cases, note, DeltaRule{}, std::move(inputs));
    };
    delta("short records", heads({2, 13, 2}, 7, 10), {records({2, 13}, 1, 6)});
    delta("three chunks, then another record", heads({1, 150, 1}, 34, 5), {records({1, 150}, 131, 135)});

    const auto [slots, positions] = chunk_of({{-1, 0, 2}, {2, 0, 4}, {0, 9, 1}, {1, 2, 67}});
    op_row(cases, "cached", CausalConvolution(),
           {constant({1, 74, 11}), constant({11, 1, 4}), positions, constant({3, 1, 3, 11}), slots});
    std::vector cached = heads({1, 74, 2}, 6, 9);
    std::ranges::for_each(cached, [](CaseInput& input) { input.kind = CaseInput::Kind::Constant; });
    delta("cached", cached, {positions, constant({3, 12, 9}), slots});
}

void expert_cases(Cases& cases) {
    const auto route = [&](std::string_view note, const Routing& routing, std::vector<CaseInput> inputs) {
        cases.push_back({fmt::format("route ({})", note), std::move(inputs), [routing](In x) {
                             const Tensors all = emit(Route(routing), x);
                             return routing.shows_load ? Tensors{all[Route::Weights], all[Route::Scores]}
                                                       : Tensors{all[Route::Weights]};
                         }});
    };
    route("softmax", {.slots = 3}, {variable({2, 5, 7}, -3, 3)});
    route("normalized, with the load", {.slots = 2, .normalizes = true, .shows_load = true},
          {variable({1, 9, 37}, -3, 3)});
    route("sigmoid and bias", {2, true, true, 1e-6, 2.5}, {variable({2, 5, 6}, -3, 3), constant({6})});
    op_row(cases, "to each slot, with idle experts", GroupedMatMul(false),
           {variable({1, 3, 1, 35}), variable({9, 70, 35}), integers({1, 3, 2}, 0, 9)});
    op_row(cases, "summed, with more slots than a block", GroupedMatMul(true),
           {variable({2, 95, 3, 5}), variable({2, 67, 5}), integers({2, 95, 3}, 0, 2)});
    op_row(cases, "in blocks", GroupedMatMul(false),
           {variable({1, 60, 2, 64}), in_blocks(DType::Q4_0, {3, 96, 64}), integers({1, 60, 2}, 0, 3)});
    op_row(cases, "one token, in blocks", GroupedMatMul(true),
           {variable({1, 1, 2, 256}), in_blocks(DType::Q4_K, {3, 70, 256}), integers({1, 1, 2}, 0, 3)});
}

/// A loss for each row, and a teacher.
void objective_cases(Cases& cases) {
    const auto by_answer = [](Tensor logits, Tensor targets, Tensor answers) {
        return emit(SegmentSum(4, 1), {row_losses(logits, targets, 3), answers})[0];
    };
    const auto project = [](In x, Index first) { return matmul(x[first], x[first + 1], {.b = true}); };
    row(cases, "segment_sum (of stored logits' losses)",
        {variable({1, 29, 75}, -3, 3), integers({1, 29}, -9, 75), integers({1, 29}, 0, 3)},
        [=](In x) { return by_answer(x[0], x[1], x[2]); });
    row(cases, "head (a loss for each row, in two chunks)",
        {variable({1, 530, 13}), variable({51, 13}), integers({1, 530}, -9, 51), integers({1, 530}, 0, 3)},
        [=](In x) { return by_answer(project(x, 0), x[2], x[3]); });
    // The rows' weights are then a sum, which a policy stores in its own type.
    cases.push_back({"head (a loss for each row, summed in two ways)",
                     {variable({1, 29, 13}), variable({51, 13}), integers({1, 29}, -9, 51), integers({1, 29}, 0, 3),
                      integers({1, 29}, 0, 3)},
                     [=](In x) {
                         const Tensor losses = row_losses(project(x, 0), x[2], 0);
                         return Tensors{emit(SegmentSum(4, 1), {losses, x[3]})[0],
                                        emit(SegmentSum(4, 1), {losses, x[4]})[0]};
                     }});
    row(cases, "cross_entropy (from a teacher with more classes)",
        {variable({9, 75}, -5, 5), constant({9, 81}, -5, 5), integers({9}, -9, 75)},
        [](In x) { return distillation_loss(x[0], x[1], x[2], {2, 0.25, 4}, 3); });
    row(cases, "head (from a wider teacher with fewer classes, in two chunks)",
        {variable({530, 13}), variable({51, 13}), constant({530, 19}), constant({45, 19}), integers({530}, -9, 45)},
        [=](In x) { return distillation_loss(project(x, 0), project(x, 2), x[4], {}); });
    row(cases, "head (from a teacher in blocks)",
        {variable({45, 13}), constant({531, 13}), constant({45, 64}), in_blocks(DType::Q8_0, {531, 64}, 0.2),
         integers({45}, -20, 531)},
        [=](In x) { return distillation_loss(project(x, 0), project(x, 2), x[4], {1.5, 0.5}); });
}

void loss_cases(Cases& cases) {
    op_row(cases, "ignored rows", CrossEntropy{}, {variable({3, 11, 7}, -3, 3), integers({3, 11}, -2, 7)});
    op_row(cases, "logits that would overflow", CrossEntropy{},
           {variable({40, 1301}, 95, 110), integers({40}, 0, 1301)});
    const auto head = [](In x) { return cross_entropy(matmul(x[0], x[1], {.b = true}), x[2]); };
    row(cases, "head (fused, in two chunks)", {variable({7, 75, 13}), variable({151, 13}), integers({7, 75}, -20, 151)},
        head);
    row(cases, "head (fused, in a GPU's two chunks)",
        {variable({2070, 8}), variable({19, 8}), integers({2070}, -2, 19)}, head);
    row(cases, "head (fused, loss only)", {constant({530, 13}), constant({151, 13}), integers({530}, -20, 151)}, head);
    row(cases, "head (tied to the embedding)",
        {variable({31, 18}), integers({2, 20}, 0, 31), integers({2, 20}, -3, 31)},
        [=](In x) { return head({embedding(x[0], x[1]), x[0], x[2]}); });
    op_row(cases, "soft cap", CrossEntropy({.softcap = 2}), {variable({9, 75}, -5, 5), integers({9}, -9, 75)});
    row(cases, "head (fused, with a soft cap)", {variable({40, 13}), variable({151, 13}), integers({40}, -20, 151)},
        [](In x) { return cross_entropy(matmul(x[0], x[1], {.b = true}), x[2], 1.5); });
    op_row(cases, "with gradients", HeadLoss({.hidden = true, .weight = true}),
           {constant({9, 13}), constant({21, 13}), integers({9}, 0, 21), constant({})});
    op_row(cases, "accumulating", HeadLoss({.hidden = true, .weight = true, .accumulates = true}),
           {constant({530, 13}), constant({21, 13}), integers({530}, 0, 21), constant({}), constant({21, 13})});
    row(cases, "head (frozen, with few targets)", {variable({530, 13}), constant({21, 13}), integers({530}, -60, 21)},
        head);
    row(cases, "head (trained alone)", {constant({530, 13}), variable({21, 13}), integers({530}, -20, 21)}, head);
    op_row(cases, "the weight's alone, accumulating", HeadLoss({.weight = true, .accumulates = true}),
           {constant({530, 13}), constant({21, 13}), integers({530}, -20, 21), constant({}), constant({21, 13})});
    const std::vector<CaseInput> unlabelled{constant({9, 13}), constant({21, 13}), integers({9}, -100, 0),
                                            constant({})};
    op_row(cases, "no targets", HeadLoss({.hidden = true, .weight = true}), unlabelled);
    op_row(cases, "frozen, no targets", HeadLoss({.hidden = true}), unlabelled);
}

void optimizer_cases(Cases& cases) {
    const Shape shape{367, 401};
    const CaseInput scale = constant({}, 0.2, 0.9);
    const std::vector<CaseInput> common{constant(shape), constant(shape), scale, constant({}, 0.1, 0.3)};
    const auto with = [&](std::vector<CaseInput> more) {
        more.insert(more.begin(), common.begin(), common.end());
        return more;
    };
    op_row(cases, "a large tensor", SumSquares{}, {constant(shape)});
    op_row(cases, "clips", ClipFactor(0.3), {scale, scale, scale});
    op_row(cases, "within the limit", ClipFactor(9), {scale, scale});
    op_row(cases, "off", ClipFactor(0), {scale});
    op_row(cases, "an early step", AdamW({0.8, 0.95, 1e-2, 0.3}),
           with({constant(shape), constant(shape, 0, 1), integers({}, 2, 6)}));
    op_row(cases, "plain", Sgd({0, false, 0.3}), common);
    op_row(cases, "momentum", Sgd({0.8, false, 0.3}), with({constant(shape)}));
    op_row(cases, "nesterov", Sgd({0.8, true, 0.3}), with({constant(shape)}));
    op_row(cases, "scaled", SumSquares{}, {constant({9, 41}), scale});
    op_row(cases, "low-precision copy and dither", AdamW({0.8, 0.95, 1e-2, 0.3}, {true, 3}),
           with({constant(shape), constant(shape, 0, 1), integers({}, 2, 6), random_key()}));
    op_row(cases, "low-precision copy and dither", Sgd({0.8, false, 0.3}, {true, 4}),
           with({constant(shape), random_key()}));
}

void precision_cases(Cases& cases) {
    const CaseInput small = constant({}, 1, 2);
    const CaseInput large = constant({}, 3, 4);
    op_row(cases, "a large tensor", Cast{}, {constant({3, 101, 131}, -300, 200)});
    op_row(cases, "a large tensor", Statistics{}, {constant({3, 101, 131}, -300, 200)});
    op_row(cases, "a weight", ScaleLoss{}, {small, large});
    op_row(cases, "within its limits", Guard{}, {small, small, large, small, large, large});
    op_row(cases, "waits", UpdateScale({.interval = 9}), {large, integers({}, 0, 5), small});
    op_row(cases, "grows", UpdateScale({.interval = 3}), {large, integers({}, 2, 3), small});
}

} // namespace

std::vector<Case> conformance_cases() {
    Cases cases;
    elementwise_cases(cases);
    layout_cases(cases);
    matmul_cases(cases);
    block_cases(cases);
    joint_cases(cases);
    norm_cases(cases);
    attention_cases(cases);
    packed_attention_cases(cases);
    cache_cases(cases);
    recurrence_cases(cases);
    expert_cases(cases);
    loss_cases(cases);
    objective_cases(cases);
    optimizer_cases(cases);
    precision_cases(cases);
    network_cases(cases);
    sparse_cases(cases); // Last, because a GPU that fails in its least proven kernel runs nothing more.
    return cases;
}

} // namespace vernier::ops
