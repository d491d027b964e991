#include "engine/models/rotary.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace vernier {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

/// A scaled type slows each frequency by `factor`, or not at all, or by a blend of the two.
double slowed(double frequency, double factor, double share) {
    const double blend = std::clamp(share, 0.0, 1.0);
    return blend * frequency / factor + (1 - blend) * frequency;
}

void scale_llama3(RotaryPositions& rotary, ConfigReader& rope, double original_length) {
    const double factor = rope.positive("factor", std::nullopt);
    const double low = rope.positive("low_freq_factor", std::nullopt);
    const double high = rope.positive("high_freq_factor", std::nullopt);
    if (high < low) {
        throw rope["high_freq_factor"].unexpected("at least low_freq_factor");
    }
    for (double& frequency : rotary.frequencies) {
        const double turns = original_length * frequency / full_turn;
        frequency = slowed(frequency, factor, (high - turns) / (high - low));
    }
}

double yarn_magnitude(ConfigReader& rope, double factor) {
    const auto magnitude = [&](double weight) { return factor <= 1 ? 1 : 1 + 0.1 * weight * std::log(factor); };
    const auto is_set = [&](const char* key) { return rope[key] && rope[key].number() != 0; };
    if (is_set("mscale") && is_set("mscale_all_dim")) {
        const double numerator = magnitude(rope.positive("mscale", std::nullopt));
        return rope.positive("attention_factor", numerator / magnitude(rope.positive("mscale_all_dim", std::nullopt)));
    }
    return rope.positive("attention_factor", magnitude(1));
}

void scale_yarn(RotaryPositions& rotary, ConfigReader& rope, double theta, double original_length, double length) {
    const double factor = rope.positive("factor", length / original_length);
    const auto d = static_cast<double>(2 * rotary.frequencies.size());
    // The pair that makes this many turns over the original context.
    const auto pair_with = [&](double turns) {
        return d * std::log(original_length / (full_turn * turns)) / (2 * std::log(theta));
    };
    double first = pair_with(rope.positive("beta_fast", 32));
    double last = pair_with(rope.positive("beta_slow", 1));
    if (rope.flag("truncate", true)) {
        first = std::floor(first);
        last = std::ceil(last);
    }
    first = std::max(first, 0.0);
    last = std::min(last, d - 1);
    const double ramp = last == first ? 0.001 : last - first;
    for (std::size_t i = 0; i < rotary.frequencies.size(); ++i) {
        rotary.frequencies[i] = slowed(rotary.frequencies[i], factor, (static_cast<double>(i) - first) / ramp);
    }
    rotary.magnitude = yarn_magnitude(rope, factor);
}

} // namespace

RotaryPositions read_rotary_positions(ConfigReader& config, Index head_dim, Index context_length) {
    ConfigReader rope = config.within(config["rope_scaling"] ? config["rope_scaling"] : config["rope_parameters"]);
    const char* type_key = rope["type"] && !rope["rope_type"] ? "type" : "rope_type";
    const std::string type = rope.text(type_key, "default");
    const double theta = (rope["rope_theta"] ? rope : config).positive("rope_theta", 10000);

    RotaryPositions rotary;
    for (Index i = 0; i < head_dim; i += 2) {
        rotary.frequencies.push_back(std::pow(theta, -static_cast<double>(i) / static_cast<double>(head_dim)));
    }
    if (type == "default") {
        return rotary;
    }
    for (const JsonView& partial : {rope["partial_rotary_factor"], config["partial_rotary_factor"]}) {
        if (partial && partial.number() != 1) {
            throw partial.error("rotating part of a head is not supported");
        }
    }
    const auto original_length = [&] {
        const char* key = "original_max_position_embeddings";
        return static_cast<double>((config[key] ? config : rope).size(key, context_length));
    };
    if (type == "linear") {
        const double factor = rope.positive("factor", std::nullopt);
        std::ranges::for_each(rotary.frequencies, [&](double& frequency) { frequency /= factor; });
    } else if (type == "llama3") {
        scale_llama3(rotary, rope, original_length());
    } else if (type == "yarn") {
        scale_yarn(rotary, rope, theta, original_length(), static_cast<double>(context_length));
    } else {
        throw rope[type_key].error(fmt::format(
            "the RoPE type {} is not supported; Vernier has default, linear, llama3 and yarn", rope[type_key].dump()));
    }
    return rotary;
}

} // namespace vernier
