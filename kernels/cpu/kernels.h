#pragma once

// The CPU kernels. Each runs on the calling thread, allocates nothing and takes any alignment: splitting work across
// threads is the backend's job. Outputs are overwritten unless a comment says otherwise.

#include "kernels/common/formula.h"
#include "kernels/common/loops.h"
#include "kernels/common/sweep.h"
#include "kernels/common/types.h"
#include "kernels/cpu/pointers.h"

namespace vernier::kernels {

/// Whether the processor has AVX512-BF16, whose conversion gives the bits of the longer way for every normal number.
extern const bool has_avx512_bf16;

/// An integer unit sums so many products before it scales them.
constexpr Index integer_run = 256;

/// An operand of a matrix product. One of the two strides is 1. The `b` of `gemm` and of `matvec` may be in blocks.
struct Operand {
    Input values;
    Index row_stride;
    Index column_stride;
    Format rounding = Format::F32; ///< What each value is rounded to before it is multiplied. Not an fp8 format.
    /// If not 0, the contiguous axis is cut into panels, which are this far apart and as wide as the other stride. Only
    /// the `b` of `gemm` may have panels, and they are `gemm_tile_columns` wide.
    Index panel_stride = 0;
    /// Whether it lies as the product's unit reads it. Then a bf16 `b` has each two rows interleaved, and a zero
    /// follows the last value of an odd depth.
    bool is_packed = false;
    Index run_header = 0; ///< If it is packed for an integer unit, the room that each run's scales take, in values.
    Index first = 0;      ///< If it is in blocks, the elements between `values` and its start.

    /// The part that starts at this element. Unless that is at the start of a panel, it ends where the panel does.
    [[gnu::always_inline, nodiscard]] Operand from(Index row, Index column) const {
        if (run_header != 0) {
            Index& depth = panel_stride != 0 ? row : column;
            depth += depth / integer_run * run_header;
        }
        Index at = row * row_stride + column * column_stride;
        if (panel_stride != 0) {
            const Index width = row_stride * column_stride;
            at += (row_stride == 1 ? row : column) / width * (panel_stride - width);
        }
        Operand part = *this;
        if (is_block(values.format)) {
            part.first += at;
        } else {
            part.values = advanced(values, at);
        }
        return part;
    }
    /// Whether its memory holds the very floats that are multiplied.
    [[gnu::always_inline, nodiscard]] bool is_plain() const {
        return values.format == Format::F32 && rounding == Format::F32;
    }
};

/// A product with at most this many rows, or columns, is thin.
constexpr Index most_thin = 32;

/// The instructions that multiply matrices. For all but the first, the sums must be fp32.
enum class Unit : std::uint8_t {
    Fma,
    // For these, both operands must round to bf16.
    Avx512Bf16,
    Amx,
    Bfmmla,
    // For these, `a` is row-major and `b` in blocks. Both become 16-bit integers, as integer_panels.cpp describes.
    Int16,
    Vnni,
    AmxInt8,
    I8mm,
};

[[gnu::always_inline]] constexpr bool is_integer(Unit unit) {
    return unit >= Unit::Int16;
}

/// How `gemm` goes through a product.
struct Blocking {
    Index depth = 0;   ///< Of a block of b. It is a multiple of depth_step(), and decides the order of sums.
    Index columns = 0; ///< Of a block of b.
    Index rows = 0;    ///< Of a sliver of a.
    Unit unit = Unit::Fma;

    /// Whole panels of any instruction set, and whole steps of any unit.
    static constexpr Index depth_multiple = 64;
    /// Where the summed axis may be cut.
    [[gnu::always_inline, nodiscard]] Index depth_step() const {
        return is_integer(unit) ? integer_run : depth_multiple;
    }
};

enum class Side : std::uint8_t { A, B };

/// c = a * b + bias + addend, and then at most one of the two activation epilogues. Only what is stored is rounded.
/// `addend`, `activated` and `preactivation` have the shape and row stride of `c`.
struct Gemm {
    Index m, n, k;
    Operand a, b;
    Output c;
    Index c_stride;
    Format accumulation = Format::F32;
    Input bias;   ///< One value a column.
    Input addend; ///< May be `c`.
    Activation activation = Activation::Relu;
    Output activated;    ///< If set, receives activation(c).
    Input preactivation; ///< If set, c is multiplied by activation'(preactivation).
    Blocking blocking;
    /// A sum may run through several products, which differ only in their operands. Between them it waits in `c` if it
    /// is built up there, and else in `sums`.
    bool starts = true;
    bool ends = true;
    float* sums = nullptr;
    Index sums_stride = 0;

