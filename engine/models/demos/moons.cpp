#include "engine/models/demos/networks.h"

#include <cmath>
#include <numbers>
#include <random>

namespace vernier::examples {

using namespace nn;

Net moons() {
    const Net net;
    const Tensor logits = mlp("mlp", net.input("point", "2"), {32, 32}); // The labels say how wide its last layer is.
    net.output("logits", logits);
    net.minimize(cross_entropy(logits, net.integers("moon", 2)));
    return net;
}

/// Two half circles that reach into each other, with noise.
Arrays moons_data(Size count, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::uniform_real_distribution<double> angles(0, std::numbers::pi);
    std::normal_distribution<double> noise(0, 0.15);
    std::vector<double> points;
    std::vector<double> moons;
    for (Size i = 0; i < count; ++i) {
        const bool is_lower = i % 2 == 1;
        const double angle = angles(random);
        points.push_back((is_lower ? 1 - std::cos(angle) : std::cos(angle)) + noise(random));
        points.push_back((is_lower ? 0.5 - std::sin(angle) : std::sin(angle)) + noise(random));
        moons.push_back(is_lower ? 1 : 0);
    }
    return {{"point", {{count, 2}, points}}, {"moon", {{count}, moons, Type::I32}}};
}

} // namespace vernier::examples
