#pragma once

#include "engine/backends/cuda/kernel_builder.h"

namespace vernier::cuda {

/// fp8 products need each extent to be a multiple of this, and the other tensor-core products are fastest so.
constexpr Index product_multiple = 16;

/// The format in which the node's products take this operand.
Format input_format(const NodeWriter& node, const Matrix& operand);

/// Adds the launches of a b through the epilogue, in the node's arithmetic. The tensors may have any formats, shapes
/// and transposes: this stages whatever cuBLASLt could not take. Returns how, in words for the user.
std::string multiply(NodeWriter& node, const gpu::Gemm::Operand& a, const gpu::Gemm::Operand& b,
                     const gpu::Epilogue& epilogue);

/// The same for so many products, whose matrices follow each other in the rows of `a`, `b` and `result`.
std::string multiply_batch(NodeWriter& node, const gpu::Gemm::Operand& a, const gpu::Gemm::Operand& b,
                           const Matrix& result, Index batch);

} // namespace vernier::cuda