    /// The product that gives at most `rows` x `columns` of the result, starting at this element.
    [[gnu::always_inline, nodiscard]] Gemm part(Index row, Index column, Index rows, Index columns) const {
        const Index at = row * c_stride + column;
        return {.m = rows < m - row ? rows : m - row,
                .n = columns < n - column ? columns : n - column,
                .k = k,
                .a = a.from(row, 0),
                .b = b.from(0, column),
                .c = advanced(c, at),
                .c_stride = c_stride,
                .accumulation = accumulation,
                .bias = advanced(bias, column),
                .addend = advanced(addend, at),
                .activation = activation,
                .activated = advanced(activated, at),
                .preactivation = advanced(preactivation, at),
                .blocking = blocking,
                .starts = starts,
                .ends = ends,
                .sums = advanced(sums, row * sums_stride + column),
                .sums_stride = sums_stride};
    }
    /// The product over at most `depth` places of the summed axis, from a multiple of Blocking::depth_step() on.
    [[gnu::always_inline, nodiscard]] Gemm over(Index first, Index depth) const {
        Gemm stretch = *this;
        stretch.k = depth < k - first ? depth : k - first;
        stretch.a = a.from(0, first);
        stretch.b = b.from(first, 0);
        stretch.starts = starts && first == 0;
        stretch.ends = ends && first + depth >= k;
        return stretch;
    }
    /// Whether the sums can be built up in `c` itself. If not, they are staged in scratch memory.
    [[gnu::always_inline, nodiscard]] bool sums_in_place() const {
        return c.format == Format::F32 && bias.format == Format::F32 && addend.format == Format::F32 &&
               accumulation == Format::F32;
    }
};

/// c = a * b, or c += a * b, where element (i, j) of a lies at a_rows[i] + a_columns[j]. b is row-major.
struct ListedGemm {
    Index m, n, k;
    const float* a;
    const Index* a_rows;
    const Index* a_columns;
    const float* b;
    Index b_stride;
    float* c;
    const Index* c_rows = nullptr; ///< Where each row starts, unless c is dense. They may overlap if it adds.
    bool adds = false;
};

/// `own` and `dividend` have the shape of the output.
struct Einsum {
    Terms terms;
    Combine combine;
    Input a;
    Input b; ///< May be null.
    Input own;
    Input dividend; ///< If set, the result is this over the sum.
    Output out;
    float scale = 1;
};

/// Which elements of an `out` x `in` weight are kept.
struct SparseMask {
    const std::int32_t* metadata;
    Index out, in;
    bool transposed; ///< What is masked is stored `in` x `out`.
};

/// c = a times the transpose of a packed n x k weight. `a` and `values` are row-major.
struct SparseGemm {
    Index m, n, k;
    Operand a, values;
    const std::int32_t* metadata;
    Output c;
    Index c_stride;
    Format accumulation;
};

/// Layer norm if `centered`, else RMS norm, over rows of `width` values.
struct Norm {
    Index width;
    float epsilon;
    bool centered;
    Input weight;   ///< May be null.
    Input bias;     ///< May be null.
    float offset;   ///< Added to the weight.
    Input residual; ///< If set, it is added to y, or to dx. It may be that.
};

/// What a dropout site needs to regenerate its mask. Element (row, column) is kept when its random word is at least
/// `threshold`. The words are those that engine/core/random.h defines.
struct DropoutMask {
    std::uint64_t key = 0;
    std::uint32_t threshold = 0; ///< 0 keeps everything.
    float scale = 1;             ///< Applied to what is kept.
};

/// Causal attention of one query head over one record.
struct AttentionHead {
    Index tokens;
    Index head_dim;
    Index window; ///< A query sees this many keys, itself included.
    float scale;
    float softcap; ///< 0 for none.
    Input q;
    Index q_stride; ///< From one token to the next; also that of dq.
    Input k;
    Input v;
    Index kv_stride;
    Index out_stride; ///< Also that of d_out.
    DropoutMask dropout;
    Index first_dropout_row;
    Index first_dropout_column;
    Format rounding; ///< Of the inputs of every product, the weights and their gradients among them.

