#pragma once

// The arguments of every GPU kernel, CUDA's or Vulkan's, as plain data. So any build can plan for a GPU.
// Every pointer is to the GPU's memory. Outputs are overwritten unless a comment says otherwise.

#include "kernels/common/delta_rule.h"
#include "kernels/common/formula.h"
#include "kernels/common/loops.h"
#include "kernels/common/routing.h"
#include "kernels/common/sweep.h"
#include "kernels/common/types.h"

#include <variant>

namespace vernier::kernels::gpu {

/// Floats of any format. Like any pointer, it advances by elements.
struct Address {
    std::byte* data = nullptr; ///< Storing through a null one only counts what would be lost.
    Format format = Format::F32;
    float* scale = nullptr; ///< What an fp8 element is multiplied by.
    Tally* tally = nullptr; ///< Set only in a step that is being probed.

    constexpr explicit operator bool() const { return data != nullptr; }
    constexpr Address operator+(Index elements) const {
        return {data != nullptr ? data + elements * size_of(format) : data, format, scale, tally};
    }
    [[nodiscard]] float* floats() const { return reinterpret_cast<float*>(data); }
};

/// Rows of consecutive elements.
struct Matrix {
    Address values;
    Index rows = 0;
    Index columns = 0;
    Index stride = 0;

    [[nodiscard]] constexpr Address at(Index row, Index column) const { return values + (row * stride + column); }
    [[nodiscard]] constexpr Matrix part(Index row, Index column, Index height, Index width) const {
        return {at(row, column), height, width, stride};
    }
};

/// Random words, as engine/core/random.h defines them: those of the child `label` of the run-time key.
struct RandomSite {
    const std::int32_t* key = nullptr; ///< Null where nothing is drawn.
    Index label = 0;
};

/// Element (row, column) is kept, and multiplied by `scale`, when its word is at least `threshold`.
struct DropoutSite {
    RandomSite random;
    std::uint32_t threshold = 0;
    float scale = 1;
    const std::int32_t* places = nullptr; ///< Of each token in a padded batch, if it is not where it lies.
    int row_tokens = 0;                   ///< Of that batch.
};

// Formats

struct Clear {
    std::byte* data;
    Index bytes;
};

/// Converts, and fills with zeros whatever of `to` lies beyond `from`. It can write tf32 and fp8.
struct Copy {
    Matrix from;
    Matrix to;
    bool transposes = false;
};

/// Fills `to` from a matrix in blocks, from this column on, which is a multiple of 32. The rows are those that `ids`
/// lists, or else from `first_row` on.
struct Dequantize {
    Matrix from;
    Matrix to;
    Index first_row = 0;
    Index first_column = 0;
    const std::int32_t* ids = nullptr;
};

/// Raises `largest` to the largest finite magnitude. If `bins` is set, adds each value to its exponent field's.
struct Statistics {
    Address x;
    Index count;
    float* largest;
    std::int32_t* bins = nullptr;
};

/// Sets the scale of an fp8 tensor, as engine/core/rounding.h defines it. If `largest` is not finite, to 1.
struct ChooseScale {
    const float* largest;
    Address of;
};

// Pointwise

/// x + bias + beta addend, then at most one of the two activation steps. Only what is stored is rounded. The other
/// tensors have the shape and stride of `result`.
struct Epilogue {
    Matrix result;
    Address bias; ///< One value a column.
    Address addend;
    float beta = 1;
    Activation activation = Activation::Relu;
    Address preactivation; ///< If set, the result is multiplied by the activation's slope there.
    Address activated;     ///< If set, receives the activation of the result.
};

struct Pointwise {
    Matrix x;
    Epilogue epilogue;
};

/// x times the factor, and times `scalar` unless that is null.
struct Scale {
    Index count;
    Address x, y;
    float factor;
    const float* scalar;
};

/// cap tanh(x / cap)
struct SoftCap {
    Index count;
    Address x, y;
    float cap;
};

struct Gate {
    Activation activation;
    Index count;
    Address gate, up, y;
};

struct GateBackward {
    Activation activation;
    Index count;
    Address gate, up, dy, d_gate, d_up;
};

struct Dropout {
    Matrix x;
    Address y;
    DropoutSite site;
};

/// Each row of the table gets a token's cosines, then its sines.
struct RopeTable {
    const std::int32_t* positions;
    const double* frequencies;
    double magnitude;
    Matrix table;
};

/// A row of `x` is one head of one token.
struct Rope {
    Matrix x;
    Address y;
    Address table;
    Index heads;
    bool inverse;
};

// Rows

/// Cuts the rows of `x` into as many parts as `sums` has rows, and adds up each part in a fixed order.
struct SumRows {
    Matrix x;
    Matrix sums;
};

/// Layer norm if `centered`, else RMS norm.
struct Norm {
    Matrix x;
    Address weight, bias, y;
    float epsilon;
    bool centered;
    float offset;     ///< Added to the weight, which may be null.
    Address residual; ///< If set, it is added to the result.
};

/// Each part of the rows leaves its share of the parameters' gradients in a row of `weight_sums` and `bias_sums`.
struct NormBackward {
    static constexpr Index rows_per_part = 16;

