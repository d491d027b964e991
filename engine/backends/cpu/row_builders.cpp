#include "engine/backends/cpu/kernel_builder.h"
#include "engine/ops/add.h"
#include "engine/ops/norm.h"
#include "engine/ops/rope.h"

#include <fmt/core.h>

#include <cmath>

namespace vernier::cpu {
namespace {

/// `body(call, row, width)` works on one row of the first output.
template <class Body>
BuiltKernel row_by_row(const Signature& types, Body body) {
    return {"one vectorised pass a row", 0, [=, shape = types.outputs[0].shape](const Call& call) {
                call.for_rows(call.outputs[0].rows(), shape.columns(),
                              [&](Index row) { body(call, row, shape.columns()); });
            }};
}

/// Sums over the rows of a tensor, in parts. The parts depend on the shape alone and are added in order, so the result
/// does not depend on the threads.
class RowSums {
public:
    RowSums(const Shape& shape, Index count)
        : width_(shape.columns()), count_(count), parts_(std::min(most_parts, ceil_div(shape.rows(), part_rows(1)))) {}

    [[nodiscard]] Index stride() const { return whole_lines(width_); }
    [[nodiscard]] Index workspace_floats() const { return parts_ * count_ * stride(); }
    [[nodiscard]] std::string describe() const { return fmt::format("rows summed in up to {} fixed parts", parts_); }

    /// `body(first_row, rows, sums)` adds to `count` vectors, stride() apart. The totals go to consecutive outputs.
    template <class Body>
    void run(const Call& call, Index first_output, const Body& body) const {
        const Index length = part_rows(call.rows(0));
        call.for_ranges(call.rows(0), length, [&](Index first, Index rows) {
            float* sums = call.workspace + first / length * count_ * stride();
            std::fill_n(sums, count_ * stride(), 0.0F);
            body(first, rows, sums);
        });
        for (Index i = 0; i < count_; ++i) {
            float* total = call.workspace + i * stride();
            for (Index part = 1; part * length < call.rows(0); ++part) {
                call.kernels->add(total, total + part * count_ * stride(), total, width_);
            }
            call.kernels->copy(total, call.out(first_output + i), width_);
        }
    }

private:
    static constexpr Index most_parts = 64;
    [[nodiscard]] Index part_rows(Index rows) const {
        return std::max(ceil_div(rows, most_parts), ceil_div(Call::task_floats, width_));
    }