    Unit unit;
    Index strip; ///< How many queries are taken together: a multiple of 16.
};

/// Some consecutive tokens of a record. Queries start with a strip, and keys at a multiple of `key_multiple`. A result
/// is the same whichever range it is computed in.
struct TokenRange {
    Index first;
    Index end;

    static constexpr Index key_multiple = 32;
};

/// For a range of queries there is dq, for one of keys dk and dv, and for a whole record there may be all three.
struct AttentionGradients {
    Input out;
    const float* log_sum_exp;
    Input d_out;
    Output dq;
    Output dk;
    Output dv;
    Index dkv_stride;
};

struct TeacherRow {
    const float* logits;
    Index classes; ///< At most the student's.
    float softcap, temperature, label_weight;
};

/// The keys and values of consecutive positions.
struct KeyRun {
    Input k;
    Input v;
    Index stride = 0;
    Index first_position = 0;
    Index count = 0;
};

/// Causal attention of some consecutive queries of one head. One at a negative position sees only itself.
struct CachedHead {
    Index queries;
    Index head_dim;
    Index first_position;
    Index window; ///< A query sees this many keys, itself included.
    float scale;
    float softcap; ///< 0 for none.
    Input q;
    Index q_stride; ///< Also that of the output.
    KeyRun runs[3]; ///< Some may be empty.
    Format rounding;
};

/// A tensor that an optimizer updates. The two may be the same memory.
struct State {
    Input now;
    Output next;
};

/// How an optimizer rounds what it stores in 16 bits. Element i draws on word i of the key: the weight on its high
/// half, the first moment on its low half, and the second on its middle.
struct Dither {
    bool stochastic = false;
    std::uint64_t key = 0;
};

/// What every optimizer works on: `count` elements of each tensor, from `first` on.
struct Update {
    Index first;
    Index count;
    Input gradient;
    State weight;
    Output low_precision_copy; ///< If set, receives the new weight too.
    Dither dither;
};

/// One AdamW step's scalars, with the bias corrections already folded in.
struct AdamWStep {
    float gradient_scale;
    float decay; ///< 1 - lr * weight_decay
    float one_minus_beta1;
    float beta2;
    float one_minus_beta2;
    float step_size;          ///< lr / (1 - beta1^t)
    float inverse_correction; ///< 1 / sqrt(1 - beta2^t)
    float epsilon;
};

struct SgdStep {
    float gradient_scale;
    float learning_rate;
    float weight_decay;
    float momentum;
    bool nesterov;
};

constexpr Index most_peak_sums = 1024;

/// Every kernel, compiled for one instruction set. Elementwise kernels may write over an input.
struct KernelSet {
    Index lanes; ///< Floats in a vector.
    Index gemm_tile_columns;
    /// The blocks for a product whose own blocking holds limits: a depth in 32-bit cells, and zeros to leave the
    /// choice.
    Blocking (*gemm_blocks)(const Gemm&);
    /// Reads only the sizes, strides and formats, and is enough for any smaller product too.
    Index (*gemm_scratch_floats)(const Gemm&);
    /// It packs the operands that need it, a block at a time.
    void (*gemm)(const Gemm&, float* scratch);
    /// The size of a packed copy of a whole operand, or 0 if it needs none.
    Index (*gemm_packed_floats)(const Gemm&, Side);
    /// Describes such a copy.
    Operand (*gemm_packed)(const Gemm&, Side, const float* copy);
    /// Writes one, or the part of one that `to` starts.
    void (*gemm_pack)(const Gemm&, Side, const Operand& to);
    /// For a product that another library computed: adds the bias and the addend to `sums`, and stores them through
    /// the epilogue.
    void (*gemm_finish)(const Gemm&, const float* sums, Index stride);
    /// For a product of one contiguous row, summed in fp32.
    Index (*matvec_scratch_floats)(const Gemm&);
    void (*matvec)(const Gemm&, float* scratch);
    /// For a thin product of a column-major `a` and a row-major `b`, summed in fp32.
    Index (*thin_gemm_scratch_floats)(const Gemm&);
    void (*thin_gemm)(const Gemm&, float* scratch);
    void (*listed_gemm)(const ListedGemm&);

