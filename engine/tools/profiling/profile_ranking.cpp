#include "engine/tools/profiling/profile_ranking.h"

#include "engine/cost/roofline.h"
#include "engine/graph/purpose.h"
#include "engine/results/explanation.h"

#include <algorithm>

namespace vernier {
namespace {

using Limit = ProfileRow::Limit;

double useful_share(const Node& node) {
    return node.origin.recomputed ? 0 : node.op->useful_share();
}

/// Weights and the like were last touched a step ago, so a cache holds them only if it holds the whole plan.
double working_set(const Plan& plan, Index step) {
    Index lasting = 0;
    Index passing = 0;
    const Node& node = plan.graph.nodes()[step];
    for (const std::vector<ValueId>* side : {&node.inputs, &node.outputs}) {
        for (const ValueId id : *side) {
            (plan.slot(id).arena == Arena::Activations ? passing : lasting) += plan.graph[id].type.bytes();
        }
    }
    return lasting > passing ? static_cast<double>(plan.total_bytes()) : plan.steps[step].cost.bytes;
}

void set_roof(ProfileRow& row, const Roofline& roofline, const Plan& plan, Index step) {
    const auto consider = [&](double seconds, Limit limit, const std::string& level) {
        if (seconds > row.roof_seconds) {
            row.roof_seconds = seconds;
            row.limit = limit;
            row.level = level;
        }
    };
    if (const std::optional<double> peak = roofline.peak_for(plan.multiplied_in(step))) {
        consider(row.cost.flops / *peak, Limit::Compute, "");
    }
    if (const MemoryLevel& level = roofline.level_for(working_set(plan, step)); level.bandwidth) {
        consider(row.cost.bytes / level.bandwidth->value, Limit::Memory, level.name);
    }
    if (roofline.launch) {
        consider(static_cast<double>(row.launches) * roofline.launch->value, Limit::Launch, "");
    }
}

ProfileRow row_of(const Profile& profile, const Roofline& roofline, Index step, double seconds) {
    const Plan& plan = *profile.report.plan;
    const Node& node = plan.graph.nodes()[step];
    const Index launches = node.origin.phase == Phase::Optimizer ? 1 : profile.micro_batches;
    const Cost cost = plan.cost(step, profile.load);
    ProfileRow row{.module = in_any_layer(node.origin.module),
                   .op = std::string(node.op->name()),
                   .phase = node.origin.phase,
                   .recomputed = node.origin.recomputed,
                   .emulated = plan.is_emulated(step),
                   .launches = launches,
                   .cost = {cost.flops * static_cast<double>(launches), cost.bytes * static_cast<double>(launches)},
                   .seconds = seconds};
    set_roof(row, roofline, plan, step);
    row.recoverable_seconds = std::max(0.0, row.seconds - row.roof_seconds);
    return row;
}

ProfileRow sum_of(const std::vector<ProfileRow>& parts) {
    ProfileRow sum{parts[0].module, parts[0].op, parts[0].phase, parts[0].recomputed};
    std::map<std::pair<Limit, std::string>, double> under_roof;
    for (const ProfileRow& part : parts) {
        sum.emulated = sum.emulated || part.emulated;
        sum.launches += part.launches;
        sum.cost.flops += part.cost.flops;
        sum.cost.bytes += part.cost.bytes;
        sum.seconds += part.seconds;
        sum.roof_seconds += part.roof_seconds;
        sum.recoverable_seconds += part.recoverable_seconds;
        under_roof[{part.limit, part.level}] += part.roof_seconds;
    }
    std::tie(sum.limit, sum.level) =
        std::ranges::max_element(under_roof, {}, [](const auto& entry) { return entry.second; })->first;
    return sum;
}

/// Sums the rows that are alike, and puts the most recoverable time first.
std::vector<ProfileRow> ranked(const std::vector<ProfileRow>& rows) {
    std::map<decltype(ProfileRow().identity()), std::vector<ProfileRow>> alike;
    for (const ProfileRow& row : rows) {
        alike[row.identity()].push_back(row);
    }
    std::vector<ProfileRow> sums;
    sums.reserve(alike.size());
    for (const auto& [identity, parts] : alike) {
        sums.push_back(sum_of(parts));
    }
    std::ranges::sort(sums, std::greater(),
                      [](const ProfileRow& row) { return std::pair(row.recoverable_seconds, row.seconds); });
    return sums;
}

} // namespace

void rank_ops(Profile& profile, std::span<const double> seconds) {
    const Roofline roofline = fit_roofline(profile.calibration);
    const Plan& plan = *profile.report.plan;
    const std::vector<Node>& nodes = plan.graph.nodes();
    std::vector<ProfileRow> rows;
    double seconds_at_peak = 0;
    for (Index step = 0; step < std::ssize(nodes); ++step) {
        if (!nodes[step].op->is_view()) {
            const ProfileRow& row = rows.emplace_back(row_of(profile, roofline, step, seconds[step]));
            const double useful = row.cost.flops * useful_share(nodes[step]);
            profile.useful_flops += useful;
            seconds_at_peak += useful / roofline.peak_for(plan.multiplied_in(step)).value_or(1);
        }
    }
    if (roofline.peak_flops()) {
        profile.peak_share = seconds_at_peak / profile.step_seconds;
    }
    profile.ops = ranked(rows);
    for (ProfileRow& row : rows) {
        row.op.clear();
        row.phase = Phase::Forward;
        row.recomputed = false;
    }
    profile.modules = ranked(rows);
}

} // namespace vernier
