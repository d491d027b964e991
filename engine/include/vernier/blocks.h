#pragma once

// The usual layers and losses. They are written with net.h alone, so any of them can be copied and changed.
//
// A block with a name makes its weights in a module of that name. A width of `inferred` is found from how the result
// is used.

#include <vernier/net.h>

namespace vernier::nn {

inline constexpr Size inferred = 0;

using Activation = Tensor (*)(const Tensor&);

struct LinearOptions {
    bool bias = true;
    Init init = Init::lecun();
};

/// From all of x's output row, so an image needs no flattening.
Tensor linear(const std::string& name, const Tensor& x, Size width = inferred, const LinearOptions& options = {});
/// The same, to a whole row like "heads=4, 16".
Tensor linear(const std::string& name, const Tensor& x, const std::string& row, const LinearOptions& options = {});
/// Linear layers of these widths with the activation after each, and a last one without.
Tensor mlp(const std::string& name, const Tensor& x, const std::vector<Size>& hidden, Size width = inferred,
           Activation activation = relu);
Tensor embedding(const std::string& name, const Tensor& ids, Size width = inferred, const Init& init = Init::normal(1));

Tensor layer_norm(const std::string& name, const Tensor& x, double epsilon = 1e-5);
Tensor rms_norm(const std::string& name, const Tensor& x, double epsilon = 1e-6);
/// Over all axes but the last. Outside training it uses its running statistics, which move by `momentum` each pass.
Tensor batch_norm(const std::string& name, const Tensor& x, double momentum = 0.1, double epsilon = 1e-5);

// Over the last axis.
Tensor softmax(const Tensor& x);
Tensor log_softmax(const Tensor& x);

// For sequences, "tokens | width".

Tensor learned_positions(const std::string& name, const Tensor& x);
Tensor sinusoidal_positions(const Tensor& x);

struct AttentionOptions {
    Size heads = 4;
    Size head_width = 16;
    bool causal = false; ///< A token sees none after it.
    bool rotary = false;
};

Tensor self_attention(const std::string& name, const Tensor& x, const AttentionOptions& options);
/// Each token of x sees all those of `memory`, so it can be neither causal nor rotary.
Tensor cross_attention(const std::string& name, const Tensor& x, const Tensor& memory, const AttentionOptions& options);

struct TransformerOptions {
    Size heads = 4;
    Size head_width = 16;
    Size hidden = 256; ///< Of the MLP.
    double dropout = 0;
    bool rotary = false;
};

// Each branch is normalised first, so the last block needs a norm after it.
Tensor encoder_block(const std::string& name, const Tensor& x, const TransformerOptions& options);
Tensor decoder_block(const std::string& name, const Tensor& x, const TransformerOptions& options);
/// With attention to an encoder's result between its two branches.
Tensor decoder_block(const std::string& name, const Tensor& x, const Tensor& memory, const TransformerOptions& options);

// For images, "height, width, channels".

inline constexpr Size same_padding = -1;

struct ConvOptions {
    Size kernel = 3;
    Size stride = 1;
    Size dilation = 1;
    Size padding = same_padding; ///< On each side. By default, what keeps the size under an odd kernel.
    bool bias = true;
};

Tensor conv2d(const std::string& name, const Tensor& x, Size channels, const ConvOptions& options = {});
/// Each channel has a kernel of its own.
Tensor depthwise_conv2d(const std::string& name, const Tensor& x, const ConvOptions& options = {});
/// MobileNet's: a depthwise and a 1 x 1 convolution, each with batch norm and ReLU.
Tensor separable_block(const std::string& name, const Tensor& x, Size channels, Size stride = 1);

/// A stride of 0 is the window's size. A mean counts the padding as zeros, and a maximum ignores it.
Tensor max_pool(const Tensor& x, Size window = 2, Size stride = 0, Size padding = 0);
Tensor average_pool(const Tensor& x, Size window = 2, Size stride = 0, Size padding = 0);
/// Leaves only the channels.
Tensor global_average_pool(const Tensor& x);

/// ResNet's basic block, which keeps x's shape.
Tensor residual_block(const std::string& name, const Tensor& x);
/// The same with other channels or a stride, and so with a 1 x 1 convolution on its shortcut.
Tensor residual_block(const std::string& name, const Tensor& x, Size channels, Size stride);
/// Convolutions of 3 x 3, each with batch norm and ReLU, and then a maximum over 2 x 2.
Tensor vgg_block(const std::string& name, const Tensor& x, Size channels, Size convolutions = 2);

// Losses, element by element: minimize() takes the mean. net.h has cross_entropy().
Tensor squared_error(const Tensor& predicted, const Tensor& target);
Tensor absolute_error(const Tensor& predicted, const Tensor& target);
Tensor huber(const Tensor& predicted, const Tensor& target, double delta = 1);
/// `target` is a probability.
Tensor binary_cross_entropy(const Tensor& logit, const Tensor& target);
/// `sign` is 1 or -1.
Tensor hinge(const Tensor& score, const Tensor& sign);

} // namespace vernier::nn
