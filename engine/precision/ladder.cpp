#include "engine/precision/ladder.h"

#include <algorithm>

namespace vernier {
namespace {

Choices choices_on(Rung rung, const Ladder& ladder) {
    if (rung == Rung::Wide) {
        return uniform_choices(DType::F32, DType::F32);
    }
    Choices choices = uniform_choices(ladder.half, rung == Rung::Fp8 ? DType::E4M3 : ladder.half);
    // The square of a gradient is below fp16's range.
    choices[Aspect::OptimizerState] = ladder.keeps_state ? DType::F32 : DType::BF16;
    choices[Aspect::Gradients] = ladder.keeps_state ? DType::F32 : ladder.half;
    return choices;
}

} // namespace

Rungs Ladder::all_on(Rung rung) const {
    Rungs rungs;
    for (const std::string& part : parts.names()) {
        rungs[part] = rung;
    }
    return rungs;
}

Policy Ladder::policy(const Rungs& rungs) const {
    Rungs all = rungs;
    all.merge(all_on(Rung::Wide));
    const auto parts_on = [&](Rung rung) { return std::ranges::count(all, rung, &Rungs::value_type::second); };
    const bool is_wide = parts_on(Rung::Wide) == std::ssize(all);
    const Rung usual = std::ranges::max({Rung::Wide, Rung::Half, Rung::Fp8}, {}, parts_on);

    Policy policy{.defaults = choices_on(usual, *this), .pins = pins};
    for (const auto& [part, rung] : all) {
        const std::string outer = parts.around(part);
        const Choices inherited = choices_on(outer.empty() ? usual : all.at(outer), *this);
        Choices changes = choices_on(rung, *this);
        std::erase_if(changes, [&](const auto& choice) { return inherited.at(choice.first) == choice.second; });
        if (!parts.multiplies(part)) {
            changes.erase(Aspect::MatmulInput);
        }
        if (!changes.empty()) {
            policy.rules.push_back({.module = part, .choices = changes});
        }
    }
    // Only an activation's name has a colon. Any other tensor in fp8 may be one that cannot be rounded stochastically.
    const bool pins_fp8_state = std::ranges::any_of(
        pins, [](const auto& pin) { return is_scaled(pin.second) && pin.first.find(':') == std::string::npos; });
    policy.masters = keeps_state || is_wide || pins_fp8_state;
    policy.stochastic = !policy.masters;
    if (half == DType::F16 && !is_wide) {
        policy.loss_scaling = scaling;
    }
    return policy;
}

} // namespace vernier
