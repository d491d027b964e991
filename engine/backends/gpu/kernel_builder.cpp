#include "engine/backends/gpu/kernel_builder.h"

#include <algorithm>

namespace vernier::gpu {
namespace {

Matrix matrix_at(std::byte* data, const TensorType& type, kernels::Tally* tally) {
    Address values{data, kernel_format(type.dtype), nullptr, tally};
    if (is_scaled(type.dtype)) {
        values.scale = reinterpret_cast<float*>(data + scale_offset(type.shape.elements()));
    }
    return {values, type.shape.rows(), type.shape.columns(), type.shape.columns()};
}

} // namespace

Matrix NodeWriter::in(Index i) const {
    return matrix_at(binding_->inputs[i], types_->inputs[i], nullptr);
}

Matrix NodeWriter::out(Index i) const {
    return matrix_at(binding_->outputs[i], types_->outputs[i], kernels::advanced(binding_->tallies, i));
}

DropoutSite NodeWriter::dropout(const ops::DropoutSite& site) const {
    return {{site.rate > 0 ? integers(input_count() - 1) : nullptr, site.id},
            site.threshold(),
            static_cast<float>(site.scale()),
            site.rate > 0 && site.row_tokens > 0 ? integers(input_count() - 2) : nullptr,
            static_cast<int>(site.row_tokens)};
}

void NodeWriter::add_copy(const Matrix& from, const Matrix& to) {
    if (from.values.data != to.values.data) {
        add(Copy{flat(from), flat(to)});
    }
}

std::byte* NodeWriter::scratch_bytes(Index bytes, Index alignment) {
    std::byte* start = binding_->workspace + taken_;
    // Counting the most padding that could be needed keeps the total independent of where the workspace lies.
    taken_ = checked_sum(taken_, round_up(bytes, operand_alignment) + alignment - operand_alignment);
    most_taken_ = std::max(most_taken_, taken_);
    return start + (-reinterpret_cast<std::uintptr_t>(start) & (alignment - 1));
}

Matrix NodeWriter::scratch_matrix(Format format, Index rows, Index columns) {
    const Index stride = round_up(columns, operand_alignment / size_of(format));
    return {{scratch_bytes(checked_product(rows, stride * size_of(format))), format}, rows, columns, stride};
}

Matrix NodeWriter::staged(const Matrix& matrix, Format format, Index rows, Index columns, bool transposes) {
    Matrix copy = scratch_matrix(format, rows, columns);
    copy.values.scale = format == matrix.values.format ? matrix.values.scale : nullptr;
    add(Copy{matrix, copy, transposes});
    return copy;
}

Matrix NodeWriter::as(const Matrix& matrix, Format format, Index rows, Index columns) {
    const bool is_ready = matrix.values.format == format && matrix.rows == rows && matrix.columns == columns;
    return is_ready ? matrix : staged(matrix, format, rows, columns);
}

Format NodeWriter::input_format(const Matrix& operand) const {
    const DType input = types_->arithmetic.input;
    return is_scaled(input) ? operand.values.format : kernel_format(input);
}

Matrix NodeWriter::as_operand(const Matrix& matrix, Index rows, Index columns) {
    const bool is_staged = machine().stages_operands && !is_block(matrix.values.format);
    return is_staged ? as(matrix, input_format(matrix), rows, columns) : matrix;
}

Matrix flat(const Matrix& matrix) {
    const Index elements = matrix.rows * matrix.columns;
    return {matrix.values, 1, elements, elements};
}

const LoweringTable& lowering_table() {
    static const LoweringTable table = [] {
        LoweringTable all;
        add_attention_builders(all);
        add_cache_builders(all);
        add_einsum_builders(all);
        add_expert_builders(all);
        add_layout_builders(all);
        add_loss_builders(all);
        add_matmul_builders(all);
        add_optimizer_builders(all);
        add_pointwise_builders(all);
        add_recurrence_builders(all);
        add_row_builders(all);
        add_sparse_builders(all);
        return all;
    }();
    return table;
}

} // namespace vernier::gpu
