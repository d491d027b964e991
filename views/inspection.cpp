#include "views/inspection.h"

#include "engine/core/units.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <QUrl>

namespace vernier::views {
namespace {

/// A long name may break after its dots.
QString name_html(const std::string& name) {
    return qt(name).toHtmlEscaped().replace('.', QStringLiteral(".\u200B"));
}

QString link(const char* kind, const std::string& name) {
    return QStringLiteral("<a href='%1:%2'>%3</a>").arg(kind, QUrl::toPercentEncoding(qt(name)), name_html(name));
}

bool is_live_at(const Slot& slot, Index step) {
    return slot.first_step <= step && step <= slot.last_step;
}

} // namespace

Inspection::Inspection(const Focus& focus, const Readings& readings)
    : plan_(focus.plan().get()), pick_(&focus.pick()), readings_(&readings) {
    html_ = "<h3>" + name_html(pick_->is_module() ? pick_->module : pick_->tensor) + "</h3>";
    const std::vector<Value>& values = plan_->graph.values();
    const auto found = std::ranges::find(values, pick_->tensor, &Value::name);
    if (pick_->is_module()) {
        explain_module_types();
        explain_module_memory();
        explain_module_cost();
    } else if (found != values.end()) {
        inspect_tensor(static_cast<ValueId>(found - values.begin()));
    } else {
        add(tr("The training plan does not store this tensor. A fused kernel keeps such values to itself, so they "
               "take no memory."));
    }
    const std::size_t dot = pick_->module.rfind('.');
    const std::string outer =
        pick_->is_module() ? pick_->module.substr(0, dot == std::string::npos ? 0 : dot) : pick_->module;
    if (!outer.empty()) {
        add_heading(tr("In the module"));
        html_ += link("module", outer);
    }
}

void Inspection::inspect_tensor(ValueId id) {
    const Value& value = plan_->graph[id];
    add(qt(to_string(value.type)));
    explain_type(id);
    explain_place(id);
    if (pick_->step) {
        explain_step(*pick_->step, value.producer.has_value());
    }
    explain_numerics(id);
    list_neighbours(id);
}

void Inspection::explain_type(ValueId id) {
    const Value& value = plan_->graph[id];
    add_heading(tr("Type: %1").arg(qt(name_of(value.type.dtype))));
    if (const Decision* decision = plan_->decisions.of(value.name)) {
        add(tr("Its class in the policy: %1.").arg(label_of(decision->site.aspect)) + ' ' + Words::of(*decision));
    } else {
        add(tr("No policy changes an integer."));
    }
}

void Inspection::explain_place(ValueId id) {
    const Slot& slot = plan_->slot(id);
    const ArenaLayout& arena = plan_->arenas[slot.arena];
    add_heading(tr("Place: ≈ %1").arg(qt(format_bytes(slot.bytes))));
    add(tr("In the arena %1, at offset %2. That is %3 of the arena.")
            .arg(Words::of(slot.arena), qt(format_count(slot.offset)),
                 Words::percent(static_cast<double>(slot.bytes) / static_cast<double>(arena.bytes))));
    if (slot.arena != Arena::Activations) {
        add(tr("It has this place for the whole run."));
    } else {
        const bool is_at_peak = is_live_at(slot, arena.peak_step);
        add(tr("The place is taken from %1 until its last use in %2.")
                .arg(step_name(slot.first_step), step_name(slot.last_step)) +
            ' ' + (is_at_peak ? tr("So it adds to the peak.") : tr("So it is not live at the peak.")));
    }
    if (plan_->graph[id].origin.recomputed) {
        add(tr("It is computed a second time, so that the first need not be kept."));
    }
    if (const auto at = std::ranges::find(slot.values, id); at != slot.values.begin()) {
        add_links(tr("It shares the place of"), {*std::prev(at)});
    }
}

void Inspection::explain_step(Index step, bool writes_it) {
    const Node& node = plan_->graph.nodes()[step];
    const auto& [kernel, cost, workspace] = plan_->steps[step];
    add_heading(tr("Cost: ≈ %1").arg(qt(format_flops(cost.flops))));
    add((writes_it ? tr("It is written by %1, which moves %2.") : tr("It is first read by %1, which moves %2."))
            .arg(step_name(step), qt(format_bytes(static_cast<Index>(cost.bytes)))));
    if (!node.arithmetic.is_fp32()) {
        add((plan_->is_emulated(step) ? tr("It multiplies in %1 △.") : tr("It multiplies in %1."))
                .arg(qt(input_name(node.arithmetic.input))));
    }
    explain_time({step});
    if (const ProfileRow* row = readings_->has_profile_of(*plan_) ? readings_->row_of(node) : nullptr) {
        const QStringList roofs{tr("unconstrained"), tr("compute"), qt(row->level), tr("launch")};
        add(tr("Its roof is %1, and ≈ %2 of its time is above that.")
                .arg(roofs.at(static_cast<int>(row->limit)), Words::percent(row->recoverable_seconds / row->seconds)));
    }
    add(tr("Kernel %1: %2").arg(qt(kernel.name), qt(kernel.reason)));
}

void Inspection::explain_time(const std::vector<Index>& steps) {
    double whole = 0;
    for (Index step = 0; step < std::ssize(plan_->steps); ++step) {
        whole += plan_->nominal_seconds(step);
    }
    double predicted = 0;
    double measured = 0;
    for (const Index step : steps) {
        predicted += plan_->nominal_seconds(step);
        const ProfileRow* row = readings_->row_of(plan_->graph.nodes()[step]);
        measured += row != nullptr ? row->seconds / static_cast<double>(row->launches) : 0;
    }
    add(readings_->has_profile_of(*plan_)
            ? tr("That takes %1.").arg(qt(format_seconds(measured)))
            : tr("That is ≈ %1 of a step's time. Profile, in the Roofline panel, measures it.")
                  .arg(Words::percent(predicted / whole)));
}

void Inspection::explain_numerics(ValueId id) {
    const TensorNumerics* tensor = readings_->numerics_of(*plan_, id);
    if (tensor == nullptr) {
        return;
    }
    add_heading(tr("At step %1 of the run").arg(readings_->probed_step()));
    add(tr("In %1, its largest finite magnitude was %2. %3 of it underflowed, %4 overflowed and %5 was not finite.")
            .arg(qt(name_of(tensor->dtype)),
                 tensor->non_finite < tensor->elements ? QString::number(tensor->largest, 'g', 3) : QStringLiteral("–"),
                 Words::percent(tensor->share(tensor->losses.underflowed)),
                 Words::percent(tensor->share(tensor->losses.overflowed)),
                 Words::percent(tensor->share(tensor->non_finite))));
}

void Inspection::list_neighbours(ValueId id) {
    const Graph& graph = plan_->graph;
    if (const std::optional<NodeId> producer = graph[id].producer) {
        add_links(tr("Made from"), graph[*producer].inputs);
    }
    std::vector<ValueId> results;
    for (const Node& node : graph.nodes()) {
        if (std::ranges::count(node.inputs, id) > 0) {
            results.push_back(node.outputs[0]);
        }
    }
    add_links(tr("Goes into"), results);
}

void Inspection::explain_module_types() {
    std::map<std::pair<QString, QString>, QStringList> classes; // By type and reason.
    for (const Decision& decision : plan_->decisions.all) {
        if (is_storage(decision.site.aspect) && decision.shape.rank() > 0 &&
            pick_->covers(decision.site.place.module)) {
            classes[{qt(decision.type_name()), Words::of(decision)}] << label_of(decision.site.aspect);
        }
    }
    add_heading(tr("Types"));
    for (auto& [why, names] : classes) {
        names.removeDuplicates();
        add(tr("%1 in %2.").arg(names.join(", "), why.first) + ' ' + why.second);
    }
}

void Inspection::explain_module_memory() {
    std::map<Arena, Index> bytes;
    const Index peak = plan_->arenas[Arena::Activations].peak_step;
    for (const Slot& slot : plan_->slots) {
        const bool counts = slot.arena != Arena::Activations || is_live_at(slot, peak);
        if (counts && !slot.values.empty() && pick_->holds(plan_->graph[slot.values.front()])) {
            bytes[slot.arena] += slot.bytes;
        }
    }
    add_heading(tr("≈ Memory at the peak"));
    for (const auto& [arena, size] : bytes) {
        add(tr("%1: %2").arg(Words::of(arena), qt(format_bytes(size))));
    }
}

void Inspection::explain_module_cost() {
    std::vector<Index> steps;
    double flops = 0;
    for (Index step = 0; step < std::ssize(plan_->steps); ++step) {
        if (pick_->covers(plan_->graph.nodes()[step].origin.module)) {
            steps.push_back(step);
            flops += plan_->steps[step].cost.flops;
        }
    }
    add_heading(tr("Cost: ≈ %1").arg(qt(format_flops(flops))));
    explain_time(steps);
}

void Inspection::add_heading(const QString& text) {
    html_ += "<p style='margin-top: 10px; margin-bottom: 2px'><b>" + text.toHtmlEscaped() + "</b></p>";
}

void Inspection::add(const QString& text) {
    html_ += "<div style='margin-bottom: 3px'>" + text.toHtmlEscaped() + "</div>";
}

void Inspection::add_links(const QString& heading, const std::vector<ValueId>& values) {
    constexpr std::size_t most = 8; // A scalar of the optimizer goes into every weight.
    if (!values.empty()) {
        add_heading(heading);
    }
    for (const ValueId id : std::span(values).first(std::min(most, values.size()))) {
        html_ += "<div>" + link("tensor", plan_->graph[id].name) + "</div>";
    }
    if (values.size() > most) {
        add(tr("and %1 more").arg(values.size() - most));
    }
}

QString Inspection::step_name(Index step) const {
    const Index last = std::ssize(plan_->steps) - 1;
    const Node& node = plan_->graph.nodes()[std::clamp<Index>(step, 0, last)];
    return tr("step %1 (%2, %3)").arg(QString::number(step), qt(node.op->name()), Words::of(node.origin.phase));
}

} // namespace vernier::views
