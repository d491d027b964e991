#include "views/document/readings.h"

#include "engine/results/plan_report.h"

namespace vernier::views {

void Readings::set_stats(const NumericsRecord* record) {
    tensors_.clear();
    if (record != nullptr) {
        probed_step_ = record->step;
        for (const TensorNumerics& tensor : record->tensors) {
            tensors_.emplace(tensor.name, tensor);
        }
    }
}

void Readings::set_profile(const Profile* profile) {
    ops_.clear();
    profiled_.reset();
    if (profile != nullptr) {
        profiled_ = profile->report.plan;
        for (const ProfileRow& row : profile->ops) {
            ops_.emplace(row.identity(), row);
        }
    }
}

const TensorNumerics* Readings::numerics_of(const Plan& plan, ValueId value) const {
    const Decision* decision = plan.decisions.of(plan.graph[value].name);
    const auto found = tensors_.find(decision != nullptr ? decision->site.name : plan.graph[value].name);
    return found == tensors_.end() ? nullptr : &found->second;
}

bool Readings::has_profile_of(const Plan& plan) const {
    const auto work = [](const Step& step) { return std::tie(step.cost.flops, step.cost.bytes, step.kernel.reason); };
    return profiled_ && std::ranges::equal(profiled_->steps, plan.steps, {}, work, work);
}

const ProfileRow* Readings::row_of(const Node& node) const {
    const Origin& origin = node.origin;
    const auto found =
        ops_.find({in_any_layer(origin.module), std::string(node.op->name()), origin.phase, origin.recomputed});
    return found == ops_.end() ? nullptr : &found->second;
}

Health health_of(const TensorNumerics& tensor) {
    if (tensor.non_finite > 0 || tensor.losses.overflowed > 0) {
        return Health::Broken;
    }
    const bool loses = tensor.share(tensor.losses.underflowed) > most_underflow ||
                       tensor.share_rounded_away().value_or(0) > most_lost_updates;
    return loses ? Health::Losing : Health::Sound;
}

} // namespace vernier::views
