#include "engine/jobs/drift.h"

#include "engine/core/meter.h"
#include "engine/core/random.h"
#include "engine/jobs/checks/streamed_model.h"
#include "engine/models/weights.h"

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

void compare_weights(Job& job, const Model& copy, Drift& drift, Monitor& monitor) {
    const std::optional<Lora> lora = job.options().lora ? job.model().config().lora : std::nullopt;
    const bool is_adapter = lora && copy.config().lora;
    const WeightSource plain = initial_weights(job.model(), job.options().seed, job.sparsity());
    const WeightSource exact = is_adapter || !lora ? plain : merged_weights(job.model().config(), plain);
    const WeightSource written = initial_weights(copy, job.options().seed);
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
std::vector<float> logits_of(const Model& model, const Row& row, const Job& job, const Sparsity& sparsity,
                             Monitor& monitor) {
    const StagedBatch batch(model.config(), std::span(&row, 1));
    StreamedModel streamed(model, batch, job.open_device(), {.sparsity = sparsity}, job.options().seed);
    const Index head = std::ssize(batch.stages()) - 1;
    for (Index stage = 0; stage < head; ++stage) {
        streamed.run(stage, batch.own_window(), monitor);
    }
    return streamed.run(head, batch.own_window(), monitor);
}

void compare_logits(Job& job, const Model& copy, Drift& drift, Monitor& monitor) {
    const DecoderConfig& config = copy.config();
    const Index vocabulary = config.per_layer.width > 0
                                 ? std::min(config.vocabulary_size, config.per_layer.vocabulary_size)
                                 : config.vocabulary_size;
    std::vector<std::int32_t> ids(std::min(sample_tokens, config.context_length));
    for (Index i = 0; i < std::ssize(ids); ++i) {
        ids[i] = static_cast<std::int32_t>(RandomKey(job.options().seed).child("drift").below(vocabulary, i));
    }
    const Row row{.ids = ids, .labels = ids};
    Comparison logits;
    logits.add(logits_of(job.model(), row, job, job.sparsity(), monitor), logits_of(copy, row, job, {}, monitor));
    drift.logits = share(logits.difference, logits.original);
    drift.largest_logit_change = logits.largest;
    drift.tokens = std::ssize(ids);
}

} // namespace

Drift measure_drift(Job& original, const fs::path& folder, Monitor& monitor) {
    Monitor quiet; // The original has given the same warnings.
    Model copy(folder, quiet);
    copy.bind_weights();
    Drift drift;
    compare_weights(original, copy, drift, monitor);
    if (copy.network() == nullptr) {
        compare_logits(original, copy, drift, monitor);
    }
    return drift;
}

} // namespace vernier
