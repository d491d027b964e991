#include "engine/tools/tuning/layout_advice.h"

#include "engine/backends/registry.h"
#include "engine/core/monitor.h"
#include "engine/core/units.h"
#include "engine/cost/tiling.h"
#include "engine/formats/json_optional.h"
#include "engine/options/option_subsets.h"
#include "engine/tools/plan.h"
#include "engine/train/open_workload.h"
#include "engine/train/trusted_device.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

using Kind = LayoutChange::Kind;
using Weight = ProductCase::Weight;

constexpr double least_gain = 1.005;

Index bytes_of(const ProductCase& product) {
    const Signature types = product.types();
    return types.inputs[0].bytes() + types.inputs[1].bytes() + types.outputs[0].bytes();
}

/// Each operand that is turned is counted as a second copy, since another product may need it as it is.
LayoutChange best_transposing(const ProductCase& product, const Tiling& tiling) {
    ProductCase best = product;
    for (const Transposes transposes : {Transposes{false, true}, {false, false}, {true, false}, {true, true}}) {
        ProductShape turned = product.shape;
        turned.transposes = transposes;
        best.shape = tiling.cost(turned) < tiling.cost(best.shape) ? turned : best.shape;
    }
    const Types operands = product.types().inputs;
    return {Kind::Transposing, best,
            (best.shape.transposes.a != product.shape.transposes.a ? operands[0].bytes() : 0) +
                (best.shape.transposes.b != product.shape.transposes.b ? operands[1].bytes() : 0)};
}

/// What the compiler has done to a product.
struct Applied {
    bool padding = false;
    bool panels = false;
};

/// Those that are applied, or are predicted to pay. Panels are only for a b that stays the same.
std::vector<LayoutChange> changes_to(const ProductCase& product, const Tiling& tiling, bool b_is_constant,
                                     Applied applied = {}) {
    const auto growing_to = [&](Kind kind, const ProductCase& to) {
        return LayoutChange{kind, to, bytes_of(to) - bytes_of(product)};
    };
    std::vector changes{growing_to(Kind::Padding, {tiling.padded(product.shape), product.input})};
    // Where padding pays it comes first, because it mends odd rows for far less memory than turning an operand does.
    const bool pads = tiling.cost(changes[0].to.shape) * least_gain < tiling.cost(product.shape);
    LayoutChange turned = best_transposing(pads ? changes[0].to : product, tiling);
    if (turned.to.shape.transposes != product.shape.transposes) {
        turned.extra_bytes += pads ? changes[0].extra_bytes : 0;
        changes.push_back(turned);
    }
    if (b_is_constant && tiling.panel_width > 0 && product.shape.m > 1 && !product.shape.transposes.a) {
        ProductShape shape = product.shape;
        shape.n = round_up(shape.n, tiling.panel_width);
        changes.push_back(growing_to(Kind::Panels, {shape, product.input, Weight::InPanels}));
    }
    for (LayoutChange& change : changes) {
        change.predicted_gain = tiling.cost(product.shape) / tiling.cost(change.to.shape, change.kind == Kind::Panels);
        change.is_applied = (change.kind == Kind::Padding && applied.padding && change.extra_bytes > 0) ||
                            (change.kind == Kind::Panels && applied.panels);
    }
    std::erase_if(changes,
                  [](const LayoutChange& change) { return change.predicted_gain < least_gain && !change.is_applied; });
    return changes;
}

LayoutAdvice advise_for_size(const RunOptions& options, const LayoutRequest& request, Monitor& monitor) {
    require_only(options, {OptionGroup::Device, OptionGroup::Target}, "a MODEL");
    const auto parsed = [](std::string_view flag, const std::string& text, std::string_view usual, auto parse) {
        try {
            return parse(text.empty() ? usual : text);
        } catch (const Error& error) {
            throw error.at(flag);
        }
    };
    ProductCase product{parsed("--size", request.size, "", parse_size),
                        parsed("--type", request.type, "fp32", parse_input)};
    product.shape.transposes = parsed("--layout", request.layout, "nt", parse_layout);
    const DeviceOptions chosen = device_options_of(options);
    const DeviceSpec device = choose_backend(options.device, chosen, monitor).make_target(chosen)->spec();
    return {device,
            {{.planned = {.product = product, .count = 1},
              .changes = changes_to(product, Tiling(device, product.input), true)}}};
}

