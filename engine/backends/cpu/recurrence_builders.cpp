#include "engine/backends/cpu/serial_gemm.h"
#include "engine/ops/recurrence.h"
#include "kernels/common/delta_rule.h"

namespace vernier::cpu {
namespace {

using kernels::Patch;
using Taps = ops::CausalConvolution;

kernels::Records records_of(const Call& call, Index positions, bool is_cached) {
    const Index tokens = call.inputs[positions].elements();
    return {call.integers(positions), is_cached ? call.last_integers() : nullptr, tokens,
            call.inputs[positions].columns};
}

/// The channels of a convolution's task, whose last few tokens stay in the first cache.
constexpr Index strip_channels = 256;

void add_products(const float* __restrict a, const float* __restrict b, float* __restrict sums, Index count) {
    for (Index i = 0; i < count; ++i) {
        sums[i] += a[i] * b[i];
    }
}

/// Some channels of a tensor. It widens each token once, if they are asked for within `taps` of each other.
class TokenWindow {
public:
    TokenWindow(const Call& call, kernels::Input x, Index width, Index taps, float* scratch)
        : call_(&call), x_(x), width_(width), taps_(taps), rows_(scratch) {}

    const float* at(Index token) {
        const Index stride = call_->inputs[0].columns;
        if (x_.format == kernels::Format::F32) {
            return x_.floats() + token * stride;
        }
        for (next_ = std::max(next_, token - taps_ + 1); next_ <= token; ++next_) {
            call_->kernels->copy(x_ + next_ * stride, rows_ + next_ % taps_ * strip_channels, width_);
        }
        return rows_ + token % taps_ * strip_channels;
    }

private:
    const Call* call_;
    kernels::Input x_;
    Index width_, taps_;
    float* rows_;
    Index next_ = 0;
};

/// A task takes a strip of channels through all tokens, with scratch memory of three strips for each tap and two more.
template <class Task>
BuiltKernel by_strips(Index taps, const Machine& machine, const Task& task) {
    const Index scratch = (3 * taps + 2) * strip_channels;
    return {"a strip of channels a task", machine.threads * scratch, [=](const Call& call) {
                const Index channels = call.inputs[0].columns;
                call.for_each(ceil_div(channels, strip_channels), [&](Index strip, Index thread) {
                    const Index first = strip * strip_channels;
                    task(call, first, std::min(strip_channels, channels - first), call.workspace + thread * scratch);
                });
            }};
}

void convolve(const Call& call, bool reversed, Index first, Index width, float* scratch) {
    const Index taps = call.inputs[Taps::Weight].columns;
    const Index channels = call.inputs[Taps::X].columns;
    const kernels::Records records = records_of(call, Taps::Positions, call.inputs.size() > Taps::Slots);
    const Patch weights{scratch + taps * strip_channels, strip_channels};
    call.kernels->copy(call.in(Taps::Weight) + first * taps, scratch, width * taps);
    for (Index i = 0; i < width * taps; ++i) {
        weights(taps - 1 - i % taps, i / taps) = scratch[i];
    }
    TokenWindow x(call, call.in(Taps::X) + first, width, taps, &weights[taps]);
    float* sums = &weights[2 * taps];
    float* cached = sums + strip_channels;
    for (Index token = 0; token < records.tokens; ++token) {
        std::fill_n(sums, width, 0.0F);
        for (Index back = 0; back < taps; ++back) {
            if (records.reaches(reversed ? token + back : token, back)) {
                add_products(&weights[back], x.at(reversed ? token + back : token - back), sums, width);
            } else if (const Index row = records.cached_row(token, back, taps - 1); row >= 0) {
                call.kernels->copy(call.in(Taps::Cache) + (row * channels + first), cached, width);
                add_products(&weights[back], cached, sums, width);
            }
        }
        call.kernels->copy(sums, call.out(0) + (token * channels + first), width);
    }
}

BuiltKernel causal_convolution(const Taps& op, const Signature& types, const Machine& machine) {
    return by_strips(types.inputs[Taps::Weight].shape.columns(), machine,
                     [reversed = op.reversed](const Call& call, Index first, Index width, float* scratch) {
                         convolve(call, reversed, first, width, scratch);
                     });
}

BuiltKernel causal_convolution_backward(const ops::CausalConvolutionBackward& op, const Signature& /*types*/,
                                        const Machine& machine) {
    return by_strips(op.taps, machine, [taps = op.taps](const Call& call, Index first, Index width, float* scratch) {
        const kernels::Records records = records_of(call, 2, false);
        const Patch sums{scratch + taps * strip_channels, strip_channels};
        std::fill(sums.data, &sums[taps], 0.0F);
        TokenWindow x(call, call.in(0) + first, width, taps, &sums[taps]);
        TokenWindow dy(call, call.in(1) + first, width, 1, &sums[2 * taps]);
        for (Index token = 0; token < records.tokens; ++token) {
            for (Index back = 0; back < taps && records.reaches(token, back); ++back) {
                add_products(x.at(token - back), dy.at(token), &sums[back], width);
            }
        }
        for (Index i = 0; i < width * taps; ++i) {
            scratch[i] = sums(taps - 1 - i % taps, i / taps);
        }
        call.kernels->copy(scratch, call.out(0) + first * taps, width * taps);
    });
}

/// The Team of kernels::DeltaHead.
struct OneThread {
    const kernels::KernelSet* set;
    const SerialGemm* gemm;
    float* scratch;

