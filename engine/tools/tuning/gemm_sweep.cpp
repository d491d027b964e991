#include "engine/tools/tuning/gemm_sweep.h"

#include "engine/backends/registry.h"
#include "engine/core/monitor.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/options/option_subsets.h"
#include "engine/tools/plan.h"
#include "engine/tools/providers.h"
#include "engine/train/trusted_device.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <deque>

namespace vernier {
namespace {

using Weight = ProductCase::Weight;

constexpr std::string_view usual_sizes = "64,256,1024,1024x3072x768";
constexpr Index usual_batches = 16;
/// Of the usual sizes, a batch is made only of the small ones, as attention's are.
constexpr double most_batched_flops = 1e8;
constexpr double seconds_a_case = 0.1;
constexpr Index rounds_a_case = 5;

template <class Parse>
auto parse_list(std::string_view flag, const std::string& typed, std::string_view usual, const Parse& parse) {
    std::vector<decltype(parse(""))> items;
    try {
        std::ranges::transform(comma_separated(typed.empty() ? usual : typed), std::back_inserter(items), parse);
    } catch (const Error& error) {
        throw error.at(flag);
    }
    return items;
}

std::vector<std::string> parse_names(std::string_view flag, const std::string& typed,
                                     const std::vector<std::string>& known) {
    return typed.empty() ? known : parse_list(flag, typed, "", [&](std::string_view name) {
        if (std::ranges::count(known, lowercase(name)) == 0) {
            throw bad_input("expected {}, found '{}'", fmt::join(known, " or "), excerpt(name));
        }
        return lowercase(name);
    });
}

std::vector<ProductCase> products_of_model(const RunOptions& options, const SweepRequest& request, Monitor& monitor) {
    if (!request.sizes.empty() || !request.layouts.empty() || !request.types.empty()) {
        throw bad_input("a MODEL's plan decides the sizes, layouts and types; leave out either it or those flags");
    }
    std::vector<ProductCase> products;
    for (const PlannedProduct& each : products_of(*plan_regardless(options, Purpose::Train, monitor).plan)) {
        products.push_back({each.product.shape, each.product.input});
    }
    return products;
}

std::vector<ProductCase> products_asked_for(const RunOptions& options, const SweepRequest& request) {
    require_only(options, {OptionGroup::Device}, "a MODEL");
    std::vector<ProductCase> products;
    for (const DType input : parse_list("--types", request.types, "fp32,bf16,fp16", parse_input)) {
        for (ProductShape shape : parse_list("--sizes", request.sizes, usual_sizes, parse_size)) {
            for (const Transposes transposes : parse_list("--layouts", request.layouts, "nt", parse_layout)) {
                shape.transposes = transposes;
                products.push_back({shape, input});
            }
        }
    }
    return products;
}

/// Products that are timed in turns, because they compute the same.
using Heat = std::vector<ProductCase>;

std::vector<Heat> heats_of(const RunOptions& options, const SweepRequest& request, Monitor& monitor) {
    const bool of_model = !options.model.empty();
    const std::vector<std::string> kinds = parse_names(
        "--kinds", request.kinds.empty() && of_model ? "dense" : request.kinds, {"dense", "batched", "sparse"});
    const auto has = [&](std::string_view kind) { return std::ranges::count(kinds, kind) > 0; };
    if (request.batches && !has("batched")) {
        throw bad_input("--batches applies only with batched among --kinds");
    }
    std::vector<Heat> heats;
    for (ProductCase product :
         of_model ? products_of_model(options, request, monitor) : products_asked_for(options, request)) {
        // A sparse product's figure means little without the dense one's.
        if (has("dense") || has("sparse")) {
            heats.push_back({product});
        }
        if (has("sparse")) {
            heats.back().push_back({product.shape, product.input, Weight::Sparse});
        }
        if (has("batched") && (of_model || !request.sizes.empty() || product.shape.flops() <= most_batched_flops)) {
            product.shape.batch = request.batches.value_or(usual_batches);
            heats.push_back({product});
        }
    }
    return heats;
}

class Sweeper {
public:
    Sweeper(const RunOptions& options, const SweepRequest& request, Monitor& monitor) : monitor_(&monitor) {
        if (!options.gemm.empty() && !request.providers.empty()) {
            throw bad_input("--gemm and --providers say the same thing; give one of them");
        }
        DeviceOptions chosen = options.device_options();
        const Backend& backend = choose_backend(options.device, chosen, monitor);
        const std::string asked = request.providers + options.gemm;
        for (const std::string& name : parse_names("--providers", asked, providers_of(backend))) {
            try {
                chosen.gemm = name;
                devices_.emplace_back(name.empty() ? backend.name : name, backend.open(chosen));
            } catch (const Error& error) {
                if (!asked.empty() || devices_.empty()) {
                    throw;
                }
                monitor.warn(fmt::format("the provider {} is left out: {}", name, error.what()));
            }
        }
    }

    [[nodiscard]] const DeviceSpec& spec() const { return devices_.front().second->target().spec(); }

