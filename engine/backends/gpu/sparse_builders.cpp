#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/sparse.h"

namespace vernier::gpu {
namespace {

Outcome sparse_pack(const ops::SparsePack& op, NodeWriter& node) {
    Matrix weight = node.in(0);
    if (op.transposed) {
        weight = node.staged(weight, weight.values.format, weight.columns, weight.rows, true);
    }
    node.add(SparsePack{weight, node.out(0).values, node.integers_out<std::uint32_t>(1)});
    return "a thread for each word of metadata";
}

Outcome sparse_mask(const ops::SparseMask& op, NodeWriter& node) {
    node.add(SparseMask{node.in(0), op.transposed, node.integers<std::uint32_t>(1), node.out(0).values});
    return "one pass";
}

Outcome sparse_matmul(const ops::SparseMatMul& /*op*/, NodeWriter& node) {
    const Matrix x = node.in(0);
    const Matrix values = node.in(1);
    const auto* metadata = node.integers<std::uint32_t>(2);
    const Format format = node.input_format(values);
    const bool has_cores = node.machine().gpu.has_sparse_tensor_cores();
    if (has_cores && size_of(format) == 2 && node.types().arithmetic.accumulation == DType::F32) {
        const Index depth = round_up(x.columns, 32);
        node.add(SparseGemm{node.as(x, format, x.rows, depth), node.as(values, format, values.rows, depth / 2),
                            metadata, node.out(0)});
        return "mma.sp on sparse tensor cores";
    }
    Matrix weight = node.scratch_matrix(format, values.rows, x.columns);
    weight.values.scale = size_of(format) == 1 ? values.values.scale : nullptr;
    node.add(SparseUnpack{values.values, metadata, weight});
    return (has_cores ? "unpacked, because the mma.sp kernel is for bf16 and fp16 with fp32 sums; " : "unpacked; ") +
           node.multiply({x}, {weight, true}, {node.out(0)});
}

} // namespace

void add_sparse_builders(LoweringTable& table) {
    table.add(sparse_pack);
    table.add(sparse_mask);
    table.add(sparse_matmul);
}

} // namespace vernier::gpu