    Matrix x;
    Address weight, dy, dx, weight_sums, bias_sums;
    float epsilon;
    bool centered;
    float offset;     ///< Added to the weight, which may be null.
    Address residual; ///< If set, it is added to the result.
};

struct Gather {
    Address table;
    const std::int32_t* ids;
    Matrix y;
};

/// Adds each row of `dy` to the table's row of its id, in a fixed order and with one rounding.
struct Scatter {
    Matrix dy;
    const std::int32_t* ids;
    std::int32_t* order; ///< Scratch, one for each id.
    Address table;
    Index padding_id;
};

/// A row with a negative target gives zeros. `d_logits` may be `logits`, or wider, and then it is padded with zeros.
struct CrossEntropy {
    Matrix logits;
    const std::int32_t* targets;
    float* losses; ///< One a row, unless it is null.
    Address weight;
    Matrix d_logits;          ///< If set, receives the gradient times `weight`. It can be tf32 or fp8.
    float softcap = 0;        ///< 0 for none.
    bool weighs_rows = false; ///< Whether `weight` has a number for each.

    /// As ops::Distillation has it, if it has logits. Those are no more than the student's.
    struct Teacher {
        Matrix logits;
        float softcap, temperature, label_weight;
    } teacher{};
};

/// Sums in a fixed order.
struct Total {
    const float* terms;
    Index count;
    float* total;
};

// Products

/// alpha a b, through the epilogue. Operands that are staged are alike in format, or both fp8. Others may be in any
/// format, `b` also in blocks.
struct Gemm {
    struct Operand {
        Matrix stored;
        bool transposed = false;
        Index batch_stride = 0;

        [[nodiscard]] constexpr Index rows() const { return transposed ? stored.columns : stored.rows; }
        [[nodiscard]] constexpr Index columns() const { return transposed ? stored.rows : stored.columns; }
    };

    Operand a, b;
    Epilogue epilogue;
    Format accumulation = Format::F32;
    float alpha = 1;
    Index batches = 1; ///< If there are several, the epilogue has at most an addend.
    Index result_batch_stride = 0;
    std::byte* workspace = nullptr; ///< Aligned to 256 bytes.
    Index workspace_bytes = 0;
    Format rounding = Format::F32; ///< Of operands that are not staged.
};

/// What attention's two passes share. q, k and v are [batch, tokens, heads, depth]. If they are staged, they are in the
/// format that is multiplied and aligned to 16 bytes, and the depth is head_dim padded with zeros to a multiple of 16.
struct Attention {
    int batch, tokens, heads, kv_heads, head_dim, depth;
    int window; ///< A query sees this many keys, itself included.
    float scale;
    float softcap; ///< 0 for none.
    DropoutSite dropout;
    Address q, k, v;
    int warps; ///< Of a CUDA block, at most 4. Each owns 16 tokens.
    /// Null if each row is one record. A query sees at most this many of the keys before it.
    const std::int32_t* positions;
    int parts = 1;                 ///< 3 if q, k and v lie side by side in each token's row, and so do their gradients.
    Format rounding = Format::F32; ///< Of operands that are not staged.
};

struct AttentionForward {
    Attention heads;
    Address out;
    float* log_sum_exp;
};

struct AttentionBackward {
    /// What every tile of scores needs to know of one of its queries.
    struct alignas(16) Query {
        float log_sum_exp;
        float expected; ///< The mean of its weights' gradients, under those weights.
        std::uint64_t dropout_key;
    };

