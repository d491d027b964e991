#include "engine/backends/cpu/serial_gemm.h"

namespace vernier::cpu {

SerialGemm::SerialGemm(const kernels::Gemm& largest, const Machine& machine) : kernels_(machine.isa->kernels) {
    const bool in_blocks = is_block(largest.b.values.format);
    const std::array rows{Index{1}, kernels::most_thin, std::max(largest.m, kernels::most_thin)};
    for (std::size_t kind = 0; kind < rows.size(); ++kind) {
        kernels::Gemm product = largest;
        product.m = rows.at(kind);
        product.blocking = machine.blocking;
        if (in_blocks && kind != 1 && machine.integer_unit != kernels::Unit::Fma) {
            product.blocking.unit = machine.integer_unit;
        }
        product.blocking = blocks_.at(kind) = kernels_->gemm_blocks(product);
        for (Index turns = 0; turns < (in_blocks ? 1 : 4); ++turns) {
            const bool is_matvec = kind == 0 && product.a.column_stride == 1;
            scratch_floats_ =
                std::max(scratch_floats_, whole_lines(is_matvec ? kernels_->matvec_scratch_floats(product)
                                                                : kernels_->gemm_scratch_floats(product)));
            kernels::Operand& turned = turns % 2 == 0 ? product.a : product.b;
            std::swap(turned.row_stride, turned.column_stride);
        }
    }
}

void SerialGemm::run(kernels::Gemm product, float* scratch) const {
    const bool is_matvec = product.m == 1 && product.a.column_stride == 1;
    product.blocking = blocks_.at(is_matvec ? 0 : (product.m <= kernels::most_thin ? 1 : 2));
    is_matvec ? kernels_->matvec(product, scratch) : kernels_->gemm(product, scratch);
}

} // namespace vernier::cpu
