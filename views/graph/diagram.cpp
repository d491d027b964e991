#include "views/graph/diagram.h"

#include <fmt/core.h>

#include <set>

namespace vernier::views {
namespace {

using Box = Diagram::Box;
constexpr Index none = Diagram::none;

/// For "a.b.c", these are "a", "a.b" and "a.b.c".
std::vector<std::string> prefixes_of(const std::string& path) {
    std::vector<std::string> prefixes;
    for (std::size_t end = 0; end < path.size();) {
        end = std::min(path.find('.', end + 1), path.size());
        prefixes.push_back(path.substr(0, end));
    }
    return prefixes;
}

/// Finds the runs of layers that are alike, and the step of a run's first layer that stands for each step of it.
class Stacks {
public:
    struct Stack {
        Index repeats = 1;
        Index last_layer = 0;
    };

    Stacks(const Plan& plan, const std::vector<Index>& steps, bool joins)
        : plan_(&plan), stand_ins_(plan.steps.size()) {
        std::map<std::pair<std::string, Index>, std::vector<Index>> layers; // By the path before the number, and that.
        for (const Index step : steps) {
            stand_ins_[step] = step;
            const Place place{module_of(step)};
            if (const std::optional<Index> number = place.layer()) {
                const std::string path = place.layer_path();
                layers[{path.substr(0, path.rfind('.') + 1), *number}].push_back(step);
            }
        }
        const std::vector<Index>* first = nullptr;
        for (const auto& [name, own] : layers) {
            const bool follows = joins && first != nullptr && layers.contains({name.first, name.second - 1});
            if (follows && are_alike(*first, own)) {
                for (std::size_t i = 0; i < own.size(); ++i) {
                    stand_ins_[own[i]] = (*first)[i];
                }
            } else {
                first = &own;
            }
            Stack& stack = stacks_.try_emplace(layer_of(first->front()), Stack{0}).first->second;
            stack = {stack.repeats + 1, name.second};
        }
    }

    [[nodiscard]] Index stand_in_for(Index step) const { return stand_ins_[step]; }
    [[nodiscard]] std::string layer_of(Index step) const { return Place{module_of(step)}.layer_path(); }
    /// By the path of each one's first layer. A layer that is like neither neighbour is a stack of one.
    [[nodiscard]] const std::map<std::string, Stack>& all() const { return stacks_; }

private:
    [[nodiscard]] const std::string& module_of(Index step) const { return plan_->graph.nodes()[step].origin.module; }

    [[nodiscard]] bool are_alike(const std::vector<Index>& a, const std::vector<Index>& b) const {
        const auto essence = [this](Index step) {
            const Node& node = plan_->graph.nodes()[step];
            return std::tuple(module_of(step).substr(layer_of(step).size()), node.op->name(),
                              plan_->graph.types(node.outputs), plan_->steps[step].cost.flops);
        };
        return std::ranges::equal(a, b, {}, essence, essence);
    }

    const Plan* plan_;
    std::vector<Index> stand_ins_;
    std::map<std::string, Stack> stacks_;
};

std::vector<Index> steps_of(const Plan& plan, Phase phase) {
    std::vector<Index> steps;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        if (const Node& node = plan.graph.nodes()[step]; node.origin.phase == phase && !node.op->is_view()) {
            steps.push_back(step);
        }
    }
    return steps;
}

/// Fills a diagram: gives each step a box, within the frames of its open modules, and then connects the boxes.
class Drafter {
public:
    Drafter(Diagram& diagram, const Plan& plan, Phase phase, const Folding& folding)
        : diagram_(&diagram),
          graph_(&plan.graph),
          phase_(phase),
          folding_(&folding),
          steps_(steps_of(plan, phase)),
          stacks_(plan, steps_, folding.stacks_layers) {}

    void draft() {
        diagram_->box_of_step.assign(graph_->nodes().size(), none);
        count_ops();
        for (const Index step : steps_) {
            if (stacks_.stand_in_for(step) == step) {
                diagram_->box_of_step[step] = place(step);
            }
        }
        for (const Index step : steps_) {
            diagram_->box_of_step[step] = diagram_->box_of_step[stacks_.stand_in_for(step)];
            diagram_->boxes[diagram_->box_of_step[step]].steps.push_back(step);
        }
        for (Box& box : diagram_->boxes) {
            if (constexpr std::size_t most = 4; box.kind == Box::Kind::FoldedModule && box.parameters.size() > most) {
                box.parameters.clear();
            }
        }
        connect();
        for (Index step = 0; step < std::ssize(graph_->nodes()); ++step) {
            const std::optional<NodeId> writer = (*graph_)[viewed(node(step).outputs[0])].producer;
            diagram_->box_of_step[step] = writer ? diagram_->box_of_step[index_of(*writer)] : none;
        }
    }

private:
    [[nodiscard]] const Node& node(Index step) const { return graph_->nodes()[step]; }

    [[nodiscard]] ValueId viewed(ValueId id) const {
        const std::optional<NodeId> producer = (*graph_)[id].producer;
        return producer && (*graph_)[*producer].op->is_view() ? viewed((*graph_)[*producer].inputs[0]) : id;
    }

    void count_ops() {
        for (const Index step : steps_) {
            for (const std::string& prefix : prefixes_of(node(step).origin.module)) {
                ops_in_[prefix] += stacks_.stand_in_for(step) == step ? 1 : 0;
            }
        }
    }