    Attention heads;
    Address out;
    const float* log_sum_exp;
    Address d_out;  ///< Laid out like q.
    Query* queries; ///< Scratch, one for each log-sum-exp.
    Address dq, dk, dv;
};

// The KV cache. engine/ops/cache.h defines it.

struct Chunk {
    const std::int32_t* slots;
    const std::int32_t* positions;
    Index tokens, kv_heads, capacity;
};

/// Keys or values. A row of `fresh` is one head of one token of the chunk.
struct Cached {
    Matrix fresh;
    Address cache;
};

/// Leaves the rest of the cache as it is.
struct CacheWrite {
    Cached x;
    Chunk chunk;
};

struct CachedAttention {
    Matrix q;
    Cached k, v;
    Chunk chunk;
    Address out;
    Index heads;
    Index window; ///< A query sees this many keys, itself included.
    float scale;
    float softcap;   ///< 0 for none.
    Format rounding; ///< Of q, k and v.
};

// Recurrences. engine/ops/recurrence.h defines them.

struct CausalConvolution {
    Matrix x;
    Address weight, cache, y;
    Records records;
    Index taps;
    bool reversed;
};

struct CausalConvolutionBackward {
    Matrix x;
    Address dy, d_weight;
    Records records;
    Index taps;
};

/// Each head of each part of the tokens has scratch memory of its own.
struct DeltaRule {
    DeltaTensors<Address, Address> tensors;
    DeltaSize size;
    Records records;
    Index parts;
    float* scratch;
    float* borders; ///< Null in the forward pass. For each head, DeltaSize::borders() of all tokens.
};

// Experts. engine/ops/experts.h defines them.

/// It gives the logits' gradient if `d_weights` is set.
struct Route {
    Router router;
    Matrix logits;
    Matrix other; ///< The bias, or the scores' gradient. It may be null.
    std::int32_t* ids;
    Address weights, scores, chosen, d_weights, d_logits;
    float* scratch; ///< Three rows for each token.
};

/// Lists each expert's slots in their order, from its place in `starts` to the next.
struct SortSlots {
    const std::int32_t* ids;
    Index tokens, slots, experts;
    std::int32_t *starts, *order;
};

/// `y` has a row for each slot.
struct GroupedGemm {
    SortSlots sorted;
    Matrix x, weights, y;
    bool reversed;
    Format rounding;
};

struct GroupedOuter {
    SortSlots sorted;
    Matrix dy, x;
    Address d_weights;
    Format rounding;
};

// 2:4 sparsity. engine/ops/sparse.h defines the values and the metadata.

struct SparsePack {
    Matrix weight; ///< [out, in]
    Address values;
    std::uint32_t* metadata;
};

struct SparseUnpack {
    Address values;
    const std::uint32_t* metadata;
    Matrix weight; ///< [out, in]. It can be tf32 or fp8.
};

struct SparseMask {
    Matrix x;
    bool transposed;
    const std::uint32_t* metadata;
    Address y;
};

/// x times the weight's transpose. Both are fp16 or both bf16, aligned to 16 bytes, and `in` is padded with zeros to a
/// multiple of 32.
struct SparseGemm {
    Matrix x;
    Matrix values;
    const std::uint32_t* metadata;
    Matrix y;
};

// The optimizer's phase

/// One launch for many tensors. Entry i has the blocks from its `first_block` up to the next entry's.
template <class Entry>
struct ManyTensors {
    const Entry* entries;
    Index count;
    Index blocks;
};

struct SumSquares {
    static constexpr Index block_elements = 32768;

