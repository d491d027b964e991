#pragma once

#include "engine/core/index.h"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace vernier::dist {

/// All the ranks of Open MPI. The library is loaded only now, so that the program starts on a machine that lacks it.
/// Only the thread that made it may use it. A failure to communicate ends every rank.
class World {
public:
    World();
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    [[nodiscard]] Index rank() const { return rank_; }
    [[nodiscard]] Index ranks() const { return ranks_; }

    /// Returns when every rank has called it. MPI's own calls spin as they wait, and this one sleeps.
    void meet();
    void sum(std::span<float> values);
    void sum(std::span<double> values);
    void broadcast(std::span<std::byte> bytes, Index root);
    [[nodiscard]] std::vector<std::string> gather(const std::string& own);
    /// From any thread.
    void abort(int exit_status);

private:
    struct Library;

    const Library* mpi_;
    int rank_ = 0;
    int ranks_ = 1;
};

} // namespace vernier::dist
