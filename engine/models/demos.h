#pragma once

#include "engine/core/random.h"
#include "engine/io/dataset.h"

namespace vernier {

/// A small model and a task that it can learn in seconds. A row is a question and its answer, and only the answer
/// has labels.
struct Demo {
    std::string_view name;
    std::string_view description;
    std::string_view config; ///< The text of a config.json.
    Index batch;
    Index steps;
    double learning_rate;
    /// Adds one row, which depends only on the key.
    void (*add_row)(Dataset&, RandomKey);
};

std::span<const Demo> demos();
/// The first if `name` is empty. Throws an Error if there is no such demo.
const Demo& find_demo(std::string_view name);

} // namespace vernier
