// The steps that read no other's values: inputs, weights and numbers.

#include "engine/core/strings.h"
#include "engine/nn/network/inference.h"
#include "engine/nn/network/lowering.h"
#include "engine/ops/layout.h"

#include <cmath>

namespace vernier::network {
namespace {

void infer_input(Inference& in) {
    Solver& solver = in.solver();
    const Pattern shape = parse_shape(in.step().text("shape"));
    for (const RowKind kind : all_rows) {
        std::vector<Solver::Part> parts = in.declared(shape, kind);
        if (kind == Batch) {
            parts.emplace(parts.begin(), solver.dim("the axis of examples of " + in.step().title(), per_batch));
        }
        solver.joined(in.result().rows.at(kind), parts);
    }
    if (const Index classes = in.step().whole("classes"); classes > 0) {
        in.result().classes = solver.dim("the number of classes of " + in.step().title(), classes);
    }
}

Lowered lower_input(Lowering& out) {
    return out.fed(std::string(port::data) + out.step().name,
                   {out.form().classes > 0 ? DType::I32 : DType::F32, out.shape()});
}

void infer_weight(Inference& in) {
    Solver& solver = in.solver();
    const Pattern shape = parse_shape(in.step().text("shape"));
    for (const RowKind kind : all_rows) {
        solver.joined(in.result().rows.at(kind), in.declared(shape, kind));
    }
    solver.add([&solver, row = in.result().rows[Input]](Guess guess) {
        if (!solver.axes(row) && guess == Guess::NoInputRow) {
            solver.joined(row, {});
        }
        return solver.axes(row).has_value();
    });
}

Lowered lower_weight(Lowering& out) {
    const ParameterSpec spec = spec_of(out.step(), out.form());
    return ops::reshape(out.builder().source(spec.name, {DType::F32, spec.shape}, Role::Parameter), out.shape());
}

void infer_scalar(Inference& in) {
    for (const Dims row : in.result().rows) {
        in.solver().joined(row, {});
    }
}

Lowered lower_constant(Lowering& out) {
    return out.step().number("value");
}

Lowered lower_count(Lowering& out) {
    return static_cast<double>(out.shape(0).elements());
}

double elements_of(const std::vector<Axis>& row) {
    double count = 1;
    for (const Axis& axis : row) {
        count *= static_cast<double>(axis.size);
    }
    return count;
}

} // namespace

ParameterSpec spec_of(const Step& step, const Form& form) {
    const Shape shape = form.shape(1);
    ParameterSpec spec{step.name, shape.rank() == 0 ? Shape{1} : shape};
    if (step.layer_kind == "state") {
        spec.mean = step.number("value");
        spec.is_buffer = spec.is_state = true;
        return spec;
    }
    const std::string& init = step.text("init");
    const double scale = step.number("scale");
    const double fan_in = elements_of(form.rows[Input]);
    if (init == "constant") {
        spec.mean = scale;
    } else if (scale < 0) {
        throw bad_input("{}: the scale of a random start cannot be negative", step.title());
    } else if (init == "normal") {
        spec.deviation = scale;
    } else if (init == "uniform") {
        spec.bound = scale;
    } else if (init == "he" || init == "lecun") {
        spec.deviation = scale * std::sqrt((init == "he" ? 2 : 1) / fan_in);
    } else if (init == "xavier") {
        spec.bound = scale * std::sqrt(6 / (fan_in + elements_of(form.rows[Output])));
    } else {
        throw bad_input("{}: its init is '{}', and must be constant, normal, uniform, he, lecun or xavier",
                        step.title(), excerpt(init));
    }
    return spec;
}

std::vector<LayerKind> source_layer_kinds() {
    using enum Attribute::Kind;
    return {
        {"input", {""}, {{"shape"}, {"classes", Whole, 0, 1 << 24}}, infer_input, lower_input},
        {"parameter", {""}, {{"shape"}, {"init"}, {"scale", Number}}, infer_weight, lower_weight},
        {"state", {""}, {{"shape"}, {"value", Number}}, infer_weight, lower_weight},
        {"constant", {""}, {{"value", Number}}, infer_scalar, lower_constant},
        {"count", {"a"}, {}, infer_scalar, lower_count},
    };
}

} // namespace vernier::network
