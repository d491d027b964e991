#include "app/cli/commands.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/tools/checks/parity.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier::cli {
namespace {

std::string describe(const ParityResult& result, const RunOptions& options) {
    std::size_t width = 0;
    for (const LayerParity& layer : result.layers) {
        width = std::max(width, layer.name.size());
    }
    std::string text =
        fmt::format("Against {}, on {} tokens{}:\n{:<{}}  {:>16}  {:>21}\n",
                    options.reference.empty() ? "fp32 on the CPU" : options.reference, format_count(result.tokens),
                    result.emulated ? ", in emulated arithmetic" : "", "layer", width, "error",
                    options.tolerance ? "tolerance (given)" : "tolerance (predicted)");
    for (const LayerParity& layer : result.layers) {
        text += fmt::format("{:<{}}  {:>16.2e}  {:>21.2e}{}\n", layer.name, width, layer.error, layer.tolerance,
                            layer.passed() ? "" : "  departs");
    }
    return text + fmt::format("{}The peak memory was {}.\n",
                              result.first_departure() == nullptr ? "Every layer agrees. " : "",
                              format_bytes(peak_resident_memory()));
}

} // namespace

Report parity_command(const Arguments& arguments, Monitor& monitor) {
    const ParityResult result = check_parity(arguments.options, monitor);
    const LayerParity* departure = result.first_departure();
    Json layers = Json::array();
    for (const LayerParity& layer : result.layers) {
        layers.push_back({{"name", layer.name}, {"error", layer.error}, {"tolerance", layer.tolerance}});
    }
    Report report({{"layers", layers},
                   {"passed", departure == nullptr},
                   {"first_departure", departure != nullptr ? Json(departure->name) : Json()},
                   {"tokens", result.tokens},
                   {"arithmetic", result.emulated ? "emulated" : "native"},
                   {"peak_resident_bytes", peak_resident_memory()},
                   {"basis", "measured"}},
                  describe(result, arguments.options));
    if (departure != nullptr) {
        report.shortfall =
            fmt::format("parity failed: {} is the first layer to depart, by {:.2e} where {:.2e} is allowed",
                        departure->name, departure->error, departure->tolerance);
    }
    return report;
}

} // namespace vernier::cli