    template <class Body>
    static void each(Index rows, Index columns, Body body) {
        for (Index i = 0; i < rows; ++i) {
            for (Index j = 0; j < columns; ++j) {
                body(i, j);
            }
        }
    }
    template <class Body>
    static void columns(Index count, Body body) {
        body(0, count);
    }
    void multiply(Index m, Index n, Index k, Patch a, Patch b, Patch c, bool adds) const {
        gemm->run({.m = m,
                   .n = n,
                   .k = k,
                   .a = {a.data, a.row_stride, a.column_stride},
                   .b = {b.data, b.row_stride, b.column_stride},
                   .c = c.data,
                   .c_stride = c.row_stride,
                   .addend = adds ? c.data : nullptr},
                  scratch);
    }
    void load(kernels::Input from, Index stride, Patch to, Index rows, Index width) const {
        each(rows, 1, [&](Index i, Index /*j*/) { set->copy(from + i * stride, &to[i], width); });
    }
    void store(Patch from, kernels::Output to, Index stride, Index rows, Index width) const {
        each(rows, 1, [&](Index i, Index /*j*/) { set->copy(&from[i], to + i * stride, width); });
    }
};

class DeltaHeads {
public:
    DeltaHeads(const Signature& types, const Machine& machine, bool is_backward)
        : size_{types.inputs[0].shape[2], types.inputs[0].shape[3], types.inputs[ops::delta_input::V].shape[3]},
          gemm_(square(size_.stride()), machine),
          is_backward_(is_backward),
          own_floats_(whole_lines(size_.scratch_floats()) + gemm_.scratch_floats()),
          thread_floats_(
              own_floats_ +
              (is_backward ? whole_lines(size_.state() * kernels::DeltaSize::borders(types.inputs[0].shape[1])) : 0)) {}

    [[nodiscard]] BuiltKernel built(const Machine& machine) const {
        return {"a head of a record a task, in chunks of 64 tokens", machine.threads * thread_floats_, *this};
    }

    void operator()(const Call& call) const {
        using namespace ops::delta_input;
        const bool is_cached = call.outputs.size() == 2;
        Tensors tensors{call.in(Q), call.in(K), call.in(V), call.in(LogDecay), call.in(Strength)};
        if (is_backward_) {
            tensors.d_out = call.in(DOut);
            std::tie(tensors.dq, tensors.dk, tensors.dv) = std::tuple(call.out(Q), call.out(K), call.out(V));
            std::tie(tensors.d_log_decay, tensors.d_strength) = std::tuple(call.out(LogDecay), call.out(Strength));
        } else {
            tensors.out = call.out(0);
        }
        if (is_cached) {
            tensors.states = call.out(1);
            call.copy(call.in(State), tensors.states, call.outputs[1].elements());
        }
        const kernels::Records records = records_of(call, Positions, is_cached);
        call.for_each(records.tokens * size_.heads, [&](Index task, Index thread) {
            if (const Index first = task / size_.heads; !records.reaches(first, 1)) {
                float* own = call.workspace + thread * thread_floats_;
                kernels::DeltaHead head(OneThread{call.kernels, &gemm_, own}, tensors, size_, task % size_.heads,
                                        own + gemm_.scratch_floats());
                is_backward_ ? head.backward(records, first, own + own_floats_) : head.forward(records, first);
            }
        });
    }

private:
    using Tensors = kernels::DeltaTensors<kernels::Input, kernels::Output>;

    static kernels::Gemm square(Index side) { return {side, side, side, {{}, side, 1}, {{}, side, 1}, {}, side}; }

    kernels::DeltaSize size_;
    SerialGemm gemm_;
    bool is_backward_;
    Index own_floats_, thread_floats_;
};

BuiltKernel delta_rule(const ops::DeltaRule& /*op*/, const Signature& types, const Machine& machine) {
    return DeltaHeads(types, machine, false).built(machine);
}

BuiltKernel delta_rule_backward(const ops::DeltaRuleBackward& /*op*/, const Signature& types, const Machine& machine) {
    return DeltaHeads(types, machine, true).built(machine);
}

} // namespace

void add_recurrence_builders(LoweringTable& table) {
    table.add(causal_convolution);
    table.add(causal_convolution_backward);
    table.add(delta_rule);
    table.add(delta_rule_backward);
}

} // namespace vernier::cpu
