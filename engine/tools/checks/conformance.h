#pragma once

#include "engine/ops/cases.h"
#include "engine/results/case_result.h"
#include "engine/runtime/device.h"
#include "engine/runtime/plan.h"

#include <map>

namespace vernier {

/// What a case must give, worked out once in fp64 on the reference backend.
class CaseOracle {
public:
    explicit CaseOracle(ops::Case checked);

    /// Runs the case in fp32, on poisoned memory. Compares every output and gradient with the reference's, and the
    /// gradients also with finite differences of the reference's outputs.
    [[nodiscard]] CaseResult check(Device& device) const;
    /// Runs the case under a policy, and checks it a node at a time.
    [[nodiscard]] CaseResult check(Device& device, const Policy& policy) const;

private:
    using Values = std::map<std::string, std::vector<double>>;

    /// The slope of the objective along a direction in one input.
    struct Slope {
        std::string gradient;
        std::vector<double> direction;
        double value;
    };

    [[nodiscard]] Graph build(DType dtype, bool with_gradients) const;
    [[nodiscard]] double objective(const Values& outputs) const;
    [[nodiscard]] double tolerance() const;
    void draw_inputs(const Graph& graph);
    void measure_slopes(Device& reference);
    [[nodiscard]] static Values run(const PlanPtr& plan, Device& device, const Values& inputs);

    ops::Case case_;
    Values inputs_; ///< With a random weight for each output: the objective is their weighted sum.
    Values expected_;
    std::vector<Slope> slopes_;
};

} // namespace vernier
