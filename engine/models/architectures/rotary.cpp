#include "engine/models/architectures/rotary.h"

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
    const double factor = rotary.factor = rope.positive("factor", length / original_length);
    rotary.original_length = static_cast<Index>(original_length);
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

std::vector<double> divided(std::vector<double> frequencies, const JsonView& list) {
    const std::vector<JsonView> divisors = list.items();
    if (divisors.size() != frequencies.size()) {
        throw list.unexpected(fmt::format("{} numbers", frequencies.size()));
    }
    for (std::size_t i = 0; i < divisors.size(); ++i) {
        frequencies[i] /=
            divisors[i].number() > 0 ? divisors[i].number() : throw divisors[i].unexpected("a number above 0");
    }
    return frequencies;
}

/// LongRoPE has a list of divisors for short sequences and one for long ones.
void scale_each(RotaryPositions& rotary, ConfigReader& rope, double original_length, double length) {
    const std::vector<double> long_ones = divided(rotary.frequencies, rope["long_factor"]);
    rotary.frequencies = divided(rotary.frequencies, rope["short_factor"]);
    rotary.long_frequencies = long_ones != rotary.frequencies ? long_ones : std::vector<double>{};
    rotary.original_length = static_cast<Index>(original_length);
    const double factor = std::max(rope.positive("factor", length / original_length), 1.0);
    rotary.magnitude = rope.positive("attention_factor", std::sqrt(1 + std::log(factor) / std::log(original_length)));
}

/// The size of the part of a head that is rotated, as if it were a whole one.
Index rotated_part(ConfigReader& config, ConfigReader& rope, double default_share, Index head_dim) {
    const char* key = "partial_rotary_factor";
    ConfigReader& holder = rope[key] ? rope : config;
    const auto size = static_cast<Index>(holder.positive(key, default_share) * static_cast<double>(head_dim));
    return size > 0 && size <= head_dim && size % 2 == 0
               ? size
               : throw holder[key].unexpected(fmt::format("a share of {} that is an even number", head_dim));
}

void scale_linearly(RotaryPositions& rotary, double factor) {
    rotary.factor = factor;
    std::ranges::for_each(rotary.frequencies, [&](double& frequency) { frequency /= factor; });
}

/// The fastest pairs keep the frequencies that they have in a whole head, and the others stand still.
void rotate_a_share(RotaryPositions& rotary, ConfigReader& rope, double default_share) {
    const double share = rope.positive("partial_rotary_factor", default_share);
    if (share > 1) {
        throw rope["partial_rotary_factor"].unexpected("a number above 0 and at most 1");
    }
    const auto rotated = static_cast<Index>(share * static_cast<double>(rotary.frequencies.size()));
    std::fill(rotary.frequencies.begin() + rotated, rotary.frequencies.end(), 0.0);
    scale_linearly(rotary, rope.positive("factor", 1));
}

void require_whole_heads(const JsonView& share) {
    if (share && share.number() != 1) {
        throw share.error(
            "rotating part of a head is supported in this family only as a parameter of the RoPE type proportional");
    }
}

} // namespace

JsonView rope_object(const ConfigReader& config) {
    return config[config["rope_scaling"].is_filled() ? "rope_scaling" : "rope_parameters"];
}

RotaryPositions read_rotary_positions(ConfigReader& config, Index head_dim, Index context_length,
                                      const RotaryDefaults& defaults) {
    return read_rotary_positions(config, config.within(rope_object(config)), defaults, head_dim, context_length);
}

RotaryPositions read_rotary_positions(ConfigReader& config, ConfigReader rope, const RotaryDefaults& defaults,
                                      Index head_dim, Index context_length) {
    const char* type_key = rope["type"] && !rope["rope_type"] ? "type" : "rope_type";
    std::string type = rope.text(type_key, defaults.type);
    type = defaults.yarn_is_longrope && (type == "su" || type == "yarn") ? "longrope" : type;
    head_dim = defaults.rotates_part ? rotated_part(config, rope, defaults.rotated_share, head_dim) : head_dim;
    const double theta = rope["rope_theta"] || defaults.theta_key == nullptr
                             ? rope.positive("rope_theta", defaults.theta)
                             : config.positive(defaults.theta_key, defaults.theta);

    RotaryPositions rotary{.theta = theta, .type = type};
    for (Index i = 0; i < head_dim; i += 2) {
        rotary.frequencies.push_back(std::pow(theta, -static_cast<double>(i) / static_cast<double>(head_dim)));
    }
    if (type == "default") {
        return rotary;
    }
    if (!defaults.rotates_part) {
        require_whole_heads(config["partial_rotary_factor"]);
        if (type == "proportional") {
            rotate_a_share(rotary, rope, defaults.rotated_share);
            return rotary;
        }
        require_whole_heads(rope["partial_rotary_factor"]);
    }
    const auto original_length = [&] {
        const char* key = "original_max_position_embeddings";
        return static_cast<double>((config[key] || defaults.original_length ? config : rope)
                                       .size(key, defaults.original_length.value_or(context_length)));
    };
    if (type == "linear") {
        scale_linearly(rotary, rope.positive("factor", std::nullopt));
    } else if (type == "llama3") {
        scale_llama3(rotary, rope, original_length());
    } else if (type == "longrope") {
        scale_each(rotary, rope, original_length(), static_cast<double>(context_length));
    } else if (type == "yarn") {
        scale_yarn(rotary, rope, theta, original_length(), static_cast<double>(context_length));
    } else {
        throw rope[type_key].error(fmt::format(
            "the RoPE type {} is not supported; Vernier has default, linear, llama3, longrope, proportional and yarn",
            rope[type_key].dump()));
    }
    return rotary;
}

} // namespace vernier
