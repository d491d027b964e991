#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/microbenchmarks.h"
#include "kernels/cpu/panels.h"

namespace vernier::kernels::VERNIER_ISA {

// Constant-initialised: no code of this instruction set runs until the dispatcher has chosen it.
extern constinit const KernelSet kernel_set{
    .lanes = lanes,
    .gemm_tile_rows = tile_rows,
    .gemm_tile_columns = tile_columns,
    .gemm_blocks = gemm_blocks,
    .gemm_scratch_floats = gemm_scratch_floats,
    .gemm = gemm,
    .gemm_finish = gemm_finish,
    .matvec_scratch_floats = matvec_scratch_floats,
    .matvec = matvec,
    .thin_gemm_scratch_floats = thin_gemm_scratch_floats,
    .thin_gemm = thin_gemm,
    .listed_gemm = listed_gemm,
    .einsum = einsum,
    .interpret = interpret,
    .sparse_pack = sparse_pack,
    .sparse_mask = sparse_mask,
    .sparse_gemm_rows = sparse_tile_rows,
    .sparse_gemm_scratch_floats = sparse_gemm_scratch_floats,
    .sparse_gemm = sparse_gemm,
    .attention_scratch_floats = attention_scratch_floats,
    .attention = attention,
    .attention_backward = attention_backward,
    .cached_attention_scratch_floats = cached_attention_scratch_floats,
    .cached_attention = cached_attention,
    .norm = norm,
    .norm_backward = norm_backward,
    .copy = copy,
    .round = round,
    .survey = survey,
    .add = add,
    .scale = scale,
    .soft_cap = soft_cap,
    .activate = activate,
    .activate_backward = activate_backward,
    .gate = gate,
    .gate_backward = gate_backward,
    .dropout = dropout,
    .rotate = rotate,
    .cross_entropy = cross_entropy,
    .sum_squares = sum_squares,
    .adamw = adamw,
    .sgd = sgd,
    .sweep = sweep,
    .multiply_add_sums = peak_sums * lanes,
    .multiply_add = multiply_add,
    .multiply_add_pairs = multiply_add_pairs,
};

} // namespace vernier::kernels::VERNIER_ISA
