#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (tensors...) -> the same tensors, in the same memory, after an exchange with the other ranks. On one rank, which is
/// all that a reference can see, they stay as they are.
struct Collective final : Op {
    enum class Kind : std::uint8_t {
        AllReduce,      ///< The steps after it go on while the sums are made, and must not touch them.
        AwaitAllReduce, ///< All that have been started.
        Broadcast,
    };

    Kind kind;
    Index root; ///< Of a broadcast.

    explicit Collective(Kind which, Index from = 0) : kind(which), root(from) {}

    [[nodiscard]] std::string_view name() const override;
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override { return inputs; }
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 0; }
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] bool is_collective() const override { return true; }
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
