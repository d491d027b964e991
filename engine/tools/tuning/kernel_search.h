#pragma once

#include "engine/tools/tuning/lone_kernel.h"

namespace vernier {

/// How far two kernels of one node may be apart if they differ only in the order of their sums, as the L2 norm of the
/// difference over that of the output.
double reordering_tolerance(const Op& op, const Signature& types);

/// The largest such ratio among some float tensors. It is infinite if an element is finite in only one of the two.
double largest_difference(Stream& stream, const Types& types, const Buffers& actual, const Buffers& expected);

/// One way to run a node, and what became of it.
struct KernelCandidate {
    enum class Verdict : std::uint8_t {
        Default,
        Faster, ///< Than the best before it.
        NotFaster,
        Pruned, ///< By the cost model, and so not timed.
        OutOfTime,
        Unavailable,
        Wrong, ///< Its output is too far from the default's.
    };

    Settings settings;
    Verdict verdict = Verdict::Default;
    double predicted = 1; ///< Its last knob's effect, as in Alternative.
    std::string note;     ///< The kernel in words, or why it is unavailable.
    bool is_native = false;
    std::optional<double> difference; ///< From the default's output, measured.
    std::optional<Timing> timing;
};

std::string_view name_of(KernelCandidate::Verdict verdict);

struct SearchedKernel {
    std::vector<KernelCandidate> candidates; ///< The default first, which is always timed.
    Settings best;
    double time_ratio = 1; ///< The best's time over the default's, from timings that were taken in turns.
    double tolerance = 0;  ///< Of a candidate's difference.
};

/// Turns one knob at a time, the most promising first, and keeps each turn that makes the kernel faster. It reads the
/// request's inputs, which should hold real values, and writes to buffers of its own. It starts no candidate that it
/// expects to end after `seconds`.
SearchedKernel search_kernel(Device& device, const KernelRequest& request, bool tries_providers, double seconds,
                             const Monitor& monitor);

} // namespace vernier
