#include "engine/results/profile.h"

#include "engine/cost/roofline.h"
#include "engine/formats/json_optional.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

Json json_of(const std::vector<ProfileRow>& rows) {
    Json all = Json::array();
    for (const ProfileRow& row : rows) {
        Json entry{{"name", row.name()},
                   {"launches", row.launches},
                   {"flops", row.cost.flops},
                   {"bytes", row.cost.bytes},
                   {"seconds", row.seconds},
                   {"roof", row.limit == ProfileRow::Limit::Unknown ? Json() : Json(row.limit_name())},
                   {"roof_seconds", row.roof_seconds},
                   {"recoverable_seconds", row.recoverable_seconds},
                   {"arithmetic", row.emulated ? "emulated" : "native"}};
        if (!row.op.empty()) {
            entry.update({{"module", row.module},
                          {"op", row.op},
                          {"phase", name_of(row.phase)},
                          {"recomputed", row.recomputed}});
        }
        all.push_back(std::move(entry));
    }
    return all;
}

/// In eighths, which add up with no rounding. So a slice never seems to end after the one around it.
double microseconds(double seconds) {
    return std::round(seconds * 8e6) / 8;
}

/// The names of the slices around a node: its phase, and then each of its modules from the outermost.
std::vector<std::string> scopes_of(const Origin& origin) {
    std::vector<std::string> scopes{std::string(name_of(origin.phase))};
    for (std::size_t end = 0; !origin.module.empty() && end != std::string::npos;) {
        end = origin.module.find('.', end + 1);
        scopes.push_back(origin.module.substr(0, end));
    }
    return scopes;
}

class TraceWriter {
public:
    explicit TraceWriter(const Profile& profile) : plan_(profile.report.plan.get()) {
        label("process_name", profile.report.describe_model());
        label("thread_name", plan_->device.describe());
        whole_ = slice("step", "step", 0, profile.trace_seconds);
    }

    void add(Launch launch) {
        constexpr double least_seconds = 150e-9; // A slice that rounds to no length would lie in no other.
        launch.start = std::max(launch.start, last_end_);
        launch.end = last_end_ = std::max(launch.end, launch.start + least_seconds);
        events_[whole_]["dur"] = std::max(events_[whole_]["dur"].get<double>(), microseconds(launch.end));
        const Node& node = plan_->graph.nodes()[launch.step];
        const std::vector<std::string> scopes = scopes_of(node.origin);
        open_.erase(std::ranges::mismatch(open_, scopes, {}, &Scope::name).in1, open_.end());
        while (open_.size() < scopes.size()) {
            const std::string& name = scopes[open_.size()];
            open_.push_back({name, slice(name, open_.empty() ? "phase" : "module", launch.start, launch.end)});
        }
        for (const Scope& scope : open_) {
            events_[scope.event]["dur"] = microseconds(launch.end) - events_[scope.event]["ts"].get<double>();
        }
        const Step& step = plan_->steps[launch.step];
        const std::size_t event = slice(node.op->name(), "op", launch.start, launch.end);
        events_[event]["args"] = {{"step", launch.step},        {"module", node.origin.module},
                                  {"kernel", step.kernel.name}, {"flops", step.cost.flops},
                                  {"bytes", step.cost.bytes},   {"recomputed", node.origin.recomputed}};
    }

    [[nodiscard]] const Json& events() const { return events_; }

private:
    struct Scope {
        std::string name;
        std::size_t event;
    };

    void label(std::string_view what, const std::string& name) {
        events_.push_back({{"name", what}, {"ph", "M"}, {"pid", 1}, {"tid", 1}, {"args", {{"name", name}}}});
    }

    std::size_t slice(std::string_view name, std::string_view category, double start, double end) {
        events_.push_back({{"name", name},
                           {"cat", category},
                           {"ph", "X"},
                           {"pid", 1},
                           {"tid", 1},
                           {"ts", microseconds(start)},
                           {"dur", microseconds(end) - microseconds(start)}});
        return events_.size() - 1;
    }

    const Plan* plan_;
    Json events_ = Json::array();
    std::vector<Scope> open_;
    std::size_t whole_ = 0; ///< The step's event.
    double last_end_ = 0;
};

} // namespace

std::string ProfileRow::name() const {
    return module.empty() || op.empty() ? module + op : module + ":" + op;
}

std::string ProfileRow::limit_name() const {
    switch (limit) {
    case Limit::Compute:
        return "compute";
    case Limit::Launch:
        return "launch";
    default:
        return level;
    }
}

Json profile_summary(const Profile& profile) {
    const PlanReport& report = profile.report;
    const Roofline roofline = fit_roofline(profile.calibration);
    return {{"basis", "measured"},
            {"arithmetic", report.plan->is_emulated() ? "emulated" : "native"},
            {"device", report.plan->device.name},
            {"threads", report.plan->device.threads},
            {"batch", report.options.batch},
            {"seq", report.options.seq.value_or(0)},
            {"passes", profile.micro_batches},
            {"targets", profile.targets},
            {"repeats", profile.repeats},
            {"step_seconds", profile.step_seconds},
            {"spread", or_null(profile.spread)},
            {"timed_step_seconds", profile.timed_step_seconds},
            {"between_ops_seconds", profile.between_seconds},
            {"predicted_step_seconds", or_null(profile.predicted_step_seconds)},
            {"useful_flops", profile.useful_flops},
            {"peak_flops", or_null(roofline.peak_flops())},
            {"peak_bandwidth", or_null(roofline.peak_bandwidth())},
            {"peak_share", or_null(profile.mfu)},
            {"ops", json_of(profile.ops)},
            {"modules", json_of(profile.modules)}};
}

std::string trace_text(const Profile& profile) {
    TraceWriter writer(profile);
    for (const Launch& launch : profile.trace) {
        writer.add(launch);
    }
    // The events come first, because a viewer may stop at a key that it does not know.
    return fmt::format("{{\"traceEvents\":{},\"format\":\"{}\",\"version\":{}}}\n", to_text(writer.events()),
                       trace_format, trace_version);
}

} // namespace vernier
