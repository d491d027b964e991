#include "engine/nn/network/shapes.h"

#include "engine/nn/network/inference.h"
#include "engine/nn/network/layer_kind.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier::network {
namespace {

void check_kinds(const Network& network, const Step& step, const LayerKind& layer_kind,
                 const std::vector<Unknowns>& all) {
    const std::string_view kinds = layer_kind.operands.kinds;
    for (std::size_t i = 0; i < step.operands.size(); ++i) {
        const char kind = kinds[std::min(i, kinds.size() - 1)];
        if (kind == (all[step.operands[i]].classes ? 'f' : 'i')) {
            throw bad_input("it takes {} where it is given {}", kind == 'f' ? "floats" : "integers",
                            network[step.operands[i]].title());
        }
    }
}

std::vector<Unknowns> state_rules(const Network& network, Solver& solver) {
    std::vector<Unknowns> all;
    for (const Step& step : network.steps()) {
        Unknowns& own = all.emplace_back();
        for (const RowKind kind : all_rows) {
            own.rows.at(kind) = solver.dims(fmt::format("the {} row of {}", row_names.at(kind), step.title()));
        }
        solver.speak_for(step.title());
        try {
            const LayerKind& layer_kind = find_layer_kind(step.layer_kind);
            check_kinds(network, step, layer_kind, all);
            Inference inference(solver, network, all);
            layer_kind.infer(inference);
        } catch (const Error& error) {
            throw error.at(step.title());
        }
    }
    for (const auto& [state, next] : network.updates()) {
        solver.speak_for("the update of " + network[state].name);
        for (const RowKind kind : all_rows) {
            solver.add([&solver, a = all[state].rows.at(kind), b = all[next].rows.at(kind)](Guess /*guess*/) {
                solver.joined(a, {b});
                return true;
            });
        }
    }
    return all;
}

class Reader {
public:
    explicit Reader(const Solver& solver) : solver_(&solver) {}

    [[nodiscard]] Form form(const Unknowns& unknowns) const {
        Form form{.classes = unknowns.classes ? size(*unknowns.classes) : 0};
        for (const RowKind kind : all_rows) {
            for (const Dim dim : axes(unknowns.rows.at(kind))) {
                form.rows.at(kind).push_back({size(dim), solver_->label(dim)});
            }
        }
        for (const auto& [name, part] : unknowns.variables) {
            std::vector<Index>& sizes = form.variables[name];
            const Dim* one = std::get_if<Dim>(&part);
            for (const Dim dim : one != nullptr ? std::vector{*one} : axes(std::get<Dims>(part))) {
                sizes.push_back(size(dim));
            }
        }
        return form;
    }

private:
    [[nodiscard]] Index size(Dim dim) const {
        if (const std::optional<Index> found = solver_->size(dim)) {
            return *found;
        }
        throw bad_input("nothing determines the size of {}; give it", solver_->origin(dim));
    }

    [[nodiscard]] std::vector<Dim> axes(Dims dims) const {
        if (std::optional<std::vector<Dim>> found = solver_->axes(dims)) {
            return std::move(*found);
        }
        throw bad_input("nothing determines {}; give its axes", solver_->name(dims));
    }

    const Solver* solver_;
};

std::string row_text(const std::vector<Axis>& row) {
    std::vector<std::string> axes;
    axes.reserve(row.size());
    for (const auto& [size, label] : row) {
        axes.push_back(size == per_batch ? "batch" : fmt::format("{}{}{}", label, label.empty() ? "" : "=", size));
    }
    return fmt::format("{}", fmt::join(axes, ", "));
}

void check_form(const Step& step, const Form& form) {
    try {
        (void)form.shape(1); // Which refuses a size that overflows.
    } catch (const Error& error) {
        throw error.at(step.title());
    }
    if (is_weight(step) && std::ranges::count(form.sizes(), per_batch) > 0) {
        throw bad_input("{}: its shape would be {}, but a weight cannot have an axis of examples", step.title(),
                        form.text());
    }
}

} // namespace

std::vector<Index> Form::sizes() const {
    std::vector<Index> all;
    for (const std::vector<Axis>& row : rows) {
        std::ranges::transform(row, std::back_inserter(all), &Axis::size);
    }
    return all;
}

Shape Form::shape(Index batch) const {
    std::vector<Index> all = sizes();
    std::ranges::replace(all, per_batch, batch);
    return Shape(std::move(all));
}

bool Form::is_per_example() const {
    const std::vector<Index> all = sizes();
    return std::ranges::count(all, per_batch) == 1 && all.front() == per_batch;
}

std::string Form::text() const {
    const std::string all = (rows[Batch].empty() ? "" : row_text(rows[Batch]) + " | ") +
                            (rows[Input].empty() ? "" : row_text(rows[Input]) + " -> ") + row_text(rows[Output]);
    return all.substr(0, all.find_last_not_of(' ') + 1);
}

bool mixes_examples(const ShapedNetwork& shaped) {
    const auto example_axes = [](const std::vector<Index>& sizes) { return std::ranges::count(sizes, per_batch); };
    return std::ranges::any_of(shaped.forms, [&](const Form& form) {
        Index looped_over = 0;
        for (const auto& [name, sizes] : form.variables) {
            looped_over += example_axes(sizes);
        }
        return looped_over > std::min<Index>(example_axes(form.sizes()), 1);
    });
}

ShapedNetwork infer_shapes(Network network) {
    Solver solver;
    const std::vector<Unknowns> all = state_rules(network, solver);
    solver.solve();
    std::vector<Form> forms;
    forms.reserve(all.size());
    for (Index step = 0; step < std::ssize(all); ++step) {
        check_form(network[step], forms.emplace_back(Reader(solver).form(all[step])));
    }
    return {std::move(network), std::move(forms)};
}

} // namespace vernier::network
