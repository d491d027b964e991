#pragma once

#include "engine/core/index.h"

namespace vernier::jinja {

/// Bounds the time and the memory of a rendering, alike on every machine. A unit is a byte made or read, and nothing is
/// given back. While one of these lives, its thread's calls of spend() draw on it; so a value pays for itself as it is
/// made, and no filter can forget to.
class Allowance {
public:
    /// What one step of evaluation, or one item of a list, counts for.
    static constexpr Index step = 32;

    explicit Allowance(Index units);
    ~Allowance();
    Allowance(const Allowance&) = delete;
    Allowance& operator=(const Allowance&) = delete;
};

/// Throws an Error if less is left.
void spend(Index units);

} // namespace vernier::jinja
