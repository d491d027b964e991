#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/sparse.h"

namespace vernier::cpu {
namespace {

BuiltKernel sparse_pack(const ops::SparsePack& op, const Signature& types, const Machine& machine) {
    const ops::SparseLayout layout(types.inputs[0].shape, op.transposed);
    const Index grain = round_up(ceil_div(Call::task_floats, layout.in), machine.isa->kernels->gemm_tile_columns);
    return {"one pass, a vector of outputs at a time", 0, [=](const Call& call) {
                const kernels::Operand weight{call.in(0), layout.offset(0, 1), layout.offset(1, 0)};
                auto* metadata = reinterpret_cast<std::int32_t*>(call.outputs[1].data);
                call.for_ranges(layout.out, grain, [&](Index first, Index count) {
                    call.kernels->sparse_pack(weight.from(0, first), layout.in, count,
                                              call.out(0) + first * layout.in / 2, metadata + first * layout.words());
                });
            }};
}

BuiltKernel sparse_mask(const ops::SparseMask& op, const Signature& types, const Machine& /*machine*/) {
    const Shape& stored = types.inputs[0].shape;
    const ops::SparseLayout layout(stored, op.transposed);
    const Index grain = round_up(ceil_div(Call::task_floats, stored.columns()), kernels::sparse_word_columns);
    return {"one vectorised pass", 0, [=, rows = stored.rows()](const Call& call) {
                const kernels::SparseMask mask{call.integers(1), layout.out, layout.in, layout.transposed};
                call.for_ranges(rows, grain, [&](Index first, Index count) {
                    call.kernels->sparse_mask(mask, call.in(0), call.out(0), first, count);
                });
            }};
}

/// Cuts a sparse product into tasks, each a block of the result. No sum is split, so the threads do not change it.
class SparseProduct {
public:
    SparseProduct(const Signature& types, const Machine& machine)
        : types_(types),
          layout_({types.inputs[1].shape.rows(), types.inputs[0].shape.columns()}, false),

          height_(machine.isa->kernels->sparse_gemm_rows),

          width_(block_width(layout_.out, ceil_div(machine.threads, ceil_div(types.inputs[0].shape.rows(), height_)))),
          scratch_floats_(whole_lines(machine.isa->kernels->sparse_gemm_scratch_floats(width_))) {}

    [[nodiscard]] Index scratch_floats() const { return scratch_floats_; }

    void run(const Call& call) const {
        const Index strips = ceil_div(call.rows(0), height_);
        call.for_each(strips * ceil_div(layout_.out, width_), [&](Index task, Index thread) {
            call.kernels->sparse_gemm(block(call, task % strips * height_, task / strips * width_),
                                      call.workspace + thread * scratch_floats_);
        });
    }

private:
    /// Each block transposes its tokens anew, so blocks are as wide as leaves their sums in L2 and no thread idle.
    static Index block_width(Index outputs, Index wanted_blocks) {
        constexpr Index widest = 768;
        constexpr Index multiple = 64;
        return round_up(ceil_div(outputs, std::max(wanted_blocks, ceil_div(outputs, widest))), multiple);
    }

    [[nodiscard]] kernels::Operand rows_of(const Call& call, Index input, Index first) const {
        const TensorType& type = types_.inputs[input];
        return kernels::Operand{call.in(input), type.shape.columns(), 1, input_rounding(types_.arithmetic, type.dtype)}
            .from(first, 0);
    }

    [[nodiscard]] kernels::SparseGemm block(const Call& call, Index token, Index output) const {
        return {.m = std::min(height_, call.rows(0) - token),
                .n = std::min(width_, layout_.out - output),
                .k = layout_.in,
                .a = rows_of(call, 0, token),
                .values = rows_of(call, 1, output),
                .metadata = call.integers(2) + output * layout_.words(),
                .c = call.out(0) + (token * layout_.out + output),
                .c_stride = layout_.out,
                .accumulation = kernel_format(types_.arithmetic.accumulation)};
    }

    Signature types_;
    ops::SparseLayout layout_;
    Index height_;
    Index width_;
    Index scratch_floats_;
};

BuiltKernel sparse_matmul(const ops::SparseMatMul& /*op*/, const Signature& types, const Machine& machine) {
    const SparseProduct product(types, machine);
    return {"2:4 GEMM along the tokens, with a block of sums for each thread",
            product.scratch_floats() * machine.threads, [=](const Call& call) { product.run(call); }};
}

} // namespace

void add_sparse_builders(LoweringTable& table) {
    table.add(sparse_pack);
    table.add(sparse_mask);
    table.add(sparse_matmul);
}

} // namespace vernier::cpu
