#include "engine/models/weights.h"

#include "engine/core/monitor.h"
#include "engine/core/platform.h"
#include "engine/core/quantization.h"
#include "engine/core/random.h"
#include "engine/core/thread_pool.h"
#include "engine/models/derived_weights.h"
#include "engine/models/pruning.h"
#include "engine/models/rearranged.h"

#include <algorithm>

namespace vernier {
namespace {

/// Each value depends on the seed, the parameter's name and its own index, and so not on the threads.
void draw(const ParameterSpec& spec, Index seed, Index first, DType dtype, std::span<std::byte> to, ThreadPool& pool) {
    const Index count = elements_in(dtype, std::ssize(to));
    constexpr Index grain = 4096;
    const RandomKey key = RandomKey(seed).child("weights").child(spec.name);
    std::vector<double> values(count, spec.mean);
    pool.for_each(spec.deviation > 0 || spec.bound > 0 ? ceil_div(count, grain) : 0, [&](Index task, Index /*thread*/) {
        for (Index i = task * grain; i < std::min(count, (task + 1) * grain); ++i) {
            if (spec.bound > 0) {
                values[i] += spec.bound * (2 * key.uniform(first + i) - 1);
            } else if ((first + i) / spec.shape.columns() != spec.zero_row) {
                values[i] += spec.deviation * key.normal(first + i);
            }
        }
    });
    convert(DType::F64, std::as_bytes(std::span(values)), dtype, to);
}

WeightSource dense_weights(const Model& model, Index seed, Index threads) {
    const auto pool = std::make_shared<ThreadPool>(model.files().is_lone_config() ? threads : 1);
    return model.completed([&model, seed, pool](const ParameterSpec& spec) -> BlockSource {
        if (const auto stored = model.weights().find(spec.name); stored != model.weights().end()) {
            return stored->second.elements();
        }
        ensure(spec.is_adapter || model.files().is_lone_config(), "the weights are bound");
        return [=](Index first, DType dtype, std::span<std::byte> to) {
            constexpr Index piece = block_elements / 4; // Its doubles and their quantising must fit what a plan allows.
            for (; !to.empty(); first += piece) {
                const std::span part = to.first(std::min(bytes_for(dtype, piece), std::ssize(to)));
                draw(spec, seed, first, dtype, part, *pool);
                to = to.subspan(part.size());
            }
        };
    });
}

/// Null for a parameter that is not pruned.
std::shared_ptr<const PrunedWeight> prune(const ParameterSpec& spec, const BlockSource& dense,
                                          const Sparsity& sparsity) {
    const auto pruned = sparsity.transposed.find(spec.name);
    return pruned == sparsity.transposed.end()
               ? nullptr
               : std::make_shared<const PrunedWeight>(ops::SparseLayout(spec.shape, pruned->second), dense);
}

std::vector<double> read_all(const WeightSource& weights, const ParameterSpec& spec, bool transposed) {
    std::vector<double> values(spec.shape.elements());
    weights(spec)(0, DType::F64, std::as_writable_bytes(std::span(values)));
    if (!transposed) {
        return values;
    }
    std::vector<double> turned(values.size());
    for (Index i = 0; i < std::ssize(values); ++i) {
        turned[i % spec.shape.columns() * spec.shape.rows() + i / spec.shape.columns()] = values[i];
    }
    return turned;
}

/// weight + scale left right
struct MergedWeight {
    BlockSource weight;
    std::vector<double> left;  ///< [rows, rank]
    std::vector<double> right; ///< [rank, columns], or one of those for each expert.
    Index columns;
    double scale;
    /// If there are any, a factor for each row, or if it is transposed for each column, which comes last.
    std::vector<double> factors;
    bool is_transposed = false;
    Index experts = 1; ///< Each has as many rows as `left`, in whose last axis they take turns.

