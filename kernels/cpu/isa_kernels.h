#pragma once

// The members of this instruction set's KernelSet. Their contracts are in kernels.h.

#include "kernels/cpu/kernels.h"
#include "kernels/cpu/simd.h"

namespace vernier::kernels::VERNIER_ISA {

/// The tokens of a sparse product's tile, which has one output: enough sums to hide the latency of adding to one.
constexpr Index sparse_tile_rows = 8 * lanes;

/// The vectors that multiply_add() keeps: more than any core's latency times its multiply-add units, with registers
/// left for the operands.
constexpr Index peak_sums = vector_registers * 3 / 4;

Blocking gemm_blocks(const Gemm& problem);
Index gemm_scratch_floats(const Gemm& problem);
void gemm(const Gemm& problem, float* scratch);
Index gemm_packed_floats(const Gemm& problem, Side side);
Operand gemm_packed(const Gemm& problem, Side side, const float* copy);
void gemm_pack(const Gemm& problem, Side side, const Operand& to);
void gemm_finish(const Gemm& problem, const float* sums, Index stride);
Index matvec_scratch_floats(const Gemm& problem);
void matvec(const Gemm& problem, float* scratch);
/// A part of that: `x` times a k x n matrix in blocks.
void times_blocks(const float* x, const Operand& b, Index n, Index k, float* sums);
/// The same for a column-major `b`, in integers. It needs AVX2.
void times_levels(const float* x, const Operand& b, Index n, Index k, float* sums, float* scratch);
Index integer_matvec_scratch_floats(Index k);
Index thin_gemm_scratch_floats(const Gemm& problem);
void thin_gemm(const Gemm& problem, float* scratch);
void listed_gemm(const ListedGemm& problem);

void einsum(const Einsum& problem, Index first, Index count);
void interpret(const Instruction& instruction, const float* const* results, float* y, Index n);

void sparse_pack(const Operand& weight, Index in, Index out, Output values, std::int32_t* metadata);
void sparse_mask(const SparseMask& mask, Input x, Output y, Index first, Index rows);
Index sparse_gemm_scratch_floats(Index n);
void sparse_gemm(const SparseGemm& problem, float* scratch);

Index attention_scratch_floats(const AttentionHead& head, bool backward);
void attention(const AttentionHead& head, TokenRange queries, Output out, float* log_sum_exp, float* scratch);
void attention_backward(const AttentionHead& head, const AttentionGradients& gradients, TokenRange range,
                        float* scratch);
Index cached_attention_scratch_floats(const CachedHead& head);
void cached_attention(const CachedHead& head, Output out, float* scratch);

void norm(const Norm& spec, Input x, Output y, Index rows);
void norm_backward(const Norm& spec, Input x, Input dy, Output dx, float* d_weight, float* d_bias, Index rows);

void copy(Input x, Output y, Index n);
void dequantize(Input blocks, Index first, Output y, Index n);
/// `length` weights of each of some stored rows, into lines that are `stride` apart.
void dequantize_lines(const Operand& blocks, Index lines, Index length, float* to, Index stride);
void round(Input x, Format format, float scale, float* y, Index n);
float stats(Input x, Index n, std::int32_t* bins);

void add(Input a, Input b, Output sum, Index n);
void scale(Input x, float factor, Output y, Index n);
void soft_cap(Input x, float cap, Output y, Index n);
void activate(Activation kind, Input x, Output y, Index n);
void activate_backward(Activation kind, Input x, Input dy, Output dx, Index n);
void gate(Activation kind, Input gate, Input up, Output y, Index n);
void gate_backward(Activation kind, Input gate, Input up, Input dy, Output d_gate, Output d_up, Index n);
void dropout(const DropoutMask& mask, Index row, Input x, Output y, Index n);
void rotate(const float* table, bool inverse, Input x, Output y, Index heads, Index head_dim);

float cross_entropy(float* logits, Index classes, float softcap, Index target, float weight, Output d_logits);
float distill(float* logits, Index classes, float softcap, Index target, const TeacherRow& teacher, float weight,
              Output d_logits);

double sum_squares(Input x, float factor, Index n);
void adamw(const AdamWStep& step, const Update& update, State mean, State variance);
void sgd(const SgdStep& step, const Update& update, State velocity);

void sweep(const Sweep& arrays);
void multiply_add(Unit unit, Index passes, float* totals);

} // namespace vernier::kernels::VERNIER_ISA
