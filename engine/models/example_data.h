#pragma once

// The data of a run whose model is a network.

#include "engine/data/run_data.h"
#include "engine/nn/network/inference.h"

namespace vernier {

/// Either path may be empty.
RunData read_example_data(const std::string& training, const std::string& validation,
                          const network::ShapedNetwork& network);

/// For timing: normal floats, and classes that are equally likely.
Dataset random_examples(const network::ShapedNetwork& network, Index count, RandomKey key);

} // namespace vernier
