#pragma once

#include "engine/core/monitor.h"
#include "engine/data/dataset.h"
#include "engine/formats/files.h"
#include "engine/options/options.h"
#include "engine/results/case_result.h"
#include "engine/results/events.h"

#include <map>

namespace vernier {

/// A few steps of a small transformer, and what they give on the reference device.
class TrainingOracle {
public:
    /// The families that it has a model of. Between them they use every op of a decoder.
    [[nodiscard]] static std::vector<std::string_view> families();

    explicit TrainingOracle(std::string_view family);

    /// Trains on the device that `options` names, under its policy, and compares each loss, each gradient norm and the
    /// weights' change with the reference's in fp32.
    [[nodiscard]] CaseResult check(const RunOptions& options, Monitor& monitor);

private:
    struct Run {
        std::vector<StepEvent> steps;
        std::vector<double> change; ///< Of every weight.
    };

    [[nodiscard]] RunOptions for_this_model(RunOptions options) const;
    [[nodiscard]] Run train(const RunOptions& options, Monitor& monitor) const;
    [[nodiscard]] const Run& on_reference(const std::string& policy);

    TemporaryFolder folder_;
    Dataset data_;
    std::map<std::string, Run> references_; ///< By policy.
};

/// The seconds of a step of a model that is just large enough to keep a laptop's GPU busy, with the device's defaults.
double time_a_step(const std::string& device, Monitor& monitor);

} // namespace vernier
