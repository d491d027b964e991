#include "views/graph/box_looks.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "views/colors.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <cmath>
#include <numeric>

namespace vernier::views {

using Box = Diagram::Box;

namespace {

/// That of the weight, for its master too.
std::string weight_name(const std::string& name) {
    return name.ends_with(suffix::master) ? name.substr(0, name.rfind('.')) : name;
}

/// What is left of a parameter's name within a module: "weight", or "q_proj.lora_A".
std::string short_name_of(const std::string& name, const std::string& module) {
    const std::string own = name.starts_with(module + '.') ? name.substr(module.size() + 1) : name;
    if (!own.ends_with(".weight")) {
        return std::string(last_component(own));
    }
    return own.substr(0, own.rfind('.'));
}

} // namespace

BoxLooks::BoxLooks(const Plan& plan, const Diagram& diagram, const Readings& readings, Colouring colouring)
    : plan_(&plan), boxes_(&diagram.boxes), readings_(&readings), all_(diagram.boxes.size()) {
    for (const Node& node : plan.graph.nodes()) {
        if (node.op->updates_weight()) {
            trained_.insert(weight_name(plan.graph[node.inputs.front()].name));
        }
    }
    std::ranges::transform(diagram.boxes, all_.begin(), [this](const Box& box) { return words_of(box); });
    constexpr std::array ways{&BoxLooks::colour_by_kind, &BoxLooks::colour_by_type, &BoxLooks::colour_by_bytes,
                              &BoxLooks::colour_by_time, &BoxLooks::colour_by_health};
    (this->*ways.at(static_cast<std::size_t>(colouring)))();
}

BoxLook BoxLooks::words_of(const Box& box) const {
    const Graph& graph = plan_->graph;
    const auto type_of = [&](ValueId id) {
        return qt(to_string(TensorType{graph[id].type.dtype, graph[id].type.shape}));
    };
    BoxLook look{.title = qt(box.title), .type = type_of(box.value)};
    if (box.kind == Box::Kind::Op) {
        const Node& node = graph[graph[box.value].producer.value_or(NodeId{})];
        const QString op = node.origin.recomputed ? tr("%1, again").arg(qt(node.op->name())) : qt(node.op->name());
        look.title = box.title.empty() ? op : look.title + ": " + op;
    } else if (box.kind == Box::Kind::FoldedModule) {
        look.title.prepend(QStringLiteral("▸ "));
    }
    if (box.repeats > 1) {
        look.title += QStringLiteral("  × %1").arg(box.repeats);
    }
    for (const ValueId id : box.parameters) {
        const QStringView mark = trained_.contains(weight_name(graph[id].name)) ? trained_mark : frozen_mark;
        look.parameters << mark.toString() + qt(short_name_of(graph[id].name, box.module)) + ' ' + type_of(id);
    }
    return look;
}

std::vector<ValueId> BoxLooks::values_of(const Box& box) const {
    std::vector<ValueId> values;
    for (const Index step : box.steps) {
        std::ranges::copy(plan_->graph.nodes()[step].outputs, std::back_inserter(values));
    }
    return box.steps.empty() ? std::vector{box.value} : values;
}

void BoxLooks::colour_by_kind() {
    key_ = tr("Products are blue, attention is orange, norms are green, embeddings and the loss are pink. "
              "● marks a weight that is trained, and ○ one that is frozen.");
    const std::vector<std::pair<std::string_view, QColor>> kinds{
        {"attention", colors::orange}, {"delta_rule", colors::orange}, {"grouped", colors::sky},
        {"matmul", colors::sky},       {"einsum", colors::sky},        {"convolution", colors::sky},
        {"norm", colors::green},       {"embedding", colors::purple},  {"loss", colors::purple},
        {"entropy", colors::purple}};
    for (std::size_t i = 0; i < all_.size(); ++i) {
        const std::vector<Index>& steps = (*boxes_)[i].steps;
        // A folded module goes by the op that works most.
        const auto most =
            std::ranges::max_element(steps, {}, [this](Index step) { return plan_->steps[step].cost.flops; });
        const std::string_view op = most == steps.end() ? "" : plan_->graph.nodes()[*most].op->name();
        const auto kind = std::ranges::find_if(
            kinds, [&](const auto& each) { return op.find(each.first) != std::string_view::npos; });
        all_[i].color = kind != kinds.end() ? kind->second : colors::grey;
        all_[i].strength = kind != kinds.end() ? 0.6 : 0.15;
    }
}

void BoxLooks::colour_by_type() {
    key_ = tr("A box has the colour of its result's type.");
    for (std::size_t i = 0; i < all_.size(); ++i) {
        const DType dtype = plan_->graph[(*boxes_)[i].value].type.dtype;
        all_[i].color = color_of(dtype);
        all_[i].strength = dtype == DType::F32 || !is_float(dtype) ? 0.25 : 0.8;
    }
}

void BoxLooks::colour_by_bytes() {
    key_ = tr("The stronger the colour, the more bytes a box writes, over all of its layers.");
    std::vector<double> amounts(all_.size());
    for (std::size_t i = 0; i < all_.size(); ++i) {
        for (const ValueId id : values_of((*boxes_)[i])) {
            amounts[i] += static_cast<double>(plan_->graph[id].type.bytes());
        }
        all_[i].figure = Words::predicted(qt(format_bytes(static_cast<Index>(amounts[i]))));
    }
    shade(amounts, colors::sky);
}

void BoxLooks::colour_by_time() {
    const bool is_measured = readings_->has_profile_of(*plan_);
    key_ = is_measured ? tr("The stronger the colour, the longer a box takes, over all of its layers.")
                       : tr("The stronger the colour, the larger a box's share of this phase's time. "
                            "Profile, in the Roofline panel, measures it.");
    std::vector<double> amounts(all_.size());
    for (std::size_t i = 0; i < all_.size(); ++i) {
        for (const Index step : (*boxes_)[i].steps) {
            const ProfileRow* row = is_measured ? readings_->row_of(plan_->graph.nodes()[step]) : nullptr;
            amounts[i] +=
                row != nullptr ? row->seconds / static_cast<double>(row->launches) : plan_->nominal_seconds(step);
        }
    }
    const double whole = std::accumulate(amounts.begin(), amounts.end(), 0.0);
    for (std::size_t i = 0; i < all_.size(); ++i) {
        if (amounts[i] > 0) {
            all_[i].figure =
                is_measured ? qt(format_seconds(amounts[i])) : Words::predicted(Words::percent(amounts[i] / whole));
        }
    }
    shade(amounts, colors::orange);
}

void BoxLooks::colour_by_health() {
    key_ = readings_->has_stats()
               ? tr("The worst tensor of each box at step %1. It loses if over 1% of it underflows or over "
                    "10% of its updates are lost, and is broken if any of it overflows or is not finite.")
                     .arg(readings_->probed_step())
               : tr("No step is probed yet. Train the model, or open a run.");
    const QStringList names{tr("sound"), tr("loses"), tr("broken")};
    constexpr std::array tints{colors::sky, colors::yellow, colors::vermilion};
    for (std::size_t i = 0; i < all_.size(); ++i) {
        std::optional<Health> worst;
        for (const ValueId id : values_of((*boxes_)[i])) {
            if (const TensorNumerics* tensor = readings_->numerics_of(*plan_, id)) {
                worst = std::max(worst.value_or(Health::Sound), health_of(*tensor));
            }
        }
        if (worst) {
            all_[i].figure = names.at(static_cast<int>(*worst));
            all_[i].color = tints.at(static_cast<std::size_t>(*worst));
            all_[i].strength = worst == Health::Sound ? 0.35 : 1;
        }
    }
}

void BoxLooks::shade(const std::vector<double>& amounts, const QColor& color) {
    const double most = amounts.empty() ? 0 : std::ranges::max(amounts);
    for (std::size_t i = 0; i < all_.size(); ++i) {
        all_[i].color = color;
        all_[i].strength = most > 0 ? std::sqrt(amounts[i] / most) : 0; // So that the middling ones show too.
    }
}

} // namespace vernier::views
