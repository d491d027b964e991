#pragma once

#include "engine/tools/tuning/lone_kernel.h"

namespace vernier {

/// How far two kernels of one node may be apart if they differ only in the order of their sums, as the L2 norm of the
/// difference over that of the output.
double reordering_tolerance(const Op& op, const Signature& types);

/// The largest such ratio among some float tensors. It is infinite if an element is finite in only one of the two.
double largest_difference(Stream& stream, const Types& types, const Buffers& actual, const Buffers& expected);

} // namespace vernier
