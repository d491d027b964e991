#include <fmt/core.h>

#include <cmath>

#include <vernier/blocks.h>

namespace vernier::nn {
namespace {

/// "2*h + 1*i - 1, 2*w + 1*j - 1": the pixel under tap (i, j) of the window at place (h, w).
std::string under_window(const ConvOptions& options) {
    const Size padding =
        options.padding == same_padding ? options.dilation * (options.kernel - 1) / 2 : options.padding;
    return fmt::format("{0}*h + {1}*i - {2}, {0}*w + {1}*j - {2}", options.stride, options.dilation, padding);
}

Tensor with_bias(const Tensor& y, const ConvOptions& options) {
    return options.bias ? y + y.net().parameter("bias", "?", Init::constant(0)) : y;
}

Tensor pool(const Tensor& x, Size window, Size stride, Size padding, Reduce reduce) {
    const std::string pixel = under_window({window, stride == 0 ? window : stride, 1, padding});
    return einsum(fmt::format("... | {0}, c => ... | h, w, c where i = {1}, j = {1}", pixel, window), x, reduce);
}

/// A bias before a batch norm would only be subtracted again.
Tensor conv_norm(const std::string& suffix, const Tensor& x, Size channels, Size kernel = 3, Size stride = 1) {
    return batch_norm("norm" + suffix,
                      conv2d("conv" + suffix, x, channels, {.kernel = kernel, .stride = stride, .bias = false}));
}

} // namespace

Tensor conv2d(const std::string& name, const Tensor& x, Size channels, const ConvOptions& options) {
    const Scope scope(x.net(), name);
    const std::string filters = channels == inferred ? "?" : std::to_string(channels);
    const Tensor kernel =
        x.net().parameter("weight", fmt::format("{0}, {0}, ? -> {1}", options.kernel, filters), Init::he());
    return with_bias(
        einsum(fmt::format("... | {}, c ; i, j, c -> o => ... | h, w, o", under_window(options)), x, kernel), options);
}

Tensor depthwise_conv2d(const std::string& name, const Tensor& x, const ConvOptions& options) {
    const Scope scope(x.net(), name);
    const Init he = Init::normal(std::sqrt(2.0) / static_cast<double>(options.kernel));
    const Tensor kernel = x.net().parameter("weight", fmt::format("{0}, {0}, ?", options.kernel), he);
    return with_bias(einsum(fmt::format("... | {}, c ; i, j, c => ... | h, w, c", under_window(options)), x, kernel),
                     options);
}

Tensor separable_block(const std::string& name, const Tensor& x, Size channels, Size stride) {
    const Scope scope(x.net(), name);
    const Tensor spread = relu(batch_norm("norm1", depthwise_conv2d("conv1", x, {.stride = stride, .bias = false})));
    return relu(conv_norm("2", spread, channels, 1));
}

Tensor max_pool(const Tensor& x, Size window, Size stride, Size padding) {
    return pool(x, window, stride, padding, Reduce::Max);
}

Tensor average_pool(const Tensor& x, Size window, Size stride, Size padding) {
    return pool(x, window, stride, padding, Reduce::Mean);
}

Tensor global_average_pool(const Tensor& x) {
    return einsum("... | h, w, c => ... | c", x, Reduce::Mean);
}

Tensor residual_block(const std::string& name, const Tensor& x) {
    const Scope scope(x.net(), name);
    const Tensor inner = like(relu(conv_norm("1", x, inferred)), x);
    return relu(like(conv_norm("2", inner, inferred), x) + x);
}

Tensor residual_block(const std::string& name, const Tensor& x, Size channels, Size stride) {
    const Scope scope(x.net(), name);
    const Tensor branch = conv_norm("2", relu(conv_norm("1", x, channels, 3, stride)), channels);
    return relu(branch + conv_norm("_shortcut", x, channels, 1, stride));
}

Tensor vgg_block(const std::string& name, const Tensor& x, Size channels, Size convolutions) {
    const Scope scope(x.net(), name);
    Tensor y = x;
    for (Size i = 1; i <= convolutions; ++i) {
        y = relu(conv_norm(std::to_string(i), y, channels));
    }
    return max_pool(y);
}

} // namespace vernier::nn
