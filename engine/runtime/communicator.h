#pragma once

#include "engine/core/dtype.h"

#include <algorithm>
#include <string>
#include <vector>

namespace vernier {

/// A tensor in this process's memory.
struct HostTensor {
    std::span<std::byte> bytes;
    DType dtype;
};

/// The processes that train one model together. Every rank must make the same calls in the same order. This class
/// itself is the group of one, in which there is nothing to exchange.
class Communicator {
public:
    /// Where this process stands.
    struct Placement {
        Index rank = 0;
        Index ranks = 1;
        Index on_machine = 1; ///< The ranks that share its memory, with itself.
        Index on_cores = 1;   ///< Those of them that may run on the same cores.
    };

    virtual ~Communicator() = default;

    [[nodiscard]] virtual Placement placement() const { return {}; }
    [[nodiscard]] Index rank() const { return placement().rank; }
    [[nodiscard]] Index ranks() const { return placement().ranks; }
    /// Rank 0 alone talks to the user and writes files.
    [[nodiscard]] bool leads() const { return rank() == 0; }

    /// Begins to replace each tensor by its sum over the ranks, which is made in fp32. The list and the tensors must be
    /// left alone until await_all_reduce(). Neither call allocates.
    virtual void start_all_reduce(std::span<const HostTensor> /*tensors*/) {}
    virtual void await_all_reduce() {}
    virtual void broadcast(std::span<const HostTensor> /*tensors*/, Index /*root*/) {}

    virtual void sum(std::span<double> /*values*/) {}
    /// Each rank's text, by rank. They may differ in length.
    [[nodiscard]] virtual std::vector<std::string> gather(const std::string& own) { return {own}; }
    /// Ends every rank, for when they can no longer be counted on to make the same calls.
    virtual void abort(int /*exit_status*/) {}

    double sum_of(double own) {
        sum({&own, 1});
        return own;
    }

    void broadcast_bytes(std::span<std::byte> bytes, Index root) {
        const HostTensor whole{bytes, DType::I32};
        broadcast({&whole, 1}, root);
    }
};

inline Communicator& alone() {
    static Communicator group;
    return group;
}

/// Consecutive items.
struct Shard {
    Index first;
    Index count;
};

/// A rank's part of `items`. The parts differ by one at most, and the lower ranks have the larger ones.
constexpr Shard shard_of(Index items, Index rank, Index ranks) {
    const Index left_over = items % ranks;
    return {items / ranks * rank + (rank < left_over ? rank : left_over), items / ranks + (rank < left_over ? 1 : 0)};
}

/// The same for rows, which are dealt out a batch at a time.
inline Shard rows_of_rank(Index rows, Index batch, const Communicator& group) {
    const Shard batches = shard_of(ceil_div(rows, batch), group.rank(), group.ranks());
    return {batches.first * batch, std::min(batches.count * batch, rows - batches.first * batch)};
}

} // namespace vernier
