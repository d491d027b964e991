#include "engine/backends/cpu/kernel_builder.h"
#include "engine/core/rounding.h"
#include "engine/ops/cast.h"
#include "engine/ops/statistics.h"

#include <limits>

namespace vernier::cpu {
namespace {

/// A pass over a tensor, with a result for each thread. Maxima and counts come out the same in any order.
class StatsReducer {
public:
    explicit StatsReducer(const Machine& machine) : threads_(machine.threads) {}
    [[nodiscard]] Index workspace_floats() const { return threads_ * Index{sizeof(Findings) / sizeof(float)}; }

    /// Returns the largest finite magnitude, and fills in `bins` if they are given.
    float run(const Call& call, std::int32_t* bins) const {
        const std::span all(reinterpret_cast<Findings*>(call.workspace), threads_);
        std::ranges::fill(all, Findings{});
        const Index elements = call.inputs[0].elements();
        call.for_each(ceil_div(elements, grain), [&](Index task, Index thread) {
            Findings& mine = all[thread];
            const float largest =
                call.kernels->stats(call.in(0) + task * grain, std::min(grain, elements - task * grain),
                                    bins != nullptr ? mine.bins : nullptr);
            mine.largest = std::max(mine.largest, largest);
        });
        for (Index bin = 0; bins != nullptr && bin < kernels::exponent_bins; ++bin) {
            Index count = 0;
            for (const Findings& findings : all) {
                count += findings.bins[bin];
            }
            bins[bin] = static_cast<std::int32_t>(std::min<Index>(count, std::numeric_limits<std::int32_t>::max()));
        }
        return std::ranges::max(all, {}, &Findings::largest).largest;
    }

private:
    struct Findings {
        float largest;
        std::int32_t bins[kernels::exponent_bins];
    };

    static constexpr Index grain = 16 * Call::task_floats;
    Index threads_;
};

BuiltKernel cast(const ops::Cast& /*op*/, const Signature& types, const Machine& machine) {
    const StatsReducer reducer(machine);
    const DType dtype = types.outputs[0].dtype;
    if (!is_scaled(dtype)) {
        return {"one vectorised pass", 0,
                [=](const Call& call) { call.copy(call.in(0), call.out(0), call.inputs[0].elements()); }};
    }
    return {"one pass for the largest value, which sets the scale, and one to convert", reducer.workspace_floats(),
            [=](const Call& call) {
                call.outputs[0].scale() = scale_for(dtype, reducer.run(call, nullptr));
                call.copy(call.in(0), call.out(0), call.inputs[0].elements());
            }};
}

BuiltKernel stats(const ops::Statistics& /*op*/, const Signature& /*types*/, const Machine& machine) {
    static_assert(ops::Statistics::bins == kernels::exponent_bins);
    const StatsReducer reducer(machine);
    return {"a histogram for each thread", reducer.workspace_floats(), [=](const Call& call) {
                *call.out(1).floats() = reducer.run(call, reinterpret_cast<std::int32_t*>(call.outputs[0].data));
            }};
}

} // namespace

void add_format_builders(LoweringTable& table) {
    table.add(cast);
    table.add(stats);
}

} // namespace vernier::cpu
