#include "engine/ops/convolution.h"

#include "engine/ops/checks.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"

#include <array>

namespace vernier::ops {
namespace {

/// From an image to its windows, [batch, down, across, taps down, taps across, channels].
LoopNest unfolding(const ConvolutionSize& size) {
    const auto& [batch, channels, filters, down, across] = size;
    const std::vector<Index> loops{batch, down.output, across.output, down.taps, across.taps, channels};
    const auto along = [](const Window& window, Index place, Index tap) {
        return AxisIndex{window.input, {{place, window.stride}, {tap, window.dilation}}, -window.padding};
    };
    const Access image{{batch, {{0}}}, along(down, 1, 3), along(across, 2, 4), {channels, {{5}}}};
    return {loops, {image}, plain_access(loops, {0, 1, 2, 3, 4, 5})};
}

} // namespace

std::string Convolution::attributes() const {
    constexpr std::array passes{"", "image's gradient, ", "kernel's gradient, "};
    const auto& [batch, channels, filters, down, across] = size;
    return fmt::format("{}{}x{} on {}x{}, stride {}x{}, dilation {}x{}, padding {}x{}, to {}x{}",
                       passes.at(static_cast<std::size_t>(pass)), down.taps, across.taps, down.input, across.input,
                       down.stride, across.stride, down.dilation, across.dilation, down.padding, across.padding,
                       down.output, across.output);
}

Types Convolution::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_floats(inputs[0]);
    const DType dtype = inputs[0].dtype;
    std::array shapes{size.image(), size.kernel(), size.result()};
    if (pass != Pass::Forward) {
        std::swap(shapes.at(pass == Pass::ImageGradient ? 0 : 1), shapes[2]);
    }
    require_type(inputs[0], {dtype, shapes[0]}, "the first operand");
    require_type(inputs[1], {dtype, shapes[1]}, "the second operand");
    return {{dtype, shapes[2]}};
}

double Convolution::flops(const Signature& /*types*/) const {
    return ProductShape{size.batch * size.pixels(), size.filters, size.depth()}.flops();
}

GradientList Convolution::gradient(const GradientRequest& request) const {
    if (pass != Pass::Forward) {
        return Op::gradient(request);
    }
    return {emit(Convolution(size, Pass::ImageGradient), {request.incoming(), request.inputs[1]})[0],
            emit(Convolution(size, Pass::KernelGradient), {request.inputs[0], request.incoming()})[0]};
}

Tensors Convolution::decompose(const Tensors& inputs) const {
    const LoopNest unfold = unfolding(size);
    const auto windows = [&] {
        return reshape(emit(Einsum(unfold), {inputs[0]})[0], size.result().with_columns(size.depth()));
    };
    const auto kernel = [&] { return reshape(inputs[1], {size.filters, size.depth()}); };
    if (pass == Pass::KernelGradient) {
        return {reshape(matmul(inputs[1], windows(), {.a = true}), size.kernel())};
    }
    if (pass == Pass::ImageGradient) {
        return emit(Einsum(unfold.reversed(0)), {reshape(matmul(inputs[0], kernel()), shape_of(unfold.output))});
    }
    const Tensor rows = windows();
    return {matmul(rows, kernel(), {.b = true})};
}

} // namespace vernier::ops
