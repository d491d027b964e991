#pragma once

#include "engine/ops/statistics.h"
#include "engine/runtime/executable.h"

namespace vernier {

/// What one tensor held in one step. Measured.
struct TensorNumerics {
    std::string name; ///< As a policy pins it.
    DType dtype = DType::F32;
    Phase phase = Phase::Forward;
    Index elements = 0;
    Index zeros = 0;
    Index non_finite = 0;
    double largest = 0; ///< Finite magnitude.
    Tally losses;
    /// The other elements, by the power of two at or below their magnitude.
    int least_exponent = 0;
    std::vector<Index> histogram;

    [[nodiscard]] double share(Index count) const { return static_cast<double>(count) / static_cast<double>(elements); }
    /// Empty unless it is a weight that an optimizer meant to change.
    [[nodiscard]] std::optional<double> share_rounded_away() const;
};

/// A second way to run an executable's steps, which probes each tensor as it is written and counts what storing it
/// lost. The results are bit for bit the same, and a step that is not probed pays nothing.
class Probes {
public:
    struct Reading {
        ValueId value;
        TensorNumerics numerics;
    };

    explicit Probes(Executable& executable);
    ~Probes() { executable_->stream().drain(); }
    Probes(const Probes&) = delete;
    Probes& operator=(const Probes&) = delete;

    /// As the executable's. Step 0 starts afresh, and probes the parameters.
    void run_steps(Index first, Index end);
    /// Waits, and returns what was found since step 0, in the order in which it was written.
    [[nodiscard]] std::vector<Reading> readings();

private:
    struct Probe {
        ValueId value;
        Index step; ///< That writes it. -1 for a parameter.
        KernelRequest request;
        std::unique_ptr<Kernel> kernel;
    };

    void plan_probe(ValueId value, Index step);
    [[nodiscard]] BufferView tallies_of(const Node& node) const;

    Executable* executable_;
    ops::Statistics stats_;
    std::unique_ptr<Buffer> findings_;
    std::unique_ptr<Buffer> tallies_; ///< One for each value.
    std::unique_ptr<Buffer> workspace_;
    std::vector<Probe> probes_;
    std::vector<std::unique_ptr<Kernel>> kernels_; ///< One a step. Null for a view.
    Index steps_run_ = 0;
};

} // namespace vernier
