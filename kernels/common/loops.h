#pragma once

// A nest of loops, as the tables that kernels walk. They lie in the memory of the device.

#include "kernels/common/types.h"

namespace vernier::kernels {

/// A loop, and how far each of its turns moves through the two operands and the output.
struct Loop {
    Index extent = 1;
    Index a = 0;
    Index b = 0;
    Index out = 0;
};

struct Offsets {
    Index a = 0;
    Index b = 0;
    Index out = 0;
};

/// One term of a sum: where it lies in the operands.
struct Term {
    Index a, b;
};

/// An element of the output, and the range of terms that make it.
struct TermRange {
    Index out, first, end;
};

enum class Combine : std::uint8_t {
    Sum,     ///< Of a b.
    Max,     ///< Of a. It keeps a NaN.
    Matches, ///< The sum of b, or of 1, over the terms whose a equals `own`.
};

/// An einsum, as the terms of each element of its output. What strides cannot say, like padding and overlapping
/// windows, is listed in the tables, so no kernel checks a bound or writes an element twice.
struct Terms {
    Loop lane; ///< The innermost loop. It is summed if it does not move through the output.
    Loop run;  ///< A summed loop.
    const Loop* kept;
    Index kept_count;
    const Loop* summed;
    Index summed_count;
    Index sums; ///< The product of the extents of `summed`.
    const TermRange* ranges;
    Index range_count;
    const Term* terms;
};

/// Where the `turn`th point of some loops lies. The last loop is the fastest.
[[gnu::always_inline]] constexpr Offsets offsets_at(const Loop* loops, Index count, Index turn) {
    Offsets at;
    for (Index i = count - 1; i >= 0; turn /= loops[i--].extent) {
        const Index counter = turn % loops[i].extent;
        at = {at.a + counter * loops[i].a, at.b + counter * loops[i].b, at.out + counter * loops[i].out};
    }
    return at;
}

} // namespace vernier::kernels
