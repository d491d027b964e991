#include "engine/models/demos.h"

#include "engine/models/demos/networks.h"

#include <algorithm>
#include <array>

namespace vernier {
namespace {

constexpr std::string_view sort_config = R"({
  "model_type": "llama",
  "vocab_size": 11,
  "max_position_embeddings": 32,
  "hidden_size": 64,
  "intermediate_size": 128,
  "num_hidden_layers": 2,
  "num_attention_heads": 4,
  "num_key_value_heads": 2,
  "initializer_range": 0.08,
  "bos_token_id": null,
  "eos_token_id": null
}
)";

/// Twelve digits, a separator, and the digits in order.
void add_sort_row(Dataset& data, RandomKey key) {
    constexpr Index digits = 12;
    constexpr std::int32_t separator = 10;
    std::vector<std::int32_t> ids(2 * digits + 1, separator);
    for (Index i = 0; i < digits; ++i) {
        ids[i] = ids[digits + 1 + i] = static_cast<std::int32_t>(key.below(10, i));
    }
    std::sort(ids.begin() + digits + 1, ids.end());
    std::vector<std::int32_t> labels = ids;
    std::fill_n(labels.begin(), digits + 1, no_label);
    data.add({ids, labels});
}

constexpr std::array all_demos{
    Demo{"sort", "a two-layer Llama learns to sort twelve digits", sort_config, 32, 1000, 3e-3, add_sort_row, 0.95},
    Demo{"moons", "an MLP tells two noisy half circles apart", "", 64, 400, 2e-2, nullptr, 0.97, examples::moons,
         examples::moons_data},
    Demo{"seq2seq", "an encoder and a decoder learn to reverse twelve digits", "", 32, 600, 3e-3, nullptr, 0.95,
         examples::seq2seq, examples::seq2seq_data},
    Demo{"lenet", "LeNet-5 learns the ten kinds of clothes in Fashion-MNIST", "", 64, 9000, 3e-3, nullptr, 0.89,
         examples::lenet},
    Demo{"resnet", "a ResNet of three blocks learns Fashion-MNIST", "", 64, 2700, 1e-2, nullptr, 0.90,
         examples::resnet},
    Demo{"mobilenet", "a MobileNet of four blocks learns Fashion-MNIST", "", 64, 2700, 1e-2, nullptr, 0.89,
         examples::mobilenet},
};

} // namespace

std::span<const Demo> demos() {
    return all_demos;
}

const Demo& find_demo(std::string_view name) {
    const auto* found = name.empty() ? all_demos.begin() : std::ranges::find(all_demos, name, &Demo::name);
    if (found == all_demos.end()) {
        throw bad_input("there is no demo named '{}'; see `vernier demo --list`", name);
    }
    return *found;
}

} // namespace vernier
