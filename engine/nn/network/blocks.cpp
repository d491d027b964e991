// The blocks for vectors and sequences, and the losses.

#include <cmath>
#include <stdexcept>

#include <vernier/blocks.h>

namespace vernier::nn {
namespace {

std::string row_of(Size width) {
    return width == inferred ? "..." : std::to_string(width);
}

Tensor ones(const Tensor& x) {
    return x.net().parameter("weight", "?", Init::constant(1));
}

Tensor zeros(const Tensor& x) {
    return x.net().parameter("bias", "?", Init::constant(0));
}

Tensor over_last_axis(const Tensor& x, Reduce reduce) {
    return einsum("... | ..., n => ... | ..., 0", x, reduce);
}

/// No exponential of it can overflow.
Tensor below_zero(const Tensor& x) {
    return x - detach(over_last_axis(x, Reduce::Max));
}

Tensor attend(const Tensor& q, const Tensor& k, const Tensor& v, const AttentionOptions& options) {
    if (options.causal) {
        return causal_attention(q, k, v);
    }
    const Tensor scores = einsum("..., s | h, d ; ..., t | h, d => ..., h, s | t", q, k);
    const Tensor weights = softmax(scores * (1 / std::sqrt(static_cast<double>(options.head_width))));
    return einsum("..., h, s | t ; ..., t | h, d => ..., s | h, d", weights, v);
}

Tensor attention(const std::string& name, const Tensor& x, const Tensor& memory, const AttentionOptions& options) {
    const Scope scope(x.net(), name);
    const std::string heads = std::to_string(options.heads) + ", " + std::to_string(options.head_width);
    const auto turned = [&](const Tensor& t) { return options.rotary ? rotary(t) : t; };
    const Tensor q = turned(linear("q", x, heads));
    const Tensor k = turned(linear("k", memory, heads));
    const Tensor v = linear("v", memory, heads);
    return like(linear("out", attend(q, k, v, options)), x);
}

Tensor transformer_block(const std::string& name, Tensor x, const Tensor* memory, bool causal,
                         const TransformerOptions& options) {
    const Scope scope(x.net(), name);
    const auto add = [&](const Tensor& branch) { x = x + dropout(branch, options.dropout); };
    add(self_attention("attention", layer_norm("attention_norm", x),
                       {options.heads, options.head_width, causal, options.rotary}));
    if (memory != nullptr) {
        add(cross_attention("cross", layer_norm("cross_norm", x), *memory, {options.heads, options.head_width}));
    }
    add(mlp("mlp", layer_norm("mlp_norm", x), {options.hidden}, inferred, gelu));
    return x;
}

Tensor magnitude(const Tensor& x) {
    const Tensor above = relu(x);
    return above + relu(-x);
}

} // namespace

Tensor linear(const std::string& name, const Tensor& x, Size width, const LinearOptions& options) {
    return linear(name, x, row_of(width), options);
}

Tensor linear(const std::string& name, const Tensor& x, const std::string& row, const LinearOptions& options) {
    const Scope scope(x.net(), name);
    const Tensor y = matmul(x.net().parameter("weight", "... -> " + row, options.init), x);
    return options.bias ? y + x.net().parameter("bias", row, Init::constant(0)) : y;
}

Tensor mlp(const std::string& name, const Tensor& x, const std::vector<Size>& hidden, Size width,
           Activation activation) {
    const Scope scope(x.net(), name);
    Tensor y = x;
    for (std::size_t i = 0; i < hidden.size(); ++i) {
        y = activation(linear(std::to_string(i), y, hidden[i], {.init = Init::he()}));
    }
    return linear(std::to_string(hidden.size()), y, width);
}

Tensor embedding(const std::string& name, const Tensor& ids, Size width, const Init& init) {
    const Scope scope(ids.net(), name);
    return gather(ids.net().parameter("weight", "?, " + row_of(width), init), ids);
}

Tensor layer_norm(const std::string& name, const Tensor& x, double epsilon) {
    const Scope scope(x.net(), name);
    const Tensor weight = ones(x);
    return layer_norm(x, weight, zeros(x), epsilon);
}

Tensor rms_norm(const std::string& name, const Tensor& x, double epsilon) {
    const Scope scope(x.net(), name);
    return rms_norm(x, ones(x), epsilon);
}

Tensor batch_norm(const std::string& name, const Tensor& x, double momentum, double epsilon) {
    const Net& net = x.net();
    const Scope scope(net, name);
    const Tensor weight = ones(x);
    const Tensor bias = zeros(x);
    const Tensor running_mean = net.state("running_mean", "?", 0);
    const Tensor running_var = net.state("running_var", "?", 1);

    const Tensor mean = einsum("... | ..., c => c", x, Reduce::Mean);
    const Tensor centred = x - when_training(mean, running_mean);
    const Tensor elements = count(x);
    const Tensor samples = elements / count(mean);
    const Tensor squares = einsum("... | ..., c ; ... | ..., c => c", centred, centred);

    const auto follow = [&](const Tensor& running, const Tensor& now) {
        net.update(running, running + (now - running) * momentum);
    };
    follow(running_mean, mean);
    follow(running_var, squares / (samples - 1));
    const Tensor variance = when_training(squares / samples, running_var);
    return centred * (weight / sqrt(variance + epsilon)) + bias;
}

Tensor softmax(const Tensor& x) {
    const Tensor powers = exp(below_zero(x));
    return powers / over_last_axis(powers, Reduce::Sum);
}

Tensor log_softmax(const Tensor& x) {
    const Tensor shifted = below_zero(x);
    return shifted - log(over_last_axis(exp(shifted), Reduce::Sum));
}

Tensor learned_positions(const std::string& name, const Tensor& x) {
    return x + embedding(name, positions(x), inferred, Init::normal(0.1));
}

Tensor sinusoidal_positions(const Tensor& x) {
    return x + sinusoids(x);
}

Tensor self_attention(const std::string& name, const Tensor& x, const AttentionOptions& options) {
    return attention(name, x, x, options);
}

Tensor cross_attention(const std::string& name, const Tensor& x, const Tensor& memory,
                       const AttentionOptions& options) {
    if (options.causal || options.rotary) {
        throw std::runtime_error(name + ": attention to another sequence can be neither causal nor rotary");
    }
    return attention(name, x, memory, options);
}

Tensor encoder_block(const std::string& name, const Tensor& x, const TransformerOptions& options) {
    return transformer_block(name, x, nullptr, false, options);
}

Tensor decoder_block(const std::string& name, const Tensor& x, const TransformerOptions& options) {
    return transformer_block(name, x, nullptr, true, options);
}

Tensor decoder_block(const std::string& name, const Tensor& x, const Tensor& memory,
                     const TransformerOptions& options) {
    return transformer_block(name, x, &memory, true, options);
}

Tensor squared_error(const Tensor& predicted, const Tensor& target) {
    const Tensor error = like(predicted, target) - target;
    return error * error;
}

Tensor absolute_error(const Tensor& predicted, const Tensor& target) {
    return magnitude(like(predicted, target) - target);
}

Tensor huber(const Tensor& predicted, const Tensor& target, double delta) {
    const Tensor error = absolute_error(predicted, target);
    const Tensor within = where(greater(error, delta), delta, error);
    return within * (error - within * 0.5);
}

/// Written so that no exponential overflows, and the slope is right at 0 too.
Tensor binary_cross_entropy(const Tensor& logit, const Tensor& target) {
    const Tensor x = like(logit, target);
    const Tensor top = detach(relu(x));
    const Tensor one = exp(-top);
    const Tensor softplus = top + log(one + exp(x - top));
    return softplus - x * target;
}

Tensor hinge(const Tensor& score, const Tensor& sign) {
    return relu(1 - like(score, sign) * sign);
}

} // namespace vernier::nn
