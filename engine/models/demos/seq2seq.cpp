#include "engine/models/demos/networks.h"

#include <random>

namespace vernier::examples {
namespace {

using namespace nn;

constexpr Size length = 12;
constexpr Size digits = 10;
constexpr Size start = digits; ///< What the decoder reads before it has written anything.

} // namespace

Net seq2seq() {
    const Net net;
    const std::string tokens = std::to_string(length) + " |";
    const TransformerOptions block{.heads = 4, .head_width = 16, .hidden = 128};

    Tensor memory = sinusoidal_positions(embedding("encoder.tokens", net.integers("source", digits, tokens), 64));
    memory = layer_norm("encoder.norm", encoder_block("encoder.block", memory, block));

    Tensor x = sinusoidal_positions(embedding("decoder.tokens", net.integers("written", digits + 1, tokens), 64));
    x = layer_norm("decoder.norm", decoder_block("decoder.block", x, memory, block));

    const Tensor logits = linear("head", x);
    net.output("logits", logits);
    net.minimize(cross_entropy(logits, net.integers("target", digits, tokens)));
    return net;
}

/// The target is the source backwards, and at each place the decoder is given the target's digit before it.
Arrays seq2seq_data(Size count, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<double> source;
    std::vector<double> written;
    std::vector<double> target;
    for (Size example = 0; example < count; ++example) {
        for (Size i = 0; i < length; ++i) {
            source.push_back(static_cast<double>(random() % digits));
        }
        target.insert(target.end(), source.rbegin(), source.rbegin() + length);
        written.push_back(start);
        written.insert(written.end(), target.end() - length, target.end() - 1);
    }
    const std::vector<Size> shape{count, length};
    return {{"source", {shape, source, Type::I32}},
            {"written", {shape, written, Type::I32}},
            {"target", {shape, target, Type::I32}}};
}

} // namespace vernier::examples
