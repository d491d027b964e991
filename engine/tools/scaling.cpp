#include "engine/tools/scaling.h"

#include "engine/core/units.h"
#include "engine/passes/distribute.h"
#include "engine/planner/prediction.h"
#include "engine/tools/plan.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

class ScalingModel {
public:
    ScalingModel(const PlanReport& report, double step_seconds, const Link& link)
        : plan_(report.plan.get()),
          link_(link),
          shards_(report.options.shard_optimizer),
          buckets_(buckets_of(plan_->graph)) {
        time_steps(report.load, step_seconds);
        for (const Bucket& bucket : buckets_) {
            for (const ValueId gradient : bucket.gradients) {
                sizes_.push_back(plan_->graph[gradient].type.shape.elements());
            }
        }
    }

    [[nodiscard]] Scaling on(Index ranks) const {
        const double backward_ends = ends_[plan_->first_optimizer_step()];
        double sums_end = 0;
        for (const Bucket& bucket : buckets_) {
            sums_end = std::max(sums_end, ends_[bucket.ready]) + link_.all_reduce_seconds(bytes_sent(bucket), ranks);
        }
        double exposed = std::max(sums_end - backward_ends, 0.0);

        const std::vector<double> shares = updated_by_each(shards_ ? ranks : 1);
        for (const double elements : shares) {
            exposed += shards_ && elements > 0 ? link_.broadcast_seconds(elements * bytes_a_weight_, ranks) : 0;
        }
        return {ranks, ends_.back() + shares.front() * seconds_a_weight_ + exposed, exposed, 1};
    }

private:
    /// The updates are set apart, since sharding divides them.
    void time_steps(const Load& load, double step_seconds) {
        const Index optimizer = plan_->first_optimizer_step();
        double updating = 0;
        double elements = 0;
        double bytes = 0;
        ends_ = {0};
        for (Index step = 0; step < std::ssize(plan_->steps); ++step) {
            const Node& node = plan_->graph.nodes()[step];
            const double seconds =
                node.op->is_view() || node.op->is_collective() ? 0 : plan_->nominal_seconds(step, load);
            ends_.push_back(ends_.back() + (node.op->updates_weight() ? 0 : seconds));
            if (node.op->updates_weight()) {
                const bool has_low_precision_copy = plan_->graph[node.outputs.front()].role == Role::Master;
                const TensorType& weight =
                    plan_->graph[has_low_precision_copy ? node.outputs.back() : node.outputs.front()].type;
                updating += seconds;
                elements += static_cast<double>(weight.shape.elements());
                bytes += static_cast<double>(weight.bytes());
            }
        }
        const double earlier = (load.micro_batches - 1) * ends_[optimizer];
        const double scale = step_seconds / (earlier + ends_.back() + updating);
        std::ranges::transform(ends_, ends_.begin(), [&](double end) { return (earlier + end) * scale; });
        seconds_a_weight_ = updating * scale / elements;
        bytes_a_weight_ = bytes / elements;
    }

    /// NCCL sums gradients as they are stored, and MPI in fp32.
    [[nodiscard]] double bytes_sent(const Bucket& bucket) const {
        Index bytes = 0;
        for (const ValueId gradient : bucket.gradients) {
            bytes += plan_->graph[gradient].type.bytes();
        }
        return static_cast<double>(plan_->device.gpu ? bytes : bucket.elements * size_of(DType::F32));
    }

    /// In elements, by rank.
    [[nodiscard]] std::vector<double> updated_by_each(Index ranks) const {
        std::vector<double> shares(ranks);
        const std::vector<Index> owners = owners_of(sizes_, ranks);
        for (std::size_t i = 0; i < sizes_.size(); ++i) {
            shares[owners[i]] += static_cast<double>(sizes_[i]);
        }
        return shares;
    }

    const Plan* plan_;
    Link link_;
    bool shards_;
    std::vector<Bucket> buckets_;
    std::vector<Index> sizes_; ///< Of the trained parameters.
    std::vector<double> ends_; ///< The time after each number of the last micro-batch's kernels, without the updates.
    double seconds_a_weight_ = 0;
    double bytes_a_weight_ = 0;
};

} // namespace

std::vector<Scaling> predict_scaling(const PlanReport& training, double step_seconds, const Link& link) {
    constexpr Index most_ranks = 64;
    const ScalingModel model(training, step_seconds, link);
    std::vector<Scaling> all;
    for (Index ranks = 1; ranks <= most_ranks; ranks *= 2) {
        Scaling& point = all.emplace_back(model.on(ranks));
        point.speedup = static_cast<double>(ranks) * all.front().step_seconds / point.step_seconds;
    }
    return all;
}

std::vector<Scaling> predict_scaling(const PlanReport& training, const Link& link, Monitor& monitor) {
    const std::optional<StepPrediction> step = predict_step(training, monitor);
    if (!step) {
        throw unmet("scaling is predicted from the time of a step; run `vernier calibrate` on this device, or plan for "
                    "a --target");
    }
    return predict_scaling(training, step->seconds, link);
}

Json scaling_summary(const std::vector<Scaling>& points, const Link& link) {
    Json rows = Json::array();
    for (const Scaling& point : points) {
        rows.push_back({{"ranks", point.ranks},
                        {"step_seconds", point.step_seconds},
                        {"exposed_seconds", point.exposed_seconds},
                        {"speedup", point.speedup},
                        {"efficiency", point.efficiency()}});
    }
    return {{"basis", "predicted"}, {"bandwidth", link.bandwidth}, {"latency", link.latency}, {"ranks", rows}};
}

report::Section scaling_section(const std::vector<Scaling>& points, const Link& link) {
    report::Table table{{"Ranks", "Step", "Waiting for others", "Speed-up", "Efficiency"}};
    for (const Scaling& point : points) {
        table.rows.push_back({std::to_string(point.ranks), format_seconds(point.step_seconds),
                              format_seconds(point.exposed_seconds), fmt::format("{:.2f}x", point.speedup),
                              fmt::format("{:.0f}%", 100 * point.efficiency())});
    }
    const report::Paragraph terms{
        fmt::format("Predicted, not measured: each rank has a device like this one and as many rows, "
                    "and the links between them carry {:g} Gbit/s with a latency of {:g} us.",
                    link.bandwidth * 8 / 1e9, link.latency * 1e6)};
    return {"Scaling", {terms, table}};
}

} // namespace vernier
