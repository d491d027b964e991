#include "views/graph/module_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace vernier::views {
namespace {

using Kind = ModuleRow::Kind;

/// Adds a leaf under the module at a dotted path, making the modules on the way and counting the leaf in each.
void insert(ModuleRow& module, std::string_view path, ModuleRow leaf) {
    module.parameters += leaf.parameters;
    module.bytes += leaf.bytes;
    module.flops += leaf.flops;
    if (leaf.kind == Kind::Op) {
        module.type = leaf.type;
    }
    if (path.empty()) {
        module.children.push_back(std::move(leaf));
        return;
    }
    const std::string_view name = path.substr(0, path.find('.'));
    auto child = std::ranges::find_if(
        module.children, [&](const ModuleRow& row) { return row.kind == Kind::Module && row.name == name; });
    if (child == module.children.end()) {
        child = module.children.insert(
            child, {.name = std::string(name),
                    .path = fmt::format("{}{}{}", module.path, module.path.empty() ? "" : ".", name)});
    }
    insert(*child, path.substr(std::min(path.size(), name.size() + 1)), std::move(leaf));
}

/// A stored scalar is not learned, so it does not count.
ModuleRow parameter_row(const Value& value) {
    return {.kind = Kind::Parameter,
            .name = value.name.substr(value.name.rfind('.') + 1),
            .path = value.name,
            .detail = value.name,
            .type = value.type,
            .parameters = value.type.shape.rank() > 0 ? value.type.shape.elements() : 0,
            .bytes = value.type.bytes()};
}

ModuleRow op_row(const Graph& graph, const Node& node, const Step& step, const Task* task) {
    ModuleRow row{.kind = Kind::Op,
                  .name = std::string(node.op->name()),
                  .path = graph[node.outputs[0]].name,
                  .detail = node.op->attributes(),
                  .type = graph[node.outputs[0]].type,
                  .flops = step.cost.flops};
    if (task != nullptr) {
        row.detail += fmt::format("{}stream {}", row.detail.empty() ? "" : " · ", task->stream);
    }
    row.detail += fmt::format("{}{}: {}", row.detail.empty() ? "" : " · ", step.kernel.name, step.kernel.reason);
    for (const ValueId output : node.outputs) {
        row.bytes += node.op->is_view() ? 0 : graph[output].type.bytes();
    }
    return row;
}

/// Details are left out of this, because each layer's dropout has a number of its own.
bool same_contents(const ModuleRow& a, const ModuleRow& b) {
    return std::ranges::equal(a.children, b.children, [](const ModuleRow& x, const ModuleRow& y) {
        return x.name == y.name && x.type == y.type && x.flops == y.flops && same_contents(x, y);
    });
}

bool is_layer(const ModuleRow& row) {
    return row.kind == Kind::Module && row.name[0] >= '0' && row.name[0] <= '9';
}

void fold_layers(ModuleRow& module) {
    std::vector<ModuleRow> folded;
    for (ModuleRow& child : module.children) {
        fold_layers(child);
        if (folded.empty() || !is_layer(folded.back()) || !is_layer(child) || !same_contents(folded.back(), child)) {
            folded.push_back(std::move(child));
            continue;
        }
        ModuleRow& run = folded.back();
        run.name = fmt::format("{}–{}", run.name.substr(0, run.name.find("–")), child.name);
        run.repeats += 1;
        run.parameters += child.parameters;
        run.bytes += child.bytes;
        run.flops += child.flops;
    }
    module.children = std::move(folded);
}

} // namespace

ModuleRow module_tree(const Plan& plan, Phase phase) {
    const Graph& graph = plan.graph;
    ModuleRow root;
    std::set<ValueId> listed;
    std::vector<const Task*> task_of_step(plan.steps.size());
    for (const Task& task : plan.tasks) {
        for (const Index step : task.steps) {
            task_of_step[step] = &task;
        }
    }
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        const Node& node = graph.nodes()[i];
        if (node.origin.phase != phase) {
            continue;
        }
        for (const ValueId input : node.inputs) {
            if (graph[input].role == Role::Parameter && listed.insert(input).second) {
                insert(root, graph[input].origin.module, parameter_row(graph[input]));
            }
        }
        insert(root, node.origin.module, op_row(graph, node, plan.steps[i], task_of_step[i]));
    }
    fold_layers(root);
    return root;
}

} // namespace vernier::views
