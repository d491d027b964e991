#pragma once

#include "engine/ops/einsum.h"

namespace vernier::ops {

/// How a kernel moves along one axis of an image.
struct Window {
    Index input = 1;
    Index output = 1;
    Index taps = 1;
    Index stride = 1;
    Index dilation = 1;
    Index padding = 0; ///< Before the first element. Whatever a window reaches after the last is zero too.

    /// The length of the axis with its padding.
    [[nodiscard]] Index padded() const {
        return std::max(padding + input, (output - 1) * stride + (taps - 1) * dilation + 1);
    }
};

struct ConvolutionSize {
    Index batch, channels, filters;
    Window down, across;

    [[nodiscard]] Shape image() const { return {batch, down.input, across.input, channels}; }
    [[nodiscard]] Shape kernel() const { return {filters, down.taps, across.taps, channels}; }
    [[nodiscard]] Shape result() const { return {batch, down.output, across.output, filters}; }
    [[nodiscard]] Index pixels() const { return down.output * across.output; }
    [[nodiscard]] Index depth() const { return down.taps * across.taps * channels; }
};

/// A matrix product of a kernel with the windows of an image, which are never stored. Channels come last.
struct Convolution final : Op {
    enum class Pass : std::uint8_t {
        Forward,        ///< (image, kernel) -> result
        ImageGradient,  ///< (d_result, kernel) -> d_image
        KernelGradient, ///< (image, d_result) -> d_kernel
    };

    ConvolutionSize size;
    Pass pass;

    explicit Convolution(const ConvolutionSize& extents, Pass which = Pass::Forward) : size(extents), pass(which) {}

    [[nodiscard]] std::string_view name() const override { return "convolution"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override { return {wanted.input}; }
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

} // namespace vernier::ops
