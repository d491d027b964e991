#include "engine/tools/checks/streamed_model.h"

#include "engine/core/random.h"
#include "engine/graph/slice.h"
#include "engine/models/weights.h"
#include "engine/runtime/transfer.h"

#include <algorithm>
#include <set>

namespace vernier {
namespace {

/// About as many rows as a small model's projections have, so the head takes no more memory than a block.
constexpr Index least_window = 2048;

std::vector<float> read_floats(Executable& executable, ValueId value) {
    std::vector<float> floats(executable.plan().graph[value].type.shape.elements());
    auto next = std::as_writable_bytes(std::span(floats)).begin();
    read_in_blocks(executable, value, DType::F32, 1,
                   [&](std::span<const std::byte> block) { next = std::ranges::copy(block, next).out; });
    return floats;
}

void write_floats(Executable& executable, ValueId value, std::span<const float> floats) {
    write_in_blocks(executable, value, [&](Index first, DType dtype, std::span<std::byte> to) {
        convert(DType::F32, std::as_bytes(floats.subspan(first, elements_in(dtype, std::ssize(to)))), dtype, to);
    });
}

} // namespace

StagedBatch::StagedBatch(const DecoderConfig& config, std::span<const Row> rows, bool shows_inputs)
    : shows_inputs_(shows_inputs) {
    std::set<std::int32_t> distinct;
    Index tokens = 0;
    for (const Row& row : rows) {
        distinct.insert(row.ids.begin(), row.ids.end());
        tokens = std::max(tokens, std::ssize(row.ids));
    }
    const Index window = std::min(config.vocabulary_size, std::max(std::ssize(distinct), least_window));
    own_window_.assign(distinct.begin(), distinct.end());
    own_window_.resize(window, *distinct.rbegin());
    for (const Row& row : rows) {
        for (Index i = 0; i < tokens; ++i) {
            // Padding comes last, so under a causal mask its id does not matter.
            const auto place = std::ranges::lower_bound(own_window_, i < std::ssize(row.ids) ? row.ids[i] : 0);
            inputs_[port::ids].push_back(static_cast<std::int32_t>(place - own_window_.begin()));
            inputs_[port::positions].push_back(static_cast<std::int32_t>(i));
        }
    }
    decoder_ = build_logits(config, {.shape = {std::ssize(rows), tokens}, .vocabulary = window});
}

Graph StagedBatch::graph_of(Index stage) const {
    Graph graph = slice(decoder_.graph, first_node(stage), stages()[stage].end);
    const Uses uses(graph);
    for (const ParameterSpec& spec : decoder_.parameters) {
        if (const std::optional<ValueId> weight = graph.find(spec.name); weight && spec.is_linear && shows_inputs_) {
            graph.add_output(input_of(spec.name), graph[uses.readers(*weight).front()].inputs[0]);
        }
    }
    return graph;
}

std::map<std::string, Shape> StagedBatch::carried_into(Index stage) const {
    std::map<std::string, Shape> carried;
    for (const Node& node : std::span(decoder_.graph.nodes()).subspan(first_node(stage))) {
        for (const ValueId id : node.inputs) {
            if (const Value& value = decoder_.graph[id];
                value.producer && index_of(*value.producer) < first_node(stage)) {
                carried.emplace(value.name, value.type.shape);
            }
        }
    }
    return carried;
}

std::vector<std::int32_t> random_tokens(const DecoderConfig& config, Index most, Index seed) {
    std::vector<std::int32_t> ids(std::min(most, config.context_length));
    for (Index i = 0; i < std::ssize(ids); ++i) {
        ids[i] = static_cast<std::int32_t>(RandomKey(seed).child("drift").below(config.vocabulary_size, i));
    }
    return ids;
}

StreamedModel::StreamedModel(const Model& model, const StagedBatch& batch, std::unique_ptr<Device> device,
                             CompileOptions options, Index seed)
    : model_(&model), batch_(&batch), device_(std::move(device)), options_(std::move(options)), seed_(seed) {
    Policy& policy = options_.policy ? *options_.policy : options_.policy.emplace();
    policy.keeps_low_precision_copies = true; // There are no masters to cast them from.
    // What is carried was rounded when it was computed, and fp32 holds that whatever its type was.
    policy.rules.push_back({.module = carried_module, .choices = {{Aspect::Activations, DType::F32}}});
    for (Index stage = 0; stage < std::ssize(batch.stages()); ++stage) {
        plans_.push_back(compile(batch.graph_of(stage), device_->target(), options_));
    }
}

std::vector<float>& StreamedModel::run(Index stage, std::span<const std::int32_t> window, Monitor& monitor,
                                       const Frozen& variant) {
    monitor.throw_if_stopped();
    const std::map<std::string, Shape> needed = batch_->carried_into(stage);
    std::erase_if(carried_, [&](const auto& entry) { return !needed.contains(entry.first); });

    PlanPtr plan = plans_[stage];
    if (std::ranges::any_of(variant, [&](const auto& entry) { return plan->graph.find(entry.first).has_value(); })) {
        CompileOptions options = options_;
        options.frozen = variant;
        plan = compile(batch_->graph_of(stage), device_->target(), options);
    }
    Memory memory(*device_, {plan});
    Executable executable(plan, memory);
    Monitor quiet; // Progress is counted in stages.
    load_weights(*model_, executable, seed_, options_.sparsity, quiet, window);
    write_inputs(executable);
    executable.run();
    for (const Output& output : executable.plan().graph.outputs()) {
        carried_[output.name] = read_floats(executable, output.value);
    }
    return carried_.at(batch_->states_of(stage).name);
}

void StreamedModel::write_inputs(Executable& executable) const {
    const Graph& graph = executable.plan().graph;
    for (const ValueId id : graph.sources(Role::Input)) {
        if (is_float(graph[id].type.dtype)) {
            write_floats(executable, id, carried_.at(graph[id].name));
        } else {
            executable.write(id, std::as_bytes(batch_->input(graph[id].name)));
        }
    }
}

} // namespace vernier
