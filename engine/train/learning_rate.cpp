#include "engine/train/learning_rate.h"

#include "engine/core/error.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vernier {
namespace {

Index decay_steps_of(const ScheduleConfig& config, Index after_warmup) {
    if (config.decay != ScheduleConfig::Decay::Wsd) {
        return config.decay == ScheduleConfig::Decay::Constant ? 0 : after_warmup;
    }
    const Index cooldown = config.cooldown.value_or(ceil_div(after_warmup, 5));
    if (cooldown > after_warmup) {
        throw bad_input("--cooldown {} is more than the {} steps that follow warm-up", cooldown, after_warmup);
    }
    return cooldown;
}

} // namespace

Index warmup_steps(const ScheduleConfig& config, Index steps) {
    return config.warmup < 1 ? share_of(steps, config.warmup) : static_cast<Index>(config.warmup);
}

Index share_of(Index steps, double share) {
    constexpr double below_rounding = 1 - 1e-12; // 0.07 times 100 is a little more than 7.
    return static_cast<Index>(std::min(std::ceil(static_cast<double>(steps) * share * below_rounding), 0x1p62));
}

LearningRate::LearningRate(const ScheduleConfig& config, Index steps)
    : peak_(config.lr.value_or(config.usual_lr)),
      steps_(steps),
      warmup_(warmup_steps(config, steps)),
      decay_steps_(decay_steps_of(config, std::max<Index>(0, steps - warmup_))),
      linear_(config.decay == ScheduleConfig::Decay::Linear) {}

double LearningRate::at(Index step) const {
    const Index done = step - 1;
    if (done < warmup_) {
        return peak_ * static_cast<double>(done) / static_cast<double>(warmup_);
    }
    const Index decayed = done - (steps_ - decay_steps_);
    if (decayed <= 0) {
        return peak_;
    }
    const double share = static_cast<double>(decayed) / static_cast<double>(decay_steps_);
    return peak_ * (linear_ ? 1 - share : (1 + std::cos(std::numbers::pi * share)) / 2);
}

} // namespace vernier
