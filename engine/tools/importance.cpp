#include "engine/tools/importance.h"

#include "engine/models/language_model.h"
#include "engine/tools/checks/streamed_model.h"

#include <Eigen/Core>

namespace vernier {

void measure_importance(const Workload& workload, Monitor& monitor) {
    constexpr Index tokens = 256;
    const DecoderConfig& config = language_model(*workload.model).config();
    const std::vector<std::int32_t> ids =
        random_tokens(config, tokens, workload.config.seed + 1); // Not those of the drift.
    const Row row{.ids = ids, .labels = ids};
    const StagedBatch batch(config, std::span(&row, 1), true);
    StreamedModel streamed(*workload.model, batch, workload.config.device.open(monitor),
                           {.sparsity = workload.config.plan.sparsity}, workload.config.seed);
    const std::vector<ParameterSpec> parameters = workload.model->parameters();
    const Index stages = std::ssize(batch.stages()) - 1;
    Meter meter(monitor, "weigh inputs", Progress::Unit::Cases, stages);
    for (Index stage = 0; stage < stages; ++stage) {
        streamed.run(stage, batch.own_window(), monitor);
        for (const ParameterSpec& spec : parameters) {
            const auto found = streamed.carried().find(StagedBatch::input_of(spec.name));
            if (found == streamed.carried().end()) {
                continue;
            }
            const Eigen::Map<const Eigen::ArrayXXf> inputs(
                found->second.data(), std::ssize(found->second) / std::ssize(ids), std::ssize(ids));
            // The first token's are unlike any other's, and would drown them.
            Eigen::ArrayXf squares = inputs.rightCols(std::ssize(ids) - 1).square().rowwise().mean();
            // Real text may have a use for an input that these left idle.
            squares = squares / squares.mean() + 0.01F;
            if (squares.allFinite()) {
                workload.model->importance[spec.name] = {squares.begin(), squares.end()};
            }
        }
        meter.advance(1);
    }
}

} // namespace vernier
