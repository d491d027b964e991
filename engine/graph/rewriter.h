#pragma once

#include "engine/graph/builder.h"

namespace vernier {

/// Builds a new graph from an old one, node by node. The sources, outputs and updates carry over by themselves, and
/// a replacement keeps the name and role of the value that it replaces.
class Rewriter {
public:
    explicit Rewriter(const Graph& old);

    [[nodiscard]] Builder& builder() { return builder_; }
    [[nodiscard]] bool has(ValueId old) const { return replacements_[index_of(old)].has_value(); }
    /// The replacements of these old values, which must exist.
    [[nodiscard]] Tensors operator()(const std::vector<ValueId>& old);

    void replace(const std::vector<ValueId>& old, const Tensors& replacements);
    /// Adds a node whose inputs and outputs are ids of the old graph.
    void copy(const Node& node);

    [[nodiscard]] Graph finish();

private:
    [[nodiscard]] ValueId replacement(ValueId old) const;

    const Graph* old_;
    Builder builder_;
    std::vector<std::optional<ValueId>> replacements_;
};

} // namespace vernier