    Index width_, count_, parts_;
};

BuiltKernel add_bias(const ops::AddBias& /*op*/, const Signature& types, const Machine& /*machine*/) {
    return row_by_row(types, [](const Call& call, Index row, Index width) {
        call.kernels->add(call.in(0) + row * width, call.in(1), call.out(0) + row * width, width);
    });
}

BuiltKernel sum_rows(const ops::SumRows& /*op*/, const Signature& types, const Machine& /*machine*/) {
    const RowSums sums(types.inputs[0].shape, 1);
    return {sums.describe(), sums.workspace_floats(), [=, width = types.inputs[0].shape.columns()](const Call& call) {
                sums.run(call, 0, [&](Index first, Index rows, float* sum) {
                    for (Index row = first; row < first + rows; ++row) {
                        call.kernels->add(sum, call.in(0) + row * width, sum, width);
                    }
                });
            }};
}

/// For either pass, from the element `at` on. Of the weight and the bias, the first `parameters` follow x among the
/// inputs.
template <class Pass>
kernels::Norm norm_spec(const Pass& op, const Call& call, Index parameters, bool has_residual, Index at) {
    return {.width = call.inputs[0].columns,
            .epsilon = static_cast<float>(op.epsilon),
            .centered = op.kind == ops::NormKind::Layer,
            .weight = parameters > 0 ? call.in(1) : kernels::Input{},
            .bias = parameters > 1 ? call.in(2) : kernels::Input{},
            .offset = static_cast<float>(op.offset),
            .residual = has_residual ? call.in(std::ssize(call.inputs) - 1) + at : kernels::Input{}};
}

BuiltKernel norm_pass(const ops::Norm& op, const Signature& types, bool has_residual) {
    const Index width = types.inputs[0].shape.columns();
    const Index parameters = std::ssize(types.inputs) - (has_residual ? 2 : 1);
    return {"a few rows at a time", 0, [=](const Call& call) {
                call.for_ranges(call.rows(0), ceil_div(Call::task_floats, width), [&](Index first, Index rows) {
                    const Index at = first * width;
                    call.kernels->norm(norm_spec(op, call, parameters, has_residual, at), call.in(0) + at,
                                       call.out(0) + at, rows);
                });
            }};
}

BuiltKernel norm_pass(const ops::NormBackward& op, const Signature& types, bool has_residual) {
    const Index width = types.inputs[0].shape.columns();
    const Index dy = std::ssize(types.inputs) - (has_residual ? 2 : 1);
    const Index parameters = std::ssize(types.outputs) - 1;
    const RowSums sums(types.inputs[0].shape, parameters);
    return {sums.describe(), sums.workspace_floats(), [=](const Call& call) {
                sums.run(call, 1, [&](Index first, Index rows, float* sum) {
                    const Index at = first * width;
                    call.kernels->norm_backward(norm_spec(op, call, dy - 1, has_residual, at), call.in(0) + at,
                                                call.in(dy) + at, call.out(0) + at, parameters > 0 ? sum : nullptr,
                                                parameters > 1 ? sum + sums.stride() : nullptr, rows);
                });
            }};
}

template <class Pass>
BuiltKernel norm(const Pass& op, const Signature& types, const Machine& /*machine*/) {
    return norm_pass(op, types, false);
}

template <class Pass>
BuiltKernel residual_norm(const ops::WithResidual<Pass>& op, const Signature& types, const Machine& /*machine*/) {
    return norm_pass(op.pass, types, true);
}

BuiltKernel dropout(const ops::Dropout& op, const Signature& types, const Machine& /*machine*/) {
    return row_by_row(types, [site = op.site](const Call& call, Index row, Index width) {
        call.kernels->dropout(dropout_mask(site, call.last_integers()), place_of(site, call, row),
                              call.in(0) + row * width, call.out(0) + row * width, width);
    });
}

BuiltKernel rope_table(const ops::RopeTable& op, const Signature& types, const Machine& /*machine*/) {
    BuiltKernel built = row_by_row(types, [op](const Call& call, Index token, Index width) {
        float* cosines = call.out(0).floats() + token * width;
        for (Index i = 0; i < width / 2; ++i) {
            const double angle = call.integers(0)[token] * op.frequencies[i];
            cosines[i] = static_cast<float>(op.magnitude * std::cos(angle));
            cosines[width / 2 + i] = static_cast<float>(op.magnitude * std::sin(angle));
        }
    });
    built.reason = "in fp64, because an angle of thousands of radians has few fp32 digits left";
    return built;
}

BuiltKernel rope(const ops::Rope& op, const Signature& types, const Machine& /*machine*/) {
    const Shape& shape = types.inputs[0].shape;
    return {"one vectorised pass a token", 0, [inverse = op.inverse, heads = shape[2], d = shape[3]](const Call& call) {
                call.for_rows(call.rows(1), heads * d, [&](Index token) {
                    const Index at = token * heads * d;
                    call.kernels->rotate(call.in(1).floats() + token * d, inverse, call.in(0) + at, call.out(0) + at,
                                         heads, d);
                });
            }};
}

} // namespace

void add_row_builders(LoweringTable& table) {
    table.add(add_bias);
    table.add(sum_rows);
    table.add(norm<ops::Norm>);
    table.add(norm<ops::NormBackward>);
    table.add(residual_norm<ops::Norm>);
    table.add(residual_norm<ops::NormBackward>);
    table.add(dropout);
    table.add(rope_table);
    table.add(rope);
}

} // namespace vernier::cpu