    Index first_block;
    Index count;
    Address x;
    const float* loss_scale; ///< If set, x is divided by it.
    double* parts;           ///< Scratch, one for each block.
    float* sum;
};

/// A tensor that an optimizer updates. The two may be the same memory.
struct State {
    Address now, next;
};

/// What every optimizer works on. A `gradient_scale` of NaN skips the step.
struct WeightUpdate {
    static constexpr Index block_elements = 8192;

    Index first_block;
    Index count;
    Address gradient;
    const float* gradient_scale;
    const float* learning_rate;
    float weight_decay;
    State weight;
    State moments[2];           ///< As many as the optimizer has.
    Address low_precision_copy; ///< If set, receives the new weight too.
    RandomSite dither;
};

struct AdamW : WeightUpdate {
    const std::int32_t* step;
    // From the betas in fp64: near 1, fp32 would keep few digits of these.
    float log_beta1, log_beta2, one_minus_beta1, one_minus_beta2;
    float beta2, epsilon;
};

struct Sgd : WeightUpdate {
    float momentum;
    bool nesterov;
};

// These four are the ops of the same names in engine/ops/.

struct ClipFactor {
    const float* const* sums;
    Index count;
    double max_norm;
    float *norm, *factor;
};

struct ScaleLoss {
    const float *weight, *scale;
    float* product;
};

struct Guard {
    const float *clip_factor, *loss, *loss_limit, *norm, *norm_limit, *scale;
    float* gradient_scale;
};

struct UpdateScale {
    const float* scale;
    const std::int32_t* finite_steps;
    const float* norm;
    double growth, backoff, floor, ceiling;
    Index interval;
    float* next_scale;
    std::int32_t* next_finite_steps;
};

// Einsums and formulas

/// As the CPU's kernel of this name.
struct Einsum {
    Terms terms;
    Index elements;   ///< Of the output.
    bool shares_sums; ///< Whether a whole block works on each.
    Combine combine = Combine::Sum;
    Address a, b, own, dividend, out;
    float scale = 1;
};

struct MapInput {
    Address values;
    bool is_integer;
    const Loop* loops; ///< Those of the output, which move through this input as `a`.
    Index loop_count;
};

struct Map {
    const Instruction* program;
    Index length;
    const MapInput* inputs;
    Address out;
    Index elements;
};

// These three exist to be timed.

/// All of its blocks run at once, so that each pass is over the whole of the arrays.
struct ResidentSweep {
    Sweep arrays;
    Index multiprocessors;
};

/// Adds `one` times `one` to sums in registers: on the tensor cores, unless the format is fp32.
struct MultiplyAdd {
    static constexpr int chains = 8;         ///< Of instructions that do not wait for each other, in each thread.
    static constexpr int scalar_rounds = 32; ///< In a pass of fp32, whose loop takes the same issue slots.

    Format format;
    Index passes;
    Index multiprocessors;
    float one;
    float* totals; ///< One for each thread.

    [[nodiscard]] constexpr Index threads() const { return multiprocessors * 1024; }
    /// A thread has four of an mma's sums, which are 8 or 16 products deep.
    [[nodiscard]] constexpr Index flops_in_a_pass() const {
        const Index depth = format == Format::TF32 ? 8 : 16;
        return 2 * threads() * chains * (format == Format::F32 ? scalar_rounds : 4 * depth);
    }
};

struct Idle {};

using Launch =
    std::variant<Clear, Copy, Dequantize, Statistics, ChooseScale, Pointwise, Scale, SoftCap, Gate, GateBackward,
                 Dropout, RopeTable, Rope, SumRows, Norm, NormBackward, Gather, Scatter, CrossEntropy, Total, Gemm,
                 AttentionForward, AttentionBackward, CacheWrite, CachedAttention, CausalConvolution,
                 CausalConvolutionBackward, DeltaRule, Route, SortSlots, GroupedGemm, GroupedOuter, SparsePack,
                 SparseUnpack, SparseMask, SparseGemm, ManyTensors<SumSquares>, ManyTensors<AdamW>, ManyTensors<Sgd>,
                 ClipFactor, ScaleLoss, Guard, UpdateScale, Einsum, Map, ResidentSweep, MultiplyAdd, Idle>;

} // namespace vernier::kernels::gpu
