// Lets the Python tests and benchmarks reach the modelling library.
//
//   networks_probe write FOLDER                   saves each network below as NAME.json
//   networks_probe run GRAPH FOLDER [KEY VALUE]…  with FOLDER's weights and data, saves its results there

#include "engine/models/demos/networks.h"

#include <functional>
#include <iostream>
#include <span>

#include <vernier/train.h>

using namespace vernier;
using namespace vernier::nn;

namespace {

struct Case {
    std::string shape; ///< Of its input.
    std::function<Tensor(const Tensor&)> build;
};

/// With a parameter added, whose gradient is then that of the input.
Tensor variable(const Net& net, const std::string& name, const std::string& shape) {
    const Tensor x = net.input(name, shape);
    return x + net.parameter(name + "_shift", shape);
}

std::map<std::string, Case> dense_cases() {
    const auto target = [](const Tensor& x) { return x.net().input("target", "5"); };
    return {
        {"linear", {"3, 5", [](const Tensor& x) { return linear("a", x, 7); }}},
        {"mlp", {"5", [](const Tensor& x) { return mlp("a", x, {9, 8}, 3, silu); }}},
        {"layer_norm", {"3 | 12", [](const Tensor& x) { return layer_norm("a", x); }}},
        {"rms_norm", {"3 | 12", [](const Tensor& x) { return rms_norm("a", x); }}},
        {"softmax", {"3 | 2, 7", [](const Tensor& x) { return softmax(x) + log_softmax(x); }}},
        {"pointwise",
         {"3 | 5",
          [](const Tensor& x) {
              return where(greater(x, 0.1), gelu(tanh(x)), sigmoid(x) / sqrt(x * x + 1)) - exp(-x);
          }}},
        {"broadcast",
         {"3 | 4 -> 2, 5",
          [](const Tensor& x) {
              return x * x.net().parameter("a", "1, 5") + x.net().parameter("b", "3 | 4 ->") -
                     x.net().parameter("c", "");
          }}},
        {"shared",
         {"5",
          [](const Tensor& x) {
              const Tensor w = x.net().parameter("w", "5 -> 5");
              return matmul(w, tanh(matmul(w, x)));
          }}},
        {"summed_weights",
         {"5", [](const Tensor& x) { return x * (x.net().parameter("a", "5") + x.net().parameter("b", "5")); }}},
        {"layout",
         {"4, 6",
          [](const Tensor& x) {
              return permute(
                  reshape(concat({slice(x, 1, 1, 3), slice(x, 1, -1), slice(x, -2, 0, to_end, 2)}, 1), "5, ?, 3"),
                  {2, 0, 1});
          }}},
        {"embedding",
         {"3 | 6",
          [](const Tensor& x) {
              const Tensor ids = x.net().integers("ids", 6, "3 |");
              return x * embedding("a", ids) + one_hot(ids);
          }}},
        {"squared_error", {"5", [=](const Tensor& x) { return squared_error(x, target(x)); }}},
        {"absolute_error", {"5", [=](const Tensor& x) { return absolute_error(x, target(x)); }}},
        {"huber", {"5", [=](const Tensor& x) { return huber(x, target(x), 0.7); }}},
        {"binary_cross_entropy",
         {"5", [=](const Tensor& x) { return binary_cross_entropy(x * 60, sigmoid(target(x))); }}},
        {"hinge", {"5", [=](const Tensor& x) { return hinge(x, where(greater(target(x), 0), 1, -1)); }}},
    };
}

std::map<std::string, Case> sequence_cases() {
    const auto memory = [](const Tensor& x) { return variable(x.net(), "memory", "4 | 10"); };
    const std::string tokens = "6 | 12";
    const TransformerOptions block{.heads = 2, .head_width = 8, .hidden = 20};
    return {
        {"positions", {tokens, [](const Tensor& x) { return sinusoidal_positions(learned_positions("a", x)); }}},
        {"self_attention", {tokens, [](const Tensor& x) { return self_attention("a", x, {2, 8}); }}},
        {"rotary_attention", {tokens, [](const Tensor& x) { return self_attention("a", x, {2, 8, true, true}); }}},
        {"cross_attention", {tokens, [=](const Tensor& x) { return cross_attention("a", x, memory(x), {2, 8}); }}},
        {"encoder_block", {tokens, [=](const Tensor& x) { return encoder_block("a", x, block); }}},
        {"decoder_block", {tokens, [=](const Tensor& x) { return decoder_block("a", x, block); }}},
        {"cross_decoder_block", {tokens, [=](const Tensor& x) { return decoder_block("a", x, memory(x), block); }}},
    };
}

std::map<std::string, Case> image_cases() {
    const std::string image = "9, 8, 3";
    return {
        {"conv2d", {image, [](const Tensor& x) { return conv2d("a", x, 5); }}},
        {"strided_conv2d", {image, [](const Tensor& x) { return conv2d("a", x, 5, {3, 2, 2, 1}); }}},
        {"depthwise_conv2d", {image, [](const Tensor& x) { return depthwise_conv2d("a", x, {.stride = 2}); }}},
        {"batch_norm", {image, [](const Tensor& x) { return batch_norm("a", x); }}},
        {"max_pool", {image, [](const Tensor& x) { return max_pool(x, 3, 2, 1); }}},
        {"average_pool", {image, [](const Tensor& x) { return average_pool(x); }}},
        {"global_average_pool", {image, global_average_pool}},
        {"separable_block", {image, [](const Tensor& x) { return separable_block("a", x, 5, 2); }}},
        {"residual_block", {image, [](const Tensor& x) { return residual_block("a", x); }}},
        {"strided_residual_block", {image, [](const Tensor& x) { return residual_block("a", x, 5, 2); }}},
        {"vgg_block", {image, [](const Tensor& x) { return vgg_block("a", x, 5); }}},
    };
}

void write(const std::string& folder) {
    for (const auto& cases : {dense_cases(), sequence_cases(), image_cases()}) {
        for (const auto& [name, each] : cases) {
            const Net net;
            const Tensor y = each.build(variable(net, "x", each.shape));
            net.output("y", y);
            net.minimize(y * like(net.input("weighting", "... | ... -> ..."), y));
            net.save((folder + '/').append(name).append(".json"));
        }
    }
    using namespace examples;
    for (const auto& [name, build] : std::map<std::string, Net (*)()>{
             {"moons", moons}, {"seq2seq", seq2seq}, {"lenet", lenet}, {"resnet", resnet}, {"mobilenet", mobilenet}}) {
        build().save((folder + '/').append(name).append(".json"));
    }
}

void run(const std::string& graph, const std::string& folder, const Options& options) {
    const Arrays data = load(folder + "/data.safetensors");
    Model model(graph, options);
    model.set_weights(load(folder + "/weights.safetensors"));
    save(model.predict(data), folder + "/outputs.safetensors");
    save({{"loss", Array({}, {model.step(data, 0)}, Type::F64)}}, folder + "/loss.safetensors");
    save(model.gradients(), folder + "/gradients.safetensors");
    save(model.weights(), folder + "/after.safetensors");
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.at(0) == "write") {
        write(words.at(1));
        return 0;
    }
    Options options{{"policy", "fp32"}};
    for (std::size_t i = 3; i < words.size(); i += 2) {
        options[words[i]] = words.at(i + 1);
    }
    run(words.at(1), words.at(2), options);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