    void operator()(Index first, DType dtype, std::span<std::byte> to) const {
        std::vector<double> values(elements_in(dtype, std::ssize(to)));
        weight(first, DType::F64, std::as_writable_bytes(std::span(values)));
        for (std::span rest(values); !rest.empty();) {
            const Index count = std::min(columns - first % columns, std::ssize(rest));
            add_to(rest.first(count), first / columns, first % columns);
            rest = rest.subspan(count);
            first += count;
        }
        convert(DType::F64, std::as_bytes(std::span(values)), dtype, to);
    }

    void add_to(std::span<double> part, Index row, Index column) const {
        const Index rank = std::ssize(right) / columns / experts;
        const Index rows = std::ssize(left) / rank / experts;
        const Index expert = row / rows;
        for (Index k = 0; k < rank; ++k) {
            const double factor = scale * left[(row % rows * rank + k) * experts + expert];
            for (Index i = 0; i < std::ssize(part); ++i) {
                part[i] += factor * right[(expert * rank + k) * columns + column + i];
            }
        }
        for (Index i = 0; i < std::ssize(part) && !factors.empty(); ++i) {
            part[i] *= factors[is_transposed ? column + i : row];
        }
    }
};

/// A parameter's master, or else itself. Empty if the plan leaves it as it is.
std::optional<ValueId> updated_value(const Executable& training, const ParameterSpec& spec) {
    const Graph& graph = training.plan().graph;
    const ValueId value = graph.find(spec.name + suffix::master).value_or(training.find(spec.name));
    return std::ranges::count(graph.updates(), value, &Update::state) > 0 ? std::optional(value) : std::nullopt;
}

void load_parameter(Executable& executable, ParameterSpec spec, BlockSource source, const Sparsity& sparsity,
                    const std::string& scope = "") {
    spec.name.insert(0, scope);
    const Graph& graph = executable.plan().graph;
    if (const std::shared_ptr<const PrunedWeight> pruned = prune(spec, source, sparsity)) {
        source = std::bind_front(&PrunedWeight::read, pruned);
        if (const std::optional<ValueId> mask = graph.find(spec.name + suffix::mask)) {
            executable.write(*mask, std::as_bytes(pruned->metadata()));
            executable.wait();
        }
    }
    for (const std::string& name : {spec.name, spec.name + suffix::master}) {
        if (const std::optional<ValueId> value = graph.find(name)) {
            write_in_blocks(executable, *value, source);
        }
    }
}

} // namespace

WeightSource initial_weights(const Model& model, Index seed, const Sparsity& sparsity) {
    return [dense = dense_weights(model, seed, usable_cores()), sparsity](const ParameterSpec& spec) -> BlockSource {
        const std::shared_ptr<const PrunedWeight> pruned = prune(spec, dense(spec), sparsity);
        return pruned ? std::bind_front(&PrunedWeight::read, pruned) : dense(spec);
    };
}

WeightSource trained_weights(Executable& training, WeightSource frozen) {
    return [&training, frozen = std::move(frozen)](const ParameterSpec& spec) {
        const std::optional<ValueId> value = updated_value(training, spec);
        return value ? elements_of(training, *value) : frozen(spec);
    };
}

WeightSource merged_weights(const DecoderConfig& config, WeightSource weights) {
    if (!config.lora) {
        return weights;
    }
    std::map<std::string, ParameterSpec> adapters;
    for (const ParameterSpec& spec : decoder_parameters(config)) {
        if (spec.is_adapter) {
            adapters.emplace(spec.name, spec);
        }
    }
    return [&config, &lora = *config.lora, adapters,
            weights = std::move(weights)](const ParameterSpec& spec) -> BlockSource {
        const bool transposed = spec.is_linear && config.weights_are_in_by_out;
        const auto part = [&](std::string_view name, std::string_view ending = "") {
            return read_all(weights, adapters.at(fmt::format("{}.{}{}", spec.module(), name, ending)), transposed);
        };
        if (spec.by_token && lora.token_modules.contains(spec.module())) {
            return MergedWeight{weights(spec), part(Lora::token_selector), part(Lora::token_rows), spec.shape.columns(),
                                1};
        }
        if (!spec.is_linear || !lora.modules.contains(spec.module())) {
            return weights(spec);
        }
        // The update is B A, and its transpose where the weight is stored [in, out].
        MergedWeight merged{weights(spec),
                            part(transposed ? Lora::down : Lora::up, ".weight"),
                            part(transposed ? Lora::up : Lora::down, ".weight"),
                            spec.shape.columns(),
                            lora.scale(),
                            {},
                            transposed,
                            spec.is_experts() ? spec.shape[0] : 1};
        if (lora.has_magnitudes) {
            merged.factors = squared_norms(merged, spec.shape, transposed);
            std::ranges::transform(part(Lora::magnitude), merged.factors, merged.factors.begin(),
                                   [](double magnitude, double square) { return magnitude / std::sqrt(square); });
        }
        return merged;
    };
}

BlockSource by_importance(const Model& model, const ParameterSpec& spec, BlockSource elements) {
    const auto importance = model.importance.find(spec.name);
    if (importance == model.importance.end()) {
        return elements;
    }
    const auto stored = model.weights().find(spec.name);
    const std::optional<DType> in_file = stored != model.weights().end() ? stored->second.dtype : std::nullopt;
    const auto pool = std::make_shared<ThreadPool>(usable_cores());
    return [=, elements = std::move(elements)](Index first, DType dtype, std::span<std::byte> to) {
        if (!is_block(dtype) || dtype == in_file) {
            return elements(first, dtype, to);
        }
        constexpr Index piece = 4096;
        std::vector<float> values(elements_in(dtype, std::ssize(to)));
        elements(first, DType::F32, std::as_writable_bytes(std::span(values)));
        pool->for_each(ceil_div(std::ssize(values), piece), [&](Index task, Index /*thread*/) {
            const Index count = std::min(piece, std::ssize(values) - task * piece);
            quantize(std::span(values).subspan(task * piece, count), dtype,
                     to.subspan(bytes_for(dtype, task * piece), bytes_for(dtype, count)), importance->second,
                     first + task * piece);
        });
    };
}

void load_weights(const Model& model, Executable& executable, Index seed, const Sparsity& sparsity, Monitor& monitor,
                  std::span<const std::int32_t> tokens) {
    const Plan& plan = executable.plan();
    const WeightSource weights = dense_weights(model, seed, plan.device.gpu ? usable_cores() : plan.device.threads);
    std::vector<ParameterSpec> parameters = model.parameters();
    std::erase_if(parameters, [&](const ParameterSpec& spec) { return !plan.graph.find(model.scope + spec.name); });
    Meter meter(monitor, model.files().is_lone_config() ? "initialise weights" : "load weights", Progress::Unit::Bytes,
                count_elements(parameters) * size_of(DType::F32));
    for (const ParameterSpec& spec : parameters) {
        const BlockSource whole = [&monitor, source = by_importance(model, spec, weights(spec))](
                                      Index first, DType dtype, std::span<std::byte> to) {
            monitor.throw_if_stopped();
            source(first, dtype, to);
        };
        load_parameter(executable, spec,
                       spec.by_token && !tokens.empty()
                           ? rows_of(whole, spec.shape.columns(), [=](Index row) { return tokens[row]; })
                           : whole,
                       sparsity, model.scope);
        meter.advance(spec.shape.elements() * size_of(DType::F32));
    }
}

void reload_trained_weights(const Model& model, Executable& training, Index seed, const Sparsity& sparsity) {
    const WeightSource weights = dense_weights(model, seed, usable_cores());
    for (const ParameterSpec& spec : model.parameters()) {
        if (training.plan().graph.find(spec.name) && updated_value(training, spec)) {
            load_parameter(training, spec, weights(spec), sparsity);
        }
    }
}

} // namespace vernier