    /// Writes `count` places of the output: ranges of the table, counted through the kept loops.
    void (*einsum)(const Einsum&, Index first, Index count);
    /// One instruction that is no input or constant, on `n` values of the earlier `results`.
    void (*interpret)(const Instruction&, const float* const* results, float* y, Index n);

    /// `weight` is seen as `in` x `out`.
    void (*sparse_pack)(const Operand& weight, Index in, Index out, Output values, std::int32_t* metadata);
    /// Masks `rows` stored rows, from a multiple of `sparse_word_columns` on.
    void (*sparse_mask)(const SparseMask&, Input x, Output y, Index first, Index rows);
    Index sparse_gemm_rows; ///< The largest `m`.
    Index (*sparse_gemm_scratch_floats)(Index n);
    void (*sparse_gemm)(const SparseGemm&, float* scratch);

    /// Reads only the sizes and the unit, and is enough for fewer tokens too.
    Index (*attention_scratch_floats)(const AttentionHead&, bool backward);
    void (*attention)(const AttentionHead&, TokenRange queries, Output out, float* log_sum_exp, float* scratch);
    void (*attention_backward)(const AttentionHead&, const AttentionGradients&, TokenRange, float* scratch);
    /// Reads only the sizes and formats of the queries, and is enough for fewer of them too.
    Index (*cached_attention_scratch_floats)(const CachedHead&);
    void (*cached_attention)(const CachedHead&, Output out, float* scratch);

    void (*norm)(const Norm&, Input x, Output y, Index rows);
    /// Adds to `d_weight` and `d_bias`, unless they are null. `dx` may be `dy`.
    void (*norm_backward)(const Norm&, Input x, Input dy, Output dx, float* d_weight, float* d_bias, Index rows);

    void (*copy)(Input x, Output y, Index n);
    /// `n` weights from `first` on. Both are whole vectors.
    void (*dequantize)(Input blocks, Index first, Output y, Index n);
    /// Gives the values that storing in `format` with `scale`, and loading again, would.
    void (*round)(Input x, Format format, float scale, float* y, Index n);
    /// Returns the largest finite magnitude. If `bins` is set, counts each value in its exponent's.
    float (*stats)(Input x, Index n, std::int32_t* bins);

    void (*add)(Input a, Input b, Output sum, Index n);
    void (*scale)(Input x, float factor, Output y, Index n);
    /// cap tanh(x / cap)
    void (*soft_cap)(Input x, float cap, Output y, Index n);
    void (*activate)(Activation, Input x, Output y, Index n);
    void (*activate_backward)(Activation, Input x, Input dy, Output dx, Index n);
    void (*gate)(Activation, Input gate, Input up, Output y, Index n);
    void (*gate_backward)(Activation, Input gate, Input up, Input dy, Output d_gate, Output d_up, Index n);
    void (*dropout)(const DropoutMask&, Index row, Input x, Output y, Index n);
    /// Rotates each head of one token. `table` holds head_dim / 2 cosines, then as many sines.
    void (*rotate)(const float* table, bool inverse, Input x, Output y, Index heads, Index head_dim);

    /// Returns the loss of one row. If `d_logits` is set, it receives the gradient times `weight`, and the logits are
    /// lost. It may start where they do. A `softcap` of 0 is none.
    float (*cross_entropy)(float* logits, Index classes, float softcap, Index target, float weight, Output d_logits);
    /// The same for the loss of ops::Distillation.
    float (*distill)(float* logits, Index classes, float softcap, Index target, const TeacherRow& teacher, float weight,
                     Output d_logits);

    /// Of `x` times `factor`.
    double (*sum_squares)(Input x, float factor, Index n);
    void (*adamw)(const AdamWStep&, const Update& update, State mean, State variance);
    /// `velocity` is null when there is no momentum.
    void (*sgd)(const SgdStep&, const Update& update, State velocity);

    void (*sweep)(const Sweep&);
    /// In each pass it adds products of ones to sums in the unit's registers. Then it stores those, which are at most
    /// `most_peak_sums`.
    void (*multiply_add)(Unit, Index passes, float* totals);
};

} // namespace vernier::kernels
