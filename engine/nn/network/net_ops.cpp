// The functions of net.h, each of which adds a step.

#include "engine/core/error.h"
#include "engine/nn/network/net_data.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vernier::nn {
namespace {

double number(Size size) {
    return static_cast<double>(size);
}

Tensor add_einsum(const std::string& spec, const std::vector<Operand>& operands, const std::string& reduce) {
    network::parse_spec(spec); // A mistake in it is reported at the line that has it.
    return add_step("einsum", operands, {{"spec", spec}, {"reduce", reduce}});
}

} // namespace

Tensor operator+(Operand a, Operand b) {
    return add_step("add", {a, b});
}

Tensor operator-(Operand a, Operand b) {
    return add_step("subtract", {a, b});
}

Tensor operator*(Operand a, Operand b) {
    return add_step("multiply", {a, b});
}

Tensor operator/(Operand a, Operand b) {
    return add_step("divide", {a, b});
}

Tensor operator-(const Tensor& x) {
    return x * -1.0;
}

Tensor greater(Operand a, Operand b) {
    return add_step("greater", {a, b});
}

Tensor equal(Operand a, Operand b) {
    return add_step("equal", {a, b});
}

Tensor where(const Tensor& condition, Operand then, Operand otherwise) {
    return add_step("where", {condition, then, otherwise});
}

Tensor exp(const Tensor& x) {
    return add_step("exp", {x});
}

Tensor log(const Tensor& x) {
    return add_step("log", {x});
}

Tensor sqrt(const Tensor& x) {
    return add_step("sqrt", {x});
}

Tensor tanh(const Tensor& x) {
    return add_step("tanh", {x});
}

Tensor sigmoid(const Tensor& x) {
    return add_step("sigmoid", {x});
}

Tensor relu(const Tensor& x) {
    return add_step("relu", {x});
}

Tensor silu(const Tensor& x) {
    return add_step("silu", {x});
}

Tensor gelu(const Tensor& x) {
    return add_step("gelu", {x});
}

Tensor detach(const Tensor& x) {
    return add_step("detach", {x});
}

Tensor dropout(const Tensor& x, double rate) {
    return add_step("dropout", {x}, {{"rate", rate}});
}

Tensor when_training(const Tensor& then, const Tensor& otherwise) {
    return add_step("when_training", {then, otherwise});
}

Tensor like(const Tensor& x, const Tensor& model) {
    return add_step("like", {x, model});
}

Tensor count(const Tensor& x) {
    return add_step("count", {x});
}

Tensor einsum(const std::string& spec, const Tensor& x, Reduce reduce) {
    constexpr std::array names{"sum", "mean", "max"};
    return add_einsum(spec, {x}, names.at(static_cast<std::size_t>(reduce)));
}

Tensor einsum(const std::string& spec, const Tensor& a, const Tensor& b) {
    return add_einsum(spec, {a, b}, "sum");
}

Tensor matmul(const Tensor& weight, const Tensor& x) {
    return einsum("... | ..in.. ; ..in.. -> ..out.. => ... | ..out..", x, weight);
}

Tensor reshape(const Tensor& x, const std::string& shape) {
    network::parse_shape(shape);
    return add_step("reshape", {x}, {{"shape", shape}});
}

Tensor permute(const Tensor& x, const std::vector<Size>& order) {
    std::vector<std::string> before;
    std::vector<std::string> after;
    for (const Size axis : order) {
        if (axis < 0 || axis >= std::ssize(order) || std::ranges::count(order, axis) > 1) {
            throw bad_input("[{}] is no order of the axes of {}", fmt::join(order, ", "), x.name());
        }
        before.push_back(fmt::format("a{}", before.size()));
        after.push_back(fmt::format("a{}", axis));
    }
    return einsum(fmt::format("... | ... -> {} => ... | ... -> {}", fmt::join(before, ", "), fmt::join(after, ", ")),
                  x);
}

Tensor slice(const Tensor& x, Size axis, Size begin, Size end, Size step) {
    return add_step("slice", {x},
                    {{"axis", number(axis)}, {"begin", number(begin)}, {"end", number(end)}, {"step", number(step)}});
}

Tensor concat(const std::vector<Tensor>& parts, Size axis) {
    return add_step("concat", {parts.begin(), parts.end()}, {{"axis", number(axis)}});
}

Tensor gather(const Tensor& table, const Tensor& indices) {
    return add_step("gather", {table, indices});
}

Tensor one_hot(const Tensor& indices) {
    return add_step("one_hot", {indices});
}

Tensor positions(const Tensor& x) {
    return add_step("positions", {x});
}

Tensor sinusoids(const Tensor& x, double base) {
    return add_step("sinusoids", {x}, {{"base", base}});
}

Tensor rotary(const Tensor& x, double base) {
    return add_step("rotary", {x}, {{"base", base}});
}

Tensor causal_attention(const Tensor& q, const Tensor& k, const Tensor& v) {
    return add_step("causal_attention", {q, k, v});
}

Tensor layer_norm(const Tensor& x, const Tensor& weight, const Tensor& bias, double epsilon) {
    return add_step("layer_norm", {x, weight, bias}, {{"epsilon", epsilon}});
}

Tensor rms_norm(const Tensor& x, const Tensor& weight, double epsilon) {
    return add_step("rms_norm", {x, weight}, {{"epsilon", epsilon}});
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels) {
    return add_step("cross_entropy", {logits, labels});
}

} // namespace vernier::nn
