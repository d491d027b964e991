#include "engine/tools/drift.h"

#include "engine/core/monitor.h"
#include "engine/core/random.h"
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

    template <class Real>
    void add(const std::vector<Real>& expected, const std::vector<Real>& found) {
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const double gap = std::abs(double{expected[i]} - found[i]);
            original += double{expected[i]} * expected[i];
            difference += gap * gap;
            largest = std::max(largest, gap);
        }
    }

    void add(const BlockSource& expected, const BlockSource& found, Index elements) {
        constexpr Index block = block_elements / 8;
        std::vector<double> a;
        std::vector<double> b;
        for (Index first = 0; first < elements; first += block) {
            a.resize(std::min(block, elements - first));
            b.resize(a.size());
            expected(first, DType::F64, std::as_writable_bytes(std::span(a)));
            found(first, DType::F64, std::as_writable_bytes(std::span(b)));
            add(a, b);
        }
    }
};

double share(double part, double whole) {
    return part == 0 ? 0 : std::sqrt(part / whole);
}

void compare_weights(const Workload& workload, const Model& copy, Drift& drift, Monitor& monitor) {
    const std::optional<Lora> lora =
        workload.config.saving.is_adapter ? language_model(*workload.model).config().lora : std::nullopt;
    const bool is_adapter = lora && language_model(copy).config().lora;
    const WeightSource plain = initial_weights(*workload.model, workload.config.seed, workload.config.plan.sparsity);
    const WeightSource exact = is_adapter || !lora ? plain : workload.model->merged(plain);
    const WeightSource written = initial_weights(copy, workload.config.seed);
    std::vector<ParameterSpec> parameters = copy.parameters();
    std::erase_if(parameters, [&](const ParameterSpec& spec) { return spec.is_adapter != is_adapter; });

    Meter meter(monitor, "compare weights", Progress::Unit::Bytes, count_elements(parameters) * size_of(DType::F32));
    Comparison adapted;
    Comparison others;
    Comparison update;
    for (const ParameterSpec& spec : parameters) {
        monitor.throw_if_stopped();
        const bool is_merged = spec.is_linear && lora && lora->modules.contains(spec.module());
        (is_merged ? adapted : others).add(exact(spec), written(spec), spec.shape.elements());
        if (is_merged) {
            update.add(exact(spec), plain(spec), spec.shape.elements());
        }
        meter.advance(spec.shape.elements() * size_of(DType::F32));
    }
    drift.weights = share(adapted.difference + others.difference, adapted.original + others.original);
    if (update.difference > 0) {
        drift.update = share(adapted.difference, update.difference);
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
    const DecoderConfig& config = language_model(copy).config();

    std::vector<std::int32_t> ids(std::min(sample_tokens, config.context_length));
    for (Index i = 0; i < std::ssize(ids); ++i) {
        ids[i] =
            static_cast<std::int32_t>(RandomKey(workload.config.seed).child("drift").below(config.vocabulary_size, i));
    }
    const Row row{.ids = ids, .labels = ids};
    Comparison logits;
    logits.add(logits_of(*workload.model, row, workload, workload.config.plan.sparsity, monitor),
               logits_of(copy, row, workload, {}, monitor));
    drift.logits = share(logits.difference, logits.original);
    drift.largest_logit_change = logits.largest;
    drift.tokens = std::ssize(ids);
}

} // namespace

Drift measure_drift(const Workload& original, const fs::path& folder, Monitor& monitor) {
    Monitor quiet; // The original has given the same warnings.
    const std::unique_ptr<Model> opened = open_model(folder, quiet);
    opened->bind_weights();
    const Model& copy = *opened;
    Drift drift;
    compare_weights(original, copy, drift, monitor);
    if (network_of(copy) == nullptr) {
        compare_logits(original, copy, drift, monitor);
    }
    return drift;
}

} // namespace vernier
