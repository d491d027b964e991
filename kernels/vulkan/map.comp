#version 460

// Interprets a formula, a thread an element. Every thread runs the same instructions, so none diverges.

#include "tensors.glsl"

#include "loops.glsl"
#include "math.glsl"

const Tensor Out = 0, Program = 1, Loops = 2, FirstInput = 3;
layout(constant_id = 6) const uint LENGTH = 1; // At least the program's.

// As kernels::Code.
const uint Input = 0, Constant = 1, Exp = 2, Log = 3, Sqrt = 4, Tanh = 5, Sigmoid = 6, Activate = 7, Slope = 8;
const uint Add = 10, Subtract = 11, Multiply = 12, Divide = 13, Greater = 14, Equal = 15, Select = 16;

ARGUMENTS {
    uint elements, steps, integer_inputs; // A bit for each.
} p;

/// Vulkan's is undefined for what is not positive.
float safe_log(float x) {
    return x > 0 ? (is_finite(x) ? log(x) : x) : (x == 0 ? -INFINITY : NAN);
}

float computed(uint code, uint activation, float a, float b, float c) {
    switch (code) {
    case Exp: return exp(a);
    case Log: return safe_log(a);
    case Sqrt: return a < 0 ? NAN : sqrt(a);
    case Tanh: return safe_tanh(vec4(a)).x;
    case Sigmoid: return sigmoid(vec4(a)).x;
    case Activate: return evaluate(activation, vec4(a)).value.x;
    case Slope: return evaluate(activation, vec4(a)).slope.x;
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return a / b;
    case Greater: return float(a > b);
    case Equal: return float(a == b);
    case Select: return a != 0 ? b : c;
    default: return a;
    }
}

/// An instruction is its code with its activation, then its operands. An input's are its number and its loops, and a
/// constant's is itself.
void run() {
    if (grid_thread() >= p.elements) {
        return;
    }
    float results[LENGTH];
    float last = 0;
    for (uint i = 0; i < p.steps; results[i++] = last) {
        const uvec4 step = FourWords(address_of(Program)).at[i];
        const uint code = step.x & 0xFFu;
        if (code == Input) {
            const uint at = offsets_at(Loops, step.z, step.w, grid_thread()).x;
            const Tensor t = FirstInput + step.y;
            last = (p.integer_inputs >> step.y & 1u) != 0 ? float(load_int(t, at)) : load(t, at);
        } else if (code == Constant) {
            last = uintBitsToFloat(step.y);
        } else {
            last = computed(code, step.x >> 8, results[step.y], results[step.z], results[step.w]);
        }
    }
    store(Out, grid_thread(), last);
}
