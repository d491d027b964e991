#pragma once

#include "engine/core/random.h"
#include "engine/data/dataset.h"

#include <vernier/array.h>
#include <vernier/net.h>

namespace vernier {

/// A small model, and a task that it can learn in seconds or minutes.
struct Demo {
    std::string_view name;
    std::string_view description;
    std::string_view config; ///< Of a language model: the text of a config.json.
    Index batch;
    Index steps;
    double learning_rate;
    /// For that model. Adds a question and its answer, which depend only on the key. Only the answer has labels.
    void (*add_row)(Dataset&, RandomKey);

    double score;                 ///< The accuracy that it is stated to reach.
    nn::Net (*build)() = nullptr; ///< Of a network, in place of the config.
    /// For that network, unless it reads Fashion-MNIST.
    nn::Arrays (*generate)(nn::Size count, std::uint64_t seed) = nullptr;

    [[nodiscard]] bool reads_images() const { return build != nullptr && generate == nullptr; }
};

std::span<const Demo> demos();
/// The first if `name` is empty. Throws an Error if there is no such demo.
const Demo& find_demo(std::string_view name);

} // namespace vernier
