#include "views/training/reward_plot.h"

#include "views/colors.h"
#include "views/plot_style.h"

namespace vernier::views {

RewardPlot::RewardPlot(QWidget* parent) : StepPlot(parent) {
    setObjectName("rewards");
    setAccessibleName(tr("Rewards"));
    yAxis->setLabel(tr("reward"));
    for (const auto& [key, name, color] : {std::tuple{metric::chosen_reward, tr("chosen"), colors::green},
                                           {metric::rejected_reward, tr("rejected"), colors::vermilion}}) {
        const Curve& curve = curves_.emplace_back(Curve{key, addGraph(), addGraph()});
        curve.steps->setName(name);
        curve.steps->setPen(QPen(color, 1));
        as_markers(*curve.validation, tr("%1, validation").arg(name), marker_for(Basis::Measured, color, 7));
    }
}

void RewardPlot::add(std::span<const RunEvent> events) {
    for (const RunEvent& event : events) {
        for (const Curve& curve : curves_) {
            const auto plot = [&](QCPGraph& graph, const auto* logged) {
                if (const std::optional<double> value =
                        logged ? find_metric(logged->metrics, curve.metric) : std::nullopt) {
                    graph.addData(static_cast<double>(logged->step), *value);
                }
            };
            plot(*curve.steps, std::get_if<StepEvent>(&event));
            plot(*curve.validation, std::get_if<EvalEvent>(&event));
        }
    }
    refresh_soon();
}

} // namespace vernier::views
