#pragma once

#include "engine/train/open_workload.h"

namespace vernier {

/// Measures policies on some rows against fp32, whose gradient it keeps on the host.
class GradientGauge {
public:
    struct Reading {
        double error = 0;   ///< The relative L2 distance of the gradients. Infinite if the step is not finite.
        double seconds = 0; ///< For the forward and backward phases, if the gauge is timed.
    };

    /// The workload's weights are bound. A timed gauge takes each step twice, because the first touches fresh memory.
    /// Throws an Error if the fp32 gradient is zero or not finite.
    GradientGauge(const Workload& workload, std::vector<Row> rows, bool timed, Monitor& monitor);

    [[nodiscard]] Reading fp32() const { return {0, fp32_seconds_}; }
    [[nodiscard]] Reading measure(const Policy& policy) const;

private:
    /// Empty if the step is not finite.
    [[nodiscard]] std::optional<double> run(const Policy& policy,
                                            const std::function<void(std::span<const float>)>& visit) const;

    const Workload* workload_;
    Monitor* monitor_;
    std::vector<Row> rows_;
    bool timed_;
    std::vector<float> exact_;
    double exact_squares_ = 0;
    double fp32_seconds_ = 0;
};

} // namespace vernier
