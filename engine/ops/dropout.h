#pragma once

#include "engine/core/random.h"
#include "engine/graph/builder.h"

namespace vernier::ops {

/// The run-time input that dropout draws from: the bits of a RandomKey, low word first.
inline TensorType random_key_type() {
    return {DType::I32, {2}};
}

/// One place in a model where dropout applies. Its mask is a function of the run-time key, the site and the element,
/// so it is made again wherever it is needed and never stored.
struct DropoutSite {
    double rate = 0;
    Index id = 0;
    /// If above 0, an operand before the key gives each token's place in a padded batch with rows of this length. It
    /// then gets the mask that it would have there, however the batch is cut into micro-batches.
    Index row_tokens = 0;

    /// How many operands it adds to an op's, at their end.
    [[nodiscard]] Index operands() const { return row_tokens > 0 ? 2 : 1; }

    [[nodiscard]] RandomKey key(std::int32_t low, std::int32_t high) const;
    /// Element (row, column) is kept if key.child(row).word(column) is at least this.
    [[nodiscard]] std::uint32_t threshold() const;
    [[nodiscard]] double scale() const { return 1 / (1 - rate); }
    /// What the element is multiplied by: 0 or scale(). `key_input` is the run-time input, as a reference sees it.
    [[nodiscard]] double factor(std::span<const double> key_input, Index row, Index column) const;
    void check(const TensorType& key_input) const;
};

/// (x, places?, key) -> x with some elements zeroed and the rest scaled up.
struct Dropout final : Op {
    DropoutSite site;

    explicit Dropout(DropoutSite where) : site(where) {}

    [[nodiscard]] std::string_view name() const override { return "dropout"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

Tensor dropout(Tensor x, Tensor key, DropoutSite site, std::optional<Tensor> places = {});

} // namespace vernier::ops