/// The head's kernel pads its own logits, and only the classes can be odd there.
bool pads_itself(const Plan& plan, const PlannedProduct& planned, const Tiling& tiling) {
    const Node& node = plan.graph.nodes()[planned.step];
    return node.op->in_chunks_of(1) != nullptr &&
           plan.graph[node.inputs[0]].type.shape.columns() % tiling.row_multiple == 0;
}

LayoutAdvice advise_for_model(const RunOptions& options, Monitor& monitor) {
    const PlanPtr plan = plan_regardless(options, Purpose::Train, monitor).plan;
    LayoutAdvice advice{plan->device};
    double total = 0;
    for (PlannedProduct planned : products_of(*plan)) {
        const Tiling tiling(plan->device, planned.product.input);
        const bool is_in_panels = std::exchange(planned.product.weight, Weight::Dense) == Weight::InPanels;
        const AdvisedProduct& advised = advice.products.emplace_back(AdvisedProduct{
            planned, tiling.cost(planned.product.shape) * static_cast<double>(planned.count),
            changes_to(planned.product, tiling, is_in_panels, {pads_itself(*plan, planned, tiling), is_in_panels})});
        total += advised.share;
    }
    for (AdvisedProduct& advised : advice.products) {
        advised.share /= total;
    }
    std::ranges::sort(advice.products, {},
                      [](const AdvisedProduct& each) { return std::pair(-each.share, each.planned.product); });
    return advice;
}

void measure(LayoutAdvice& advice, const RunOptions& options, Monitor& monitor) {
    constexpr double seconds_each = 0.2;
    constexpr Index least_rounds = 5;
    const std::unique_ptr<Device> device =
        find_backend(advice.device.name, options.device_options()).open(options.device_options());
    Meter meter(monitor, "time layouts", Progress::Unit::Cases, std::ssize(advice.products));
    for (AdvisedProduct& advised : advice.products) {
        for (LayoutChange& change : advised.changes) {
            LoneProduct without(*device, advised.planned.product);
            LoneProduct with(*device, change.to);
            const std::vector<Timing> timings =
                time_in_turns({&without.kernel(), &with.kernel()}, seconds_each, least_rounds, monitor);
            change.measured_gain = timings[0].median / timings[1].median;
        }
        meter.advance(1);
    }
}

std::string describe(const LayoutChange& change, const ProductShape& from) {
    const ProductShape& to = change.to.shape;
    std::string padding = size_name(to) == size_name(from) ? "" : "pad to " + size_name(to);
    const std::string joint = padding.empty() ? "" : padding + ", and ";
    switch (change.kind) {
    case Kind::Transposing:
        return joint + "store as " + layout_name(to.transposes);
    case Kind::Panels:
        return joint + "store a constant b in panels";
    default:
        return padding;
    }
}

std::string gain_name(double gain) {
    return fmt::format("{:.3f}x", gain);
}

/// Of the products' time: what the best change to each would save, among those that are applied or among the others.
double saving(const LayoutAdvice& advice, bool applied) {
    double total = 0;
    for (const AdvisedProduct& advised : advice.products) {
        double best_applied = 1;
        double best = 1;
        for (const LayoutChange& change : advised.changes) {
            best_applied = std::max(best_applied, change.is_applied ? change.predicted_gain : 1);
            best = std::max(best, change.predicted_gain);
        }
        total += advised.share * (applied ? 1 - 1 / best_applied : 1 / best_applied - 1 / best);
    }
    return total;
}

