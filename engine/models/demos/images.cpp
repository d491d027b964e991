#include "engine/models/demos/networks.h"

namespace vernier::examples {
namespace {

using namespace nn;

/// Fashion-MNIST's pixels go from 0 to 255, with a mean of 73 and a standard deviation of 90.
Tensor image_of(const Net& net) {
    return (net.input("image", "height=28, width=28, 1") - 73) / 90;
}

Net classifier(const Tensor& features) {
    const Net& net = features.net();
    const Tensor logits = linear("head", features);
    net.output("logits", logits);
    net.minimize(cross_entropy(logits, net.integers("label", 10)));
    return net;
}

} // namespace

Net lenet() {
    Tensor x = image_of(Net());
    x = max_pool(relu(conv2d("conv1", x, 6, {.kernel = 5})));
    x = max_pool(relu(conv2d("conv2", x, 16, {.kernel = 5, .padding = 0})));
    x = relu(linear("fc1", x, 120, {.init = Init::he()}));
    x = relu(linear("fc2", x, 84, {.init = Init::he()}));
    return classifier(x);
}

Net resnet() {
    Tensor x = image_of(Net());
    x = relu(batch_norm("stem.norm", conv2d("stem.conv", x, 16, {.bias = false})));
    x = residual_block("blocks.0", x);
    x = residual_block("blocks.1", x, 32, 2);
    x = residual_block("blocks.2", x, 64, 2);
    return classifier(global_average_pool(x));
}

Net mobilenet() {
    Tensor x = image_of(Net());
    x = relu(batch_norm("stem.norm", conv2d("stem.conv", x, 32, {.stride = 2, .bias = false})));
    x = separable_block("blocks.0", x, 64);
    x = separable_block("blocks.1", x, 128, 2);
    x = separable_block("blocks.2", x, 128);
    x = separable_block("blocks.3", x, 256, 2);
    return classifier(global_average_pool(x));
}

} // namespace vernier::examples
