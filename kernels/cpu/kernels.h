#pragma once

// The CPU kernels. Each runs on the calling thread, allocates nothing and takes any alignment: splitting work across
// threads is the backend's job. Outputs are overwritten unless a comment says otherwise.

#include "kernels/common/types.h"

namespace vernier::kernels {

/// A read-only matrix. One of the two strides is 1.
struct Matrix {
    const float* data;
    Index row_stride;
    Index column_stride;
};

/// c = a * b + bias + addend, and then at most one of the two activation epilogues.
/// `addend`, `activated` and `preactivation` have the shape and row stride of `c`.
struct Gemm {
    Index m, n, k;
    Matrix a, b;
    float* c;
    Index c_stride;
    const float* bias = nullptr;   ///< One value a column.
    const float* addend = nullptr; ///< May be `c`.
    Activation activation = Activation::Relu;
    float* activated = nullptr;           ///< If set, receives activation(c).
    const float* preactivation = nullptr; ///< If set, c is multiplied by activation'(preactivation).
};

/// Layer norm if `centered`, else RMS norm, over rows of `width` values.
struct Norm {
    Index width;
    float epsilon;
    bool centered;
    const float* weight;
    const float* bias; ///< May be null.
};

/// Causal attention of one query head over one sequence.
struct AttentionHead {
    Index tokens;
    Index head_dim;
    Index window; ///< A query sees this many keys, itself included.
    float scale;
    const float* q;
    Index q_stride; ///< From one token to the next; also that of the output and of dq.
    const float* k;
    const float* v;
    Index kv_stride;
    DropoutMask dropout;
    Index first_dropout_row;
};

struct AttentionGradients {
    const float* out;
    const float* log_sum_exp;
    const float* d_out;
    float* dq;
    float* dk;
    float* dv;
    Index dkv_stride;
};

/// Every kernel, compiled for one instruction set. Elementwise kernels may write over an input.
struct KernelSet {
    Index gemm_tile_rows;
    Index gemm_tile_columns;
    /// Reads only the sizes and strides, and is enough for any smaller product too.
    Index (*gemm_scratch_floats)(const Gemm&);
    void (*gemm)(const Gemm&, float* scratch);
    /// Applies the activation epilogue alone, for a product that another library computed.
    void (*gemm_epilogue)(const Gemm&);

    Index (*attention_scratch_floats)(Index tokens, Index head_dim, bool backward);
    void (*attention)(const AttentionHead&, float* out, float* log_sum_exp, float* scratch);
    void (*attention_backward)(const AttentionHead&, const AttentionGradients&, float* scratch);

    void (*norm)(const Norm&, const float* x, float* y, Index rows);
    /// Adds to `d_weight` and `d_bias` (which may be null). `dx` may be `dy`.
    void (*norm_backward)(const Norm&, const float* x, const float* dy, float* dx, float* d_weight, float* d_bias,
                          Index rows);

    void (*add)(const float* a, const float* b, float* sum, Index n);
    void (*activate)(Activation, const float* x, float* y, Index n);
    void (*activate_backward)(Activation, const float* x, const float* dy, float* dx, Index n);
    void (*gate)(Activation, const float* gate, const float* up, float* y, Index n);
    void (*gate_backward)(Activation, const float* gate, const float* up, const float* dy, float* d_gate, float* d_up,
                          Index n);
    void (*dropout)(const DropoutMask&, Index row, const float* x, float* y, Index n);
    /// Rotates each head of one token. `table` holds head_dim / 2 cosines, then as many sines.
    void (*rotate)(const float* table, bool inverse, const float* x, float* y, Index heads, Index head_dim);

    /// Returns the loss of one row. If `d_logits` is set (it may be `logits`), writes the gradient times `weight`.
    float (*cross_entropy)(const float* logits, Index classes, Index target, float weight, float* d_logits);

    double (*sum_squares)(const float* x, Index n);
    void (*adamw)(const AdamWStep&, const float* gradient, float* weight, float* mean, float* variance, Index n);
    /// `velocity` is null when there is no momentum.
    void (*sgd)(const SgdStep&, const float* gradient, float* weight, float* velocity, Index n);
};

} // namespace vernier::kernels