Index count_refuted(const LayoutAdvice& advice) {
    Index count = 0;
    for (const AdvisedProduct& advised : advice.products) {
        count += std::ranges::count_if(advised.changes, [](const LayoutChange& change) {
            return !change.is_applied && change.measured_gain.value_or(change.predicted_gain) <= 1;
        });
    }
    return count;
}

} // namespace

LayoutAdvice advise_layout(const RunOptions& options, const LayoutRequest& request, Monitor& monitor) {
    const bool has_size = !request.size.empty();
    if (has_size == !options.model.empty() || (!has_size && !(request.layout + request.type).empty())) {
        throw bad_input("give either a MODEL, or a --size with its --layout and --type");
    }
    if (request.measures && !options.target.empty()) {
        throw bad_input("--measure needs the device, and --target is for a GPU that is not here");
    }
    LayoutAdvice advice = has_size ? advise_for_size(options, request, monitor) : advise_for_model(options, monitor);
    if (request.measures) {
        measure(advice, options, monitor);
    }
    return advice;
}

report::Section advice_section(const LayoutAdvice& advice) {
    report::Table table{{"Module", "m x n x k", "Layout", "Share", "Advice", "Extra memory", "Predicted gain",
                         "Measured gain", "Applied"}};
    for (const AdvisedProduct& advised : advice.products) {
        const ProductShape& shape = advised.planned.product.shape;
        const std::vector<std::string> subject{advised.planned.module, size_name(shape), layout_name(shape.transposes),
                                               fmt::format("{:.1f}%", 100 * advised.share)};
        const auto add_row = [&](const std::vector<std::string>& cells) {
            std::ranges::copy(cells, std::back_inserter(table.rows.emplace_back(subject)));
        };
        for (const LayoutChange& change : advised.changes) {
            add_row({describe(change, shape), format_bytes(change.extra_bytes), gain_name(change.predicted_gain),
                     change.measured_gain ? gain_name(*change.measured_gain) : "", change.is_applied ? "yes" : ""});
        }
        if (advised.changes.empty()) {
            add_row({"leave as it is", "", "", "", ""});
        }
    }
    report::Section section{"Layout",
                            {report::Paragraph{fmt::format(
                                "For {}. What the compiler applies saves {:.1f}% of the products' time, and "
                                "the other advice could save {:.1f}% (predicted).",
                                advice.device.describe(), 100 * saving(advice, true), 100 * saving(advice, false))}}};
    if (const Index refuted = count_refuted(advice); refuted > 0) {
        section.blocks.emplace_back(report::Paragraph{
            fmt::format("Do not follow {} of the changes, which were no faster here.", refuted), true});
    }
    section.blocks.emplace_back(std::move(table));
    return section;
}

Json advice_summary(const LayoutAdvice& advice) {
    constexpr std::array kinds{"padding", "transposing", "panels"};
    const auto json_of = [](const ProductShape& shape) {
        return Json{{"m", shape.m}, {"n", shape.n}, {"k", shape.k}, {"layout", layout_name(shape.transposes)}};
    };
    Json products = Json::array();
    for (const AdvisedProduct& advised : advice.products) {
        Json changes = Json::array();
        for (const LayoutChange& change : advised.changes) {
            changes.emplace_back(json_of(change.to.shape))
                .update({{"kind", kinds.at(static_cast<std::size_t>(change.kind))},
                         {"extra_bytes", change.extra_bytes},
                         {"predicted_gain", change.predicted_gain},
                         {"measured_gain", or_null(change.measured_gain)},
                         {"applied", change.is_applied}});
        }
        products.emplace_back(json_of(advised.planned.product.shape))
            .update({{"module", advised.planned.module},
                     {"dtype", input_name(advised.planned.product.input)},
                     {"count", advised.planned.count},
                     {"share", advised.share},
                     {"changes", changes}});
    }
    return {{"basis", "predicted"},
            {"device", advice.device.name},
            {"products", products},
            {"applied_saving", saving(advice, true)},
            {"further_saving", saving(advice, false)}};
}

} // namespace vernier