    std::vector<SweepRow> run(const Heat& heat) {
        std::vector<SweepRow> rows;
        std::deque<LoneProduct> products;
        std::vector<LoneKernel*> kernels;
        std::vector<std::size_t> timed;
        for (const ProductCase& product : heat) {
            for (const auto& [provider, device] : devices_) {
                SweepRow row{product, provider};
                LoneKernel* kernel = prepare(*device, row, products);
                // Several providers may come to one kernel: most have nothing of their own for some kinds and types.
                if (std::ranges::count(rows, row.note, &SweepRow::note) > 0) {
                    continue;
                }
                if (kernel != nullptr) {
                    kernels.push_back(kernel);
                    timed.push_back(rows.size());
                }
                rows.push_back(std::move(row));
            }
        }
        if (!kernels.empty()) {
            record(rows, timed, time_in_turns(kernels, seconds_a_case, rounds_a_case, *monitor_));
        }
        return rows;
    }

private:
    static LoneKernel* prepare(Device& device, SweepRow& row, std::deque<LoneProduct>& products) {
        try {
            if (row.product.weight == Weight::Sparse && row.product.shape.transposes.a) {
                throw unmet("the sparse product takes no transposed a");
            }
            LoneKernel& kernel = products.emplace_back(device, row.product).kernel();
            row.note = kernel.choice().reason;
            row.emulated = is_emulated({row.product.input}, kernel.choice(), device.target().spec());
            return &kernel;
        } catch (const Error& error) {
            row.note = error.what();
            return nullptr;
        }
    }

    static void record(std::vector<SweepRow>& rows, const std::vector<std::size_t>& timed,
                       const std::vector<Timing>& timings) {
        double best = HUGE_VAL;
        for (std::size_t i = 0; i < timed.size(); ++i) {
            best = rows[timed[i]].product.weight == Weight::Sparse ? best : std::min(best, timings[i].median);
        }
        for (std::size_t i = 0; i < timed.size(); ++i) {
            rows[timed[i]].timing = timings[i];
            rows[timed[i]].against_best = best / timings[i].median;
        }
    }

    Monitor* monitor_;
    std::vector<std::pair<std::string, std::unique_ptr<Device>>> devices_;
};

std::string_view kind_of(const ProductCase& product) {
    if (product.weight == Weight::Sparse) {
        return "sparse";
    }
    return product.shape.batch > 1 ? "batched" : "dense";
}

/// Those that are done, so half of the dense product's for a sparse one.
double flops_of(const ProductCase& product) {
    return product.shape.flops() / (product.weight == Weight::Sparse ? 2 : 1);
}

} // namespace

Sweep sweep_gemm(const RunOptions& options, const SweepRequest& request, Monitor& monitor) {
    const std::vector<Heat> heats = heats_of(options, request, monitor);
    Sweeper sweeper(options, request, monitor);
    Sweep sweep{sweeper.spec()};
    Meter meter(monitor, "time products", Progress::Unit::Cases, std::ssize(heats));
    for (const Heat& heat : heats) {
        std::ranges::move(sweeper.run(heat), std::back_inserter(sweep.rows));
        meter.advance(1);
    }
    return sweep;
}

report::Section sweep_section(const Sweep& sweep) {
    report::Table table{
        {"m x n x k", "Layout", "Type", "Kind", "Provider", "Time", "Rate", "Against the best", "Note"}};
    for (const SweepRow& row : sweep.rows) {
        std::vector<std::string>& cells = table.rows.emplace_back(std::vector<std::string>{
            size_name(row.product.shape), layout_name(row.product.shape.transposes),
            std::string(input_name(row.product.input)), std::string(kind_of(row.product)), row.provider});
        if (row.timing) {
            cells.insert(cells.end(), {format_seconds(row.timing->median),
                                       format_flop_rate(flops_of(row.product) / row.timing->median),
                                       fmt::format("{:.2f}x", row.against_best), row.emulated ? "emulated" : ""});
        } else {
            cells.insert(cells.end(), {"", "", "", row.note});
        }
    }
    return {"GEMM sweep",
            {report::Paragraph{fmt::format("Measured on {}. Each speed is set against the fastest dense product of its "
                                           "size and type. A sparse rate counts only the kept half.",
                                           sweep.device.describe())},
             table}};
}

Json sweep_summary(const Sweep& sweep) {
    Json rows = Json::array();
    for (const SweepRow& row : sweep.rows) {
        const ProductShape& shape = row.product.shape;
        const double seconds = row.timing ? row.timing->median : std::nan("");
        rows.push_back({{"m", shape.m},
                        {"n", shape.n},
                        {"k", shape.k},
                        {"batch", shape.batch},
                        {"layout", layout_name(shape.transposes)},
                        {"dtype", input_name(row.product.input)},
                        {"kind", kind_of(row.product)},
                        {"provider", row.provider},
                        {"arithmetic", row.emulated ? "emulated" : "native"},
                        {"flops", flops_of(row.product)},
                        {"seconds", seconds},
                        {"flops_per_second", flops_of(row.product) / seconds},
                        {"against_best", row.timing ? Json(row.against_best) : Json()},
                        {"note", row.note}});
    }
    return {{"basis", "measured"}, {"device", sweep.device.name}, {"threads", sweep.device.threads}, {"rows", rows}};
}

} // namespace vernier
