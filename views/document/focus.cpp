#include "views/document/focus.h"

#include "engine/results/plan_report.h"

#include <QScopedValueRollback>

namespace vernier::views {
namespace {

std::optional<ValueId> value_named(const Plan& plan, const std::string& name) {
    std::optional<ValueId> by_site;
    for (const ValueId id : plan.graph.value_ids()) {
        if (plan.graph[id].name == name) {
            return id;
        }
        const Decision* decision = by_site ? nullptr : plan.decisions.of(plan.graph[id].name);
        by_site = decision != nullptr && decision->site.name == name ? id : by_site;
    }
    return by_site;
}

std::optional<Index> step_of(const Graph& graph, ValueId id) {
    if (const std::optional<NodeId> producer = graph[id].producer) {
        return index_of(*producer);
    }
    const auto reader =
        std::ranges::find_if(graph.nodes(), [&](const Node& node) { return std::ranges::count(node.inputs, id) > 0; });
    return reader == graph.nodes().end() ? std::nullopt : std::optional<Index>(reader - graph.nodes().begin());
}

bool lies_in(const std::string& path, const std::string& module) {
    return path.starts_with(module) && (path.size() == module.size() || path[module.size()] == '.');
}

} // namespace

bool Pick::covers(const std::string& path) const {
    if (!is_module()) {
        return false;
    }
    const bool has_star = module.find('*') != std::string::npos || path.find('*') != std::string::npos;
    return has_star ? lies_in(in_any_layer(path), in_any_layer(module)) : lies_in(path, module);
}

const Node* Focus::node() const {
    return pick_.step ? &plan_->graph.nodes()[*pick_.step] : nullptr;
}

void Focus::set_plan(PlanPtr plan) {
    plan_ = std::move(plan);
    if (!plan_) {
        pick_ = {};
    } else if (!pick_.tensor.empty()) {
        pick_ = find_tensor(pick_.tensor, pick_.module);
    }
    const QScopedValueRollback telling(is_telling_, true);
    Q_EMIT changed();
}

Pick Focus::find_tensor(const std::string& name, const std::string& module) const {
    const std::optional<ValueId> id = plan_ ? value_named(*plan_, name) : std::nullopt;
    if (!id) {
        return {module, name, name};
    }
    const Value& value = plan_->graph[*id];
    const Decision* decision = plan_->decisions.of(value.name);
    return {value.origin.module, value.name, decision != nullptr ? decision->site.name : value.name,
            step_of(plan_->graph, *id)};
}

void Focus::pick_tensor(const std::string& name, const std::string& module) {
    set(find_tensor(name, module));
}

void Focus::pick_module(const std::string& path) {
    set({path});
}

void Focus::set(Pick pick) {
    if (is_telling_ || pick == pick_) {
        return;
    }
    pick_ = std::move(pick);
    const QScopedValueRollback telling(is_telling_, true);
    Q_EMIT picked();
    Q_EMIT changed();
}

} // namespace vernier::views
