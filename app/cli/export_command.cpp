#include "app/cli/commands.h"
#include "engine/formats/json_optional.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace vernier::cli {

Report export_command(const Arguments& arguments, Monitor& monitor) {
    const auto [path, files, drift, step] = export_job(arguments.options, arguments.exporting, monitor);
    if (arguments.exporting.format == "coreml") {
        return {{{"path", path.string()}, {"files", files}, {"step", or_null(step)}},
                fmt::format("Wrote {}. It has not been run: that takes Core ML.\n", path.string())};
    }
    std::string text = fmt::format("Wrote {}{}: {}.\nLoaded again, it differs from the original by:\n", path.string(),
                                   step ? fmt::format(" from step {}", *step) : "", fmt::join(files, ", "));
    text += fmt::format("  weights   {:.2g} of their norm\n", drift.weights);
    if (drift.update && !arguments.exporting.is_gguf()) {
        text += fmt::format("  update    {:.2g} of what the adapters add\n", *drift.update);
    }
    const bool has_logits = drift.tokens > 0;
    if (has_logits) {
        text += fmt::format("  logits    {:.2g} of their norm and at most {:.2g}, on {} random tokens\n", drift.logits,
                            drift.largest_logit_change, drift.tokens);
    }
    if (drift.kept) {
        text += fmt::format("It keeps {:.0f}% of the fine-tune's change to the weights.\n", 100 * *drift.kept);
    }
    return {{{"path", path.string()},
             {"files", files},
             {"step", or_null(step)},
             {"basis", "measured"},
             {"drift",
              {{"weights", drift.weights},
               {"update", or_null(drift.update)},
               {"kept", or_null(drift.kept)},
               {"logits", has_logits ? Json(drift.logits) : Json()},
               {"largest_logit_change", has_logits ? Json(drift.largest_logit_change) : Json()},
               {"tokens", drift.tokens}}}},
            text};
}

} // namespace vernier::cli
