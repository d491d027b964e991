#pragma once

#include "engine/core/shape.h"
#include "engine/nn/network/network.h"
#include "engine/nn/network/pattern.h"

namespace vernier::network {

struct Axis {
    Index size; ///< Or per_batch.
    std::string label;
};

/// All that inference has found out about a step.
struct Form {
    PerRow<std::vector<Axis>> rows;
    Index classes = 0; ///< If above 0, it holds integers below this.
    /// What each variable of its einsum stands for: one size, or those of a row.
    std::map<std::string, std::vector<Index>> variables;

    /// In the order of memory.
    [[nodiscard]] std::vector<Index> sizes() const;
    [[nodiscard]] Shape shape(Index batch) const;
    /// Whether its first axis is that of the examples, and no other is.
    [[nodiscard]] bool is_per_example() const;
    /// "batch, t=12 | 64"
    [[nodiscard]] std::string text() const;
};

/// A network whose every size is known.
struct ShapedNetwork {
    Network network;
    std::vector<Form> forms;
};

/// Whether what it computes for one example can depend on the others of its micro-batch, as under a batch norm.
bool mixes_examples(const ShapedNetwork& shaped);

/// Throws an Error that names the two ops and the two axes of a conflict, or an axis that nothing determines.
ShapedNetwork infer_shapes(Network network);

} // namespace vernier::network
