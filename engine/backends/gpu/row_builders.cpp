#include "engine/backends/gpu/kernel_builder.h"
#include "engine/ops/add.h"
#include "engine/ops/norm.h"

#include <algorithm>

namespace vernier::gpu {
namespace {

constexpr const char* fixed_parts = "rows summed in fixed parts, with no atomics";

/// Many rows go in parts first, so that a narrow tensor still fills the GPU.
void add_up_rows(NodeWriter& node, Matrix x, const Matrix& sum) {
    constexpr Index least_part = 128;
    constexpr Index most_parts = 128;
    if (const Index parts = std::min(x.rows / least_part, most_parts); parts > 1) {
        const Matrix sums = node.scratch_matrix(Format::F32, parts, x.columns);
        node.add(SumRows{x, sums});
        x = sums;
    }
    node.add(SumRows{x, sum});
}

Outcome sum_rows(const ops::SumRows& /*op*/, NodeWriter& node) {
    add_up_rows(node, node.in(0), node.out(0));
    return fixed_parts;
}

Address residual_if(bool exists, const NodeWriter& node) {
    return exists ? node.in(node.input_count() - 1).values : Address{};
}

Outcome norm_pass(const ops::Norm& op, NodeWriter& node, bool has_residual) {
    const bool centered = op.kind == ops::NormKind::Layer;
    node.add(Norm{node.in(0), node.input_count() > (has_residual ? 2 : 1) ? node.in(1).values : Address{},
                  centered ? node.in(2).values : Address{}, node.out(0).values, static_cast<float>(op.epsilon),
                  centered, static_cast<float>(op.offset), residual_if(has_residual, node)});
    return "the mean and the deviation of each row, then a pass over it";
}

Outcome norm_pass(const ops::NormBackward& op, NodeWriter& node, bool has_residual) {
    const bool centered = op.kind == ops::NormKind::Layer;
    const Index dy = node.input_count() - (has_residual ? 2 : 1);
    const Matrix x = node.in(0);
    const Index parts = ceil_div(x.rows, NormBackward::rows_per_part);
    const auto room_for_sums = [&] {
        return Matrix{node.scratch_matrix(Format::F32, 1, parts * x.columns).values, parts, x.columns, x.columns};
    };
    const Index parameters = std::ssize(node.types().outputs) - 1;
    const Matrix weight_sums = parameters > 0 ? room_for_sums() : Matrix{};
    const Matrix bias_sums = parameters > 1 ? room_for_sums() : Matrix{};
    node.add(NormBackward{x, dy > 1 ? node.in(1).values : Address{}, node.in(dy).values, node.out(0).values,
                          weight_sums.values, bias_sums.values, static_cast<float>(op.epsilon), centered,
                          static_cast<float>(op.offset), residual_if(has_residual, node)});
    if (parameters > 0) {
        add_up_rows(node, weight_sums, node.out(1));
    }
    if (parameters > 1) {
        add_up_rows(node, bias_sums, node.out(2));
    }
    return fixed_parts;
}

template <class Pass>
Outcome norm(const Pass& op, NodeWriter& node) {
    return norm_pass(op, node, false);
}

template <class Pass>
Outcome residual_norm(const ops::WithResidual<Pass>& op, NodeWriter& node) {
    return norm_pass(op.pass, node, true);
}

} // namespace

void add_row_builders(LoweringTable& table) {
    table.add(sum_rows);
    table.add(norm<ops::Norm>);
    table.add(norm<ops::NormBackward>);
    table.add(residual_norm<ops::Norm>);
    table.add(residual_norm<ops::NormBackward>);
}

} // namespace vernier::gpu
