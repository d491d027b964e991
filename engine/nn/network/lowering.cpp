#include "engine/nn/network/lowering.h"

#include "engine/ops/einsum.h"
#include "engine/ops/layout.h"
#include "engine/ops/map.h"
#include "engine/passes/training.h"

#include <algorithm>

namespace vernier::network {
namespace {

using ops::Code;

bool is_cross_entropy(const Step& step) {
    return step.layer_kind == "cross_entropy";
}

bool needs_loss(Purpose purpose) {
    return purpose == Purpose::Train || purpose == Purpose::Evaluate;
}

Index loss_of(const ShapedNetwork& shaped) {
    const std::optional<Index> loss = shaped.network.loss();
    if (!loss) {
        throw bad_input("the network has no loss, so it can only predict; give it one with minimize()");
    }
    const Form& form = shaped.forms[*loss];
    if (!form.is_per_example() || form.classes > 0) {
        throw bad_input("the loss, {}, has the shape '{}'. It must hold floats, and keep the examples as its first "
                        "axis: the mean over them is taken later, across micro-batches and ranks",
                        shaped.network[*loss].title(), form.text());
    }
    return *loss;
}

std::vector<Index> results_of(const ShapedNetwork& shaped, Purpose purpose) {
    const Network& network = shaped.network;
    std::vector<Index> results;
    if (needs_loss(purpose)) {
        results.push_back(loss_of(shaped));
    } else if (network.outputs().empty()) {
        throw bad_input("the network has no outputs to predict; name them with output()");
    } else {
        std::ranges::transform(network.outputs(), std::back_inserter(results), [](auto& each) { return each.second; });
    }
    for (const auto& [state, next] : network.updates()) {
        if (purpose == Purpose::Train) {
            results.push_back(next);
        }
    }
    return results;
}

/// The operands whose values a step reads. Others give it only their shapes, or come through a port of their own.
std::span<const Index> operands_read(const Step& step, Purpose purpose) {
    const std::span all(step.operands);
    if (step.layer_kind == "when_training") {
        return all.subspan(purpose == Purpose::Train ? 0 : 1, 1);
    }
    if (step.layer_kind == "count" || step.layer_kind == "positions" || step.layer_kind == "sinusoids") {
        return {};
    }
    return is_cross_entropy(step) || step.layer_kind == "like" ? all.first(1) : all;
}

std::vector<bool> needed_steps(const ShapedNetwork& shaped, Purpose purpose) {
    std::vector<bool> needed(shaped.forms.size());
    for (const Index step : results_of(shaped, purpose)) {
        needed[step] = true;
    }
    for (Index step = std::ssize(needed) - 1; step >= 0; --step) {
        for (const Index operand : operands_read(shaped.network[step], purpose)) {
            needed[operand] = needed[operand] || needed[step];
        }
    }
    return needed;
}

Shape without_first(const Shape& shape) {
    return Shape(std::vector(shape.extents().begin() + 1, shape.extents().end()));
}

} // namespace

Lowering::Lowering(const ShapedNetwork& shaped, const LoweringOptions& options)
    : shaped_(&shaped), options_(options), values_(shaped.forms.size()) {
    const Network& network = shaped.network;
    const std::vector<bool> needed = needed_steps(shaped, options.purpose);
    for (Index i = 0; i < std::ssize(needed); ++i) {
        move_to(i);
        try {
            const Index first_new = std::ssize(builder_.graph().values());
            values_[i] = needed[i] || is_weight(step()) ? find_layer_kind(step().layer_kind).lower(*this) : Lowered{};
            name_result(first_new);
        } catch (const Error& error) {
            throw error.at(step().title());
        }
    }
    if (needs_loss(options.purpose)) {
        add_loss(loss_of(shaped));
    } else {
        for (const auto& [name, result] : network.outputs()) {
            builder_.output(std::string(port::result) + name, tensor_of(result));
        }
    }
    for (const auto& [state, next] : network.updates()) {
        if (options.purpose == Purpose::Train) {
            add_update(state, next);
        }
    }
}

void Lowering::move_to(Index step) {
    at_ = step;
    builder_.set_origin({this->step().module()});
}

/// So that a pin or a diagnosis means the same tensor in every plan, and one that the author can find.
void Lowering::name_result(Index first_new) {
    const Tensor* result = std::get_if<Tensor>(&values_[at_]);
    if (result == nullptr) {
        return;
    }
    Graph& graph = builder_.graph();
    for (ValueId id = result->id(); index_of(id) >= first_new;) {
        const std::optional<NodeId> producer = graph[id].producer;
        if (!producer) {
            return;
        }
        if (!graph[*producer].op->is_view()) {
            graph.label(id, step().name, Role::Activation);
            return;
        }
        id = graph[*producer].inputs[0];
    }
}

Tensor Lowering::tensor_of(Index step) {
    if (const double* number = std::get_if<double>(&values_[step])) {
        ops::Formula formula;
        const Index result = formula.constant(*number);
        return ops::map(builder_, formula, result, {}, shaped_->forms[step].shape(options_.batch));
    }
    return std::get<Tensor>(values_[step]);
}

Tensor Lowering::fed(const std::string& name, const TensorType& type, Meaning::Kind kind) {
    const std::optional<ValueId> made = builder_.graph().find(name);
    return made ? Tensor(builder_, *made) : builder_.input(name, type, kind);
}

Tensor Lowering::counting(const Shape& shape) {
    return ops::reshape(fed(fmt::format("{}{}x{}", port::counting, shape.rows(), shape.columns()),
                            {DType::I32, {shape.rows(), shape.columns()}}),
                        shape);
}

void Lowering::add_loss(Index step) {
    move_to(step);
    if (is_cross_entropy(this->step())) {
        builder_.output(port::loss, tensor_of(step));
        if (options_.purpose == Purpose::Evaluate) {
            builder_.output(port::logits, operand(0));
        }
        return;
    }
    const Index batch = options_.batch;
    const std::vector loops{batch, shape().elements() / batch};
    ops::Formula formula;
    const Index kept = formula.apply(Code::Select, formula.input(0), formula.input(1), formula.constant(0));
    const Tensors operands{fed(port::present, {DType::F32, {batch, 1}}), ops::reshape(tensor_of(step), Shape(loops))};
    const Tensor losses = ops::map(builder_, formula, kept, operands, Shape(loops));
    builder_.output(port::loss, emit(ops::Einsum({loops, {ops::plain_access(loops, {0, 1})}, {}}), {losses})[0]);
}

/// The optimizer skips a step that overflows, so that a run survives it. A state must survive it too.
void Lowering::add_update(Index state, Index next) {
    move_to(state);
    const Tensor stored(builder_, builder_.graph().find(step().name).value_or(ValueId{}));
    ops::Formula formula;
    const Index value = formula.input(0);
    const Index is_finite =
        formula.apply(Code::Equal, formula.apply(Code::Subtract, value, value), formula.constant(0));
    const Index result = formula.apply(Code::Select, is_finite, value, formula.input(1));
    builder_.update(stored, ops::map(builder_, formula, result, {ops::reshape(tensor_of(next), stored.shape()), stored},
                                     stored.shape()));
}

Graph lower(const ShapedNetwork& shaped, const LoweringOptions& options) {
    return Lowering(shaped, options).finish();
}

std::vector<ParameterSpec> parameters_of(const ShapedNetwork& shaped) {
    std::vector<ParameterSpec> all;
    for (Index step = 0; step < std::ssize(shaped.forms); ++step) {
        if (is_weight(shaped.network[step])) {
            all.push_back(spec_of(shaped.network[step], shaped.forms[step]));
        }
    }
    return all;
}

Schema schema_of(const ShapedNetwork& shaped, Purpose purpose) {
    const Network& network = shaped.network;
    const std::vector<bool> needed = needed_steps(shaped, purpose);
    const std::vector<bool> also = purpose == Purpose::Train ? needed_steps(shaped, Purpose::Evaluate) : needed;
    Schema schema;
    std::optional<Index> labels;
    if (needs_loss(purpose)) {
        const Index loss = loss_of(shaped);
        schema.targets = shaped.forms[loss].shape(1).elements();
        labels = is_cross_entropy(network[loss]) ? std::optional(network[loss].operands[1]) : std::nullopt;
    }
    if (labels && network[*labels].layer_kind != "input") {
        throw bad_input("{}: the labels of a cross-entropy must be an input", network[*labels].title());
    }
    for (Index step = 0; step < std::ssize(needed); ++step) {
        const bool is_read = needed[step] || also[step];
        if (network[step].layer_kind == "input" && (is_read || step == labels)) {
            const Form& form = shaped.forms[step];
            schema.fields.push_back(
                {network[step].name, without_first(form.shape(1)), form.classes, step == labels, !is_read});
        }
    }
    return schema;
}

} // namespace vernier::network
