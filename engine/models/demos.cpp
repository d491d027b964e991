#include "engine/models/demos.h"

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
    Demo{"sort", "a two-layer Llama learns to sort twelve digits", sort_config, 32, 1000, 3e-3, add_sort_row},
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
