#include "kernels/cpu/isa_kernels.h"
#include "kernels/cpu/math.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

Floats log(Floats x) {
    for (Index i = 0; i < lanes; ++i) {
        x[i] = __builtin_logf(x[i]);
    }
    return x;
}

/// exp() saturates, which suits a softmax. A user's formula should overflow as it would anywhere else.
Floats unbounded_exp(Floats x) {
    const Floats root = exp(0.5F * x);
    return x > 88.0F ? root * root : exp(x);
}

template <class Each>
void activation(Activation kind, bool slope, Each each) {
    const auto part = [=](ValueAndSlope f) { return slope ? f.slope : f.value; };
    switch (kind) {
    case Activation::Relu:
        return each([=](Floats x, Floats, Floats) { return part(evaluate<Activation::Relu>(x)); });
    case Activation::Silu:
        return each([=](Floats x, Floats, Floats) { return part(evaluate<Activation::Silu>(x)); });
    case Activation::GeluTanh:
        return each([=](Floats x, Floats, Floats) { return part(evaluate<Activation::GeluTanh>(x)); });
    case Activation::GeluErf:
        return each([=](Floats x, Floats, Floats) { return part(evaluate<Activation::GeluErf>(x)); });
    }
}

} // namespace

[[gnu::flatten]] void interpret(const Instruction& instruction, const float* const* results, float* y, Index n) {
    const auto each = [=, a = results[instruction.a], b = results[instruction.b], c = results[instruction.c]](auto f) {
        for_each_vector(n, [=](Index i, Index count) {
            store(y + i, f(load(a + i, count), load(b + i, count), load(c + i, count)), count);
        });
    };
    switch (instruction.code) {
    case Code::Input:
    case Code::Constant:
        return;
    case Code::Exp:
        return each([](Floats x, Floats, Floats) { return unbounded_exp(x); });
    case Code::Log:
        return each([](Floats x, Floats, Floats) { return log(x); });
    case Code::Sqrt:
        return each([](Floats x, Floats, Floats) { return sqrt(x); });
    case Code::Tanh:
        return each([](Floats x, Floats, Floats) { return tanh(x); });
    case Code::Sigmoid:
        return each([](Floats x, Floats, Floats) { return sigmoid(x); });
    case Code::Activate:
    case Code::Slope:
        return activation(instruction.activation, instruction.code == Code::Slope, each);
    case Code::Detach:
        return each([](Floats x, Floats, Floats) { return x; });
    case Code::Add:
        return each([](Floats a, Floats b, Floats) { return a + b; });
    case Code::Subtract:
        return each([](Floats a, Floats b, Floats) { return a - b; });
    case Code::Multiply:
        return each([](Floats a, Floats b, Floats) { return a * b; });
    case Code::Divide:
        return each([](Floats a, Floats b, Floats) { return a / b; });
    case Code::Greater:
        return each([](Floats a, Floats b, Floats) { return a > b ? splat(1) : Floats{}; });
    case Code::Equal:
        return each([](Floats a, Floats b, Floats) { return a == b ? splat(1) : Floats{}; });
    case Code::Select:
        return each([](Floats a, Floats b, Floats c) { return a != 0.0F ? b : c; });
    }
}

} // namespace vernier::kernels::VERNIER_ISA
