#pragma once

// The members of this instruction set's KernelSet. Their contracts are in kernels.h.

#include "kernels/cpu/kernels.h"

namespace vernier::kernels::VERNIER_ISA {

Index gemm_scratch_floats(const Gemm& problem);
void gemm(const Gemm& problem, float* scratch);
void gemm_epilogue(const Gemm& problem);

Index attention_scratch_floats(Index tokens, Index head_dim, bool backward);
void attention(const AttentionHead& head, float* out, float* log_sum_exp, float* scratch);
void attention_backward(const AttentionHead& head, const AttentionGradients& gradients, float* scratch);

void norm(const Norm& spec, const float* x, float* y, Index rows);
void norm_backward(const Norm& spec, const float* x, const float* dy, float* dx, float* d_weight, float* d_bias,
                   Index rows);

void add(const float* a, const float* b, float* sum, Index n);
void activate(Activation kind, const float* x, float* y, Index n);
void activate_backward(Activation kind, const float* x, const float* dy, float* dx, Index n);
void gate(Activation kind, const float* gate, const float* up, float* y, Index n);
void gate_backward(Activation kind, const float* gate, const float* up, const float* dy, float* d_gate, float* d_up,
                   Index n);
void dropout(const DropoutMask& mask, Index row, const float* x, float* y, Index n);
void rotate(const float* table, bool inverse, const float* x, float* y, Index heads, Index head_dim);

float cross_entropy(const float* logits, Index classes, Index target, float weight, float* d_logits);

double sum_squares(const float* x, Index n);
void adamw(const AdamWStep& step, const float* gradient, float* weight, float* mean, float* variance, Index n);
void sgd(const SgdStep& step, const float* gradient, float* weight, float* velocity, Index n);

} // namespace vernier::kernels::VERNIER_ISA