    /// A few layers can be shown with all their ops. The optimizer has some for every weight, which is too many.
    [[nodiscard]] bool is_open(const std::string& module, Index frame) const {
        if (const auto chosen = folding_->open.find(module); chosen != folding_->open.end()) {
            return chosen->second;
        }
        const bool is_adapted = ops_in_.contains(module + ".lora_A"); // It reads best as one product.
        const bool has_room = !is_adapted && (!Place{module}.layer() || stacks_.all().size() <= 2);
        return folding_->all_are_open.value_or(phase_ == Phase::Optimizer ? frame == none && !Place{module}.layer()
                                                                          : has_room);
    }

    /// The path from the frame on, with a stack's last layer after its first: "h.0–11".
    [[nodiscard]] std::pair<std::string, Index> title_and_repeats(const std::string& module, Index frame) const {
        const std::size_t start =
            frame == none ? 0 : std::min(diagram_->frames[frame].module.size() + 1, module.size());
        const std::string layer = Place{module}.layer_path();
        const auto stack = stacks_.all().find(layer);
        if (stack == stacks_.all().end() || stack->second.repeats == 1 || layer.size() < start + 1) {
            return {module.substr(start), 1};
        }
        return {fmt::format("{}–{}{}", layer.substr(start), stack->second.last_layer, module.substr(layer.size())),
                stack->second.repeats};
    }

    Index add_box(Box::Kind kind, const std::string& module, Index frame) {
        const auto [title, repeats] = title_and_repeats(module, frame);
        diagram_->boxes.push_back({kind, module, title, repeats, frame});
        return std::ssize(diagram_->boxes) - 1;
    }

    Index frame_of(const std::string& module, Index parent) {
        const auto [found, is_new] = frames_.try_emplace(module, std::ssize(diagram_->frames));
        if (is_new) {
            const auto [title, repeats] = title_and_repeats(module, parent);
            diagram_->frames.push_back({module, title, repeats, parent});
        }
        return found->second;
    }

    /// A module gets a frame or a box only if it holds several ops, and more than one module of its own does.
    Index place(Index step) {
        const std::vector<std::string> prefixes = prefixes_of(node(step).origin.module);
        Index frame = none;
        for (std::size_t i = 0; i < prefixes.size(); ++i) {
            const Index ops = ops_in_.at(prefixes[i]);
            if (ops == 1 || (i + 1 < prefixes.size() && ops_in_.at(prefixes[i + 1]) == ops)) {
                continue;
            }
            if (!is_open(prefixes[i], frame)) {
                if (!folded_.contains(prefixes[i])) {
                    folded_[prefixes[i]] = add_box(Box::Kind::FoldedModule, prefixes[i], frame);
                }
                return fill(folded_[prefixes[i]], step);
            }
            frame = frame_of(prefixes[i], frame);
        }
        return fill(add_box(Box::Kind::Op, node(step).origin.module, frame), step);
    }

    Index fill(Index index, Index step) {
        Box& box = diagram_->boxes[index];
        box.value = node(step).outputs[0];
        for (const ValueId input : node(step).inputs) {
            if ((*graph_)[viewed(input)].role == Role::Parameter &&
                std::ranges::count(box.parameters, viewed(input)) == 0) {
                box.parameters.push_back(viewed(input));
            }
        }
        return index;
    }

    /// Scalars like the learning rate go nearly everywhere, so only the model's own inputs are drawn.
    Index source_box(ValueId id) {
        const Value& value = (*graph_)[id];
        if (phase_ != Phase::Forward || value.role != Role::Input || value.type.shape.rank() < 2) {
            return none;
        }
        const auto [found, is_new] = inputs_.try_emplace(id, std::ssize(diagram_->boxes));
        if (is_new) {
            diagram_->boxes.push_back({.kind = Box::Kind::Input, .title = value.name, .value = id});
        }
        return found->second;
    }

    /// From one layer of a stack to the next, which in the drawing would lead back up.
    [[nodiscard]] bool crosses_a_stack(Index from, Index to) const {
        return stacks_.layer_of(from) != stacks_.layer_of(to) &&
               stacks_.layer_of(stacks_.stand_in_for(from)) == stacks_.layer_of(stacks_.stand_in_for(to));
    }

    void connect() {
        std::set<std::pair<Index, Index>> edges;
        for (const Index step : steps_) {
            for (const ValueId input : node(step).inputs) {
                const std::optional<NodeId> writer = (*graph_)[viewed(input)].producer;
                const Index from = writer ? diagram_->box_of_step[index_of(*writer)] : source_box(viewed(input));
                const Index to = diagram_->box_of_step[step];
                if (from != none && from != to && !(writer && crosses_a_stack(index_of(*writer), step))) {
                    edges.emplace(from, to);
                }
            }
        }
        diagram_->edges.assign(edges.begin(), edges.end());
    }

    Diagram* diagram_;
    const Graph* graph_;
    Phase phase_;
    const Folding* folding_;
    std::vector<Index> steps_;
    Stacks stacks_;
    std::map<std::string, Index> ops_in_; ///< Those that are drawn, by each module that holds them.
    std::map<std::string, Index> frames_;
    std::map<std::string, Index> folded_;
    std::map<ValueId, Index> inputs_;
};

} // namespace

Diagram::Diagram(const Plan& plan, Phase phase, const Folding& folding) {
    Drafter(*this, plan, phase, folding).draft();
}

} // namespace vernier::views
