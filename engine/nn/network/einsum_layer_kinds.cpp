#include "engine/core/strings.h"
#include "engine/nn/network/inference.h"
#include "engine/nn/network/lowering.h"
#include "engine/ops/contraction.h"
#include "engine/ops/layout.h"

#include <algorithm>
#include <set>

namespace vernier::network {
namespace {

/// A 0 in the result makes an axis of size 1, which is no loop.
bool is_unit(const Item& item) {
    return item.kind == Item::Kind::Index && item.terms.empty() && item.offset == 0;
}

std::set<std::string> names_read(const Spec& spec) {
    std::set<std::string> names;
    for (const Pattern& operand : spec.operands) {
        for (const std::vector<Item>& row : operand.rows) {
            for (const Item& item : row) {
                names.insert(item.name);
                std::ranges::transform(item.terms, std::inserter(names, names.end()), &Item::Term::name);
            }
        }
    }
    return names;
}

void infer_einsum(Inference& in) {
    const std::string& reduction = in.step().text("reduce");
    if (reduction != "sum" && (in.step().operands.size() > 1 || (reduction != "mean" && reduction != "max"))) {
        throw bad_input("it cannot reduce by '{}': one operand has a sum, a mean or a max, and two have a sum",
                        excerpt(reduction));
    }
    Spec spec = parse_spec(in.step().text("spec"));
    std::set<std::string> unused = names_read(spec);
    Index units = 0;
    for (std::vector<Item>& row : spec.result.rows) {
        for (Item& item : row) {
            if (is_unit(item)) {
                item = {.name = fmt::format("0 #{}", ++units), .size = 1};
            } else if (item.kind == Item::Kind::Index) {
                throw bad_input("an axis of its result is a variable or 0, and cannot be a sum");
            } else if (unused.erase(item.name) == 0) {
                throw bad_input("its result has {}, which must come from an operand, and only once", item.name);
            }
        }
    }
    in.follow(spec);
}

/// Gives each variable its loops, in the order in which they are met.
class Nester {
public:
    Nester(const Form& form, Index batch) : form_(&form), batch_(batch) {}

    [[nodiscard]] const std::vector<Index>& loops() const { return loops_; }

    /// A result's has no axes for its zeros.
    ops::Access access(const Pattern& pattern, const std::optional<Shape>& operand) {
        ops::Access axes;
        for (const std::vector<Item>& row : pattern.rows) {
            for (const Item& item : row) {
                if (item.kind != Item::Kind::Index) {
                    std::ranges::move(ops::plain_access(loops_, loops_of(item.name)), std::back_inserter(axes));
                } else if (operand) {
                    axes.push_back(window(item, (*operand)[std::ssize(axes)]));
                }
            }
        }
        return axes;
    }

private:
    const std::vector<Index>& loops_of(const std::string& name) {
        const auto [entry, is_new] = by_name_.try_emplace(name);
        for (const Index size : is_new ? form_->variables.at(name) : std::vector<Index>{}) {
            entry->second.push_back(std::ssize(loops_));
            loops_.push_back(size == per_batch ? batch_ : size);
        }
        return entry->second;
    }

    ops::AxisIndex window(const Item& item, Index extent) {
        ops::AxisIndex axis{extent, {}, item.offset};
        for (const auto& [name, times] : item.terms) {
            const Index loop = loops_of(name).front();
            if (const auto same = std::ranges::find(axis.terms, loop, &ops::AxisIndex::Term::loop);
                same != axis.terms.end()) {
                same->times += times;
            } else {
                axis.terms.push_back({loop, times});
            }
        }
        return axis;
    }

    const Form* form_;
    Index batch_;
    std::vector<Index> loops_;
    std::map<std::string, std::vector<Index>> by_name_;
};

Lowered lower_einsum(Lowering& out) {
    const Spec spec = parse_spec(out.step().text("spec"));
    Nester nester(out.form(), out.options().batch);
    ops::LoopNest nest{.output = nester.access(spec.result, std::nullopt)};
    Tensors operands;
    for (Index i = 0; i < std::ssize(spec.operands); ++i) {
        operands.push_back(out.operand(i));
        nest.inputs.push_back(nester.access(spec.operands[i], out.shape(i)));
    }
    nest.loops = nester.loops();
    const std::string& reduction = out.step().text("reduce");
    const double scale = reduction == "mean" ? static_cast<double>(out.shape().elements()) / nest.points() : 1;
    return ops::reshape(
        ops::contract(nest, operands, reduction == "max" ? ops::Reduction::Max : ops::Reduction::Sum, scale),
        out.shape());
}

} // namespace

std::vector<LayerKind> einsum_layer_kinds() {
    return {{"einsum", {"f", 1, 2}, {{"spec"}, {"reduce"}}, infer_einsum, lower_einsum}};
}

} // namespace vernier::network
