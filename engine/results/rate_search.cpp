#include "engine/results/rate_search.h"

#include "engine/core/units.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numeric>

namespace vernier {
namespace {

/// The mean of each quarter.
std::string curve_text(std::span<const double> losses) {
    const Index count = std::ssize(losses);
    const Index parts = std::min<Index>(count, 4);
    std::vector<double> means;
    for (Index i = 0; i < parts; ++i) {
        const std::span part = losses.first((i + 1) * count / parts).subspan(i * count / parts);
        means.push_back(std::accumulate(part.begin(), part.end(), 0.0) / static_cast<double>(part.size()));
    }
    return fmt::format("{:.3f}", fmt::join(means, " > "));
}

} // namespace

Json rate_summary(const RateSearch& search) {
    Json trials = Json::array();
    for (const auto& [lr, round, steps, losses, validation_loss] : search.trials) {
        trials.push_back(
            {{"lr", lr}, {"round", round}, {"steps", steps}, {"losses", losses}, {"val_loss", validation_loss}});
    }
    return {{"basis", "measured"},           {"lr", search.lr},           {"usual_lr", search.usual_lr},
            {"run_steps", search.run_steps}, {"seconds", search.seconds}, {"trials", trials}};
}

report::Section rate_section(const RateSearch& search) {
    report::Table table{{"Round", "Learning rate", "Steps", "Training loss, by quarters", "Validation loss"}};
    Index all_steps = 0;
    for (const auto& [lr, round, steps, losses, validation_loss] : search.trials) {
        table.rows.push_back({format_count(round), fmt::format("{:g}", lr), format_count(steps), curve_text(losses),
                              std::isfinite(validation_loss) ? fmt::format("{:.4f}", validation_loss) : "diverged"});
        all_steps += std::ssize(losses);
    }
    return {"Learning rate",
            {report::Paragraph{fmt::format("The winner is --lr {:g}, where a run would have chosen {:g}. The search "
                                           "took {} and {} steps; the run has {} (measured).",
                                           search.lr, search.usual_lr, format_duration(search.seconds),
                                           format_count(all_steps), format_count(search.run_steps))},
             table}};
}

} // namespace vernier
