#include "engine/tools/drift.h"

#include "engine/core/monitor.h"
#include "engine/models/open_model.h"
#include "engine/models/weights.h"
#include "engine/tools/checks/streamed_model.h"

#include <cmath>

namespace vernier {
namespace {

constexpr Index sample_tokens = 32;

/// Sums of squares.
struct Comparison {
    double original = 0;
    double difference = 0;
    double largest = 0;

    double update = 0; ///< Of the original's distance from its base.
    double along = 0;  ///< The sum of each such distance times the export's.
    double noise = 0;  ///< The variance that rounding gives to that sum.

    void add(double expected, double found, double base = 0) {
        original += expected * expected;
        difference += (expected - found) * (expected - found);
        largest = std::max(largest, std::abs(expected - found));
        update += (expected - base) * (expected - base);
        along += (expected - base) * (found - base);
        noise += std::pow((expected - base) * (found - expected), 2);
    }

    /// Less three standard errors, so that an update which the rounding drowns is not found in it by chance.
    [[nodiscard]] double kept() const { return std::clamp((along - 3 * std::sqrt(noise)) / update, 0.0, 1.0); }

    /// Of the original, the export, and the base if there is one.
    void add(const std::array<BlockSource, 3>& sources, Index elements) {
        constexpr Index block = block_elements / 8;
        std::array<std::vector<double>, 3> values;
        for (Index first = 0; first < elements; first += block) {
            for (std::size_t i = 0; i < values.size(); ++i) {
                values.at(i).resize(std::min(block, elements - first));
                if (sources.at(i)) {
                    sources.at(i)(first, DType::F64, std::as_writable_bytes(std::span(values.at(i))));
                }
            }
            for (std::size_t i = 0; i < values[0].size(); ++i) {
                add(values[0][i], values[1][i], values[2][i]);
            }
        }
    }
};

double share(double part, double whole) {
    return part == 0 ? 0 : std::sqrt(part / whole);
}

void compare_weights(const Workload& workload, const Model& copy, const Model* base, Drift& drift, Monitor& monitor) {
    const std::optional<Lora> lora =
        workload.config.saving.is_adapter ? language_model(*workload.model).config().lora : std::nullopt;
    const bool is_adapter = lora && language_model(copy).config().lora;
    const WeightSource plain = initial_weights(*workload.model, workload.config.seed, workload.config.plan.sparsity);
    const WeightSource exact = is_adapter || !lora ? plain : workload.model->merged(plain);
    const WeightSource written = initial_weights(copy, workload.config.seed);
    std::vector<ParameterSpec> parameters = copy.parameters();
    std::erase_if(parameters,
                  [&](const ParameterSpec& spec) { return is_adapter ? !spec.is_in_adapter() : spec.is_adapter; });

    Meter meter(monitor, "compare weights", Progress::Unit::Bytes, count_elements(parameters) * size_of(DType::F32));
    Comparison adapted;
    Comparison others;
    const WeightSource before = base != nullptr ? initial_weights(*base, workload.config.seed) : plain;
    for (const ParameterSpec& spec : parameters) {
        monitor.throw_if_stopped();
        const bool is_tuned = lora ? spec.is_linear && lora->modules.contains(spec.module())
                                   : base != nullptr && base->weights().contains(spec.name);
        (is_tuned ? adapted : others)
            .add({exact(spec), written(spec), is_tuned ? before(spec) : nullptr}, spec.shape.elements());
        meter.advance(spec.shape.elements() * size_of(DType::F32));
    }
    drift.weights = share(adapted.difference + others.difference, adapted.original + others.original);
    if (adapted.update > 0) {
        drift.update = lora ? std::optional(share(adapted.difference, adapted.update)) : std::nullopt;
        drift.kept = adapted.kept();
    }
}

/// For a window of the vocabulary.
std::vector<float> logits_of(const Model& model, const Row& row, const Workload& workload, const Sparsity& sparsity,
                             Monitor& monitor) {
    const StagedBatch batch(language_model(model).config(), std::span(&row, 1));
    StreamedModel streamed(model, batch, workload.config.device.open(monitor), {.sparsity = sparsity},
                           workload.config.seed);
    const Index head = std::ssize(batch.stages()) - 1;
    for (Index stage = 0; stage < head; ++stage) {
        streamed.run(stage, batch.own_window(), monitor);
    }
    return streamed.run(head, batch.own_window(), monitor);
}

void compare_logits(const Workload& workload, const Model& copy, Drift& drift, Monitor& monitor) {
    const std::vector<std::int32_t> ids =
        random_tokens(language_model(copy).config(), sample_tokens, workload.config.seed);
    const Row row{.ids = ids, .labels = ids};
    Comparison logits;
    const std::vector<float> expected =
        logits_of(*workload.model, row, workload, workload.config.plan.sparsity, monitor);
    const std::vector<float> found = logits_of(copy, row, workload, {}, monitor);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        logits.add(expected[i], found[i]);
    }
    drift.logits = share(logits.difference, logits.original);
    drift.largest_logit_change = logits.largest;
    drift.tokens = std::ssize(ids);
}

} // namespace

Drift measure_drift(const Workload& original, const fs::path& path, Monitor& monitor, const Model* base) {
    Monitor quiet; // The original has given the same warnings.
    const std::unique_ptr<Model> opened = is_gguf(path) && open_gguf(path).metadata.root()["adapter.type"]
                                              ? open_model(original.model->files().name(), quiet, path)
                                              : open_model(path, quiet);
    opened->bind_weights();
    const Model& copy = *opened;
    Drift drift;
    compare_weights(original, copy, base, drift, monitor);
    if (network_of(copy) == nullptr) {
        compare_logits(original, copy, drift, monitor);
    }
    return drift;
}

} // namespace vernier
