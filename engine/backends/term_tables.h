#pragma once

// An ops::Map, in the form that the kernels of every backend take.

#include "engine/ops/einsum.h"
#include "engine/ops/map.h"
#include "kernels/common/formula.h"
#include "kernels/common/loops.h"

namespace vernier {

/// A loop nest in the form that the kernels of every backend take. See kernels::Terms.
class TermTables {
public:
    explicit TermTables(const ops::LoopNest& nest);

    /// `place(vector)` gives a pointer to a table where the kernel can read it.
    template <class Place>
    [[nodiscard]] kernels::Terms placed(const Place& place) const {
        return {lane_,  run_,           place(kept_),        std::ssize(kept_), place(summed_), std::ssize(summed_),
                sums(), place(ranges_), std::ssize(ranges_), place(terms_)};
    }

    /// The parts of the output, each of which is one element or one run along the lane.
    [[nodiscard]] Index places() const;
    [[nodiscard]] std::string describe() const;

private:
    [[nodiscard]] Index sums() const;
    void list_terms(const ops::LoopNest& nest, const std::vector<kernels::Loop>& loops,
                    const std::vector<bool>& listed);

    kernels::Loop lane_;
    kernels::Loop run_;
    std::vector<kernels::Loop> kept_;
    std::vector<kernels::Loop> summed_;
    std::vector<kernels::TermRange> ranges_;
    std::vector<kernels::Term> terms_;
};

/// The nest that sends each maximum's gradient back: from the maxima and their shares, to the elements of x.
ops::LoopNest routing_of(const ops::LoopNest& maximum);

std::vector<kernels::Instruction> instructions_of(const ops::Formula& formula);

/// The loops of `to`, moving as `a` through a tensor that broadcasts to it. There is at least one.
std::vector<kernels::Loop> broadcast_loops(const Shape& from, const Shape& to);

} // namespace vernier
