#include "engine/backends/reference/backend.h"

#include "engine/backends/host.h"
#include "engine/backends/kernel_types.h"
#include "engine/backends/sweep.h"
#include "engine/core/encoding.h"
#include "engine/core/error.h"
#include "engine/core/rounding.h"
#include "engine/runtime/microbenchmark.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

namespace vernier::reference {
namespace {

/// The sums that one pass of Peak adds to.
constexpr Index peak_sums = 24;

void sweep(const kernels::Sweep& arrays) {
    const auto [a, b, c, count, passes, scales, factor] = arrays;
    for (Index pass = 0; pass < passes; ++pass) {
        for (Index i = 0; i < count; ++i) {
            const float last = b != nullptr ? b[i] : a[i];
            const float term = scales ? factor * last : last;
            c[i] = b != nullptr ? a[i] + term : term;
        }
        std::atomic_signal_fence(std::memory_order_seq_cst); // No pass may be left out for being like the last.
    }
}

/// Each sum goes through the multiplier as well as the adder, so that no product can be shared or hoisted.
void multiply_add(Index passes, float* totals) {
    const volatile double unknown = 1;
    std::array<double, peak_sums> sums{};
    std::ranges::generate(sums, [&] { return unknown - 1; });
    const double one = unknown;
    for (Index pass = 0; pass < passes; ++pass) {
#pragma GCC unroll 24
        for (double& sum : sums) {
            sum = sum * one + one;
        }
    }
    std::ranges::transform(sums, totals, [](double sum) { return static_cast<float>(sum); });
}

/// Plain loops. `memory` is the address of `request.memory`.
void run_benchmark(const Microbenchmark& request, std::byte* memory) {
    if (request.kind == Microbenchmark::Kind::Peak) {
        multiply_add(request.passes, reinterpret_cast<float*>(memory));
    } else if (request.kind != Microbenchmark::Kind::Empty) {
        sweep(part_of_sweep(request, memory));
    }
}

Index total_elements(const Types& types) {
    Index total = 0;
    for (const TensorType& type : types) {
        total = checked_sum(total, type.shape.elements());
    }
    return total;
}

class ReferenceTarget final : public Target {
public:
    explicit ReferenceTarget(const DeviceOptions& options) {
        if (!options.isa.empty() || !options.gemm.empty() || options.threads.value_or(1) != 1 || options.streams ||
            options.gpu) {
            throw bad_input(
                "the reference device has one thread, and no choice of instruction set, GEMM, streams or target");
        }
    }

    [[nodiscard]] const DeviceSpec& spec() const override { return spec_; }
    [[nodiscard]] Index alignment() const override { return alignof(double); }

    [[nodiscard]] Selection select(const Op& op, const Signature& types) const override {
        if (op.is_collective()) {
            return HostDevice::collective_choice();
        }
        if (op.is_fused()) {
            return Unsupported{"a fused op is checked through its decomposition"};
        }
        if (types.arithmetic.accumulation != DType::F32) {
            return Unsupported{
                fmt::format("it sums in fp64, and does not emulate {} sums", name_of(types.arithmetic.accumulation))};
        }
        const Index elements = total_elements(types.inputs) + total_elements(types.outputs);
        return KernelChoice{"reference", "the workspace holds every operand in fp64",
                            checked_product(elements, sizeof(double))};
    }

private:
    static std::vector<DType> dtypes() {
        std::vector<DType> all = kernel_dtypes();
        all.insert(all.begin(), DType::F64);
        return all;
    }

    DeviceSpec spec_{.name = "reference", .description = "fp64 arithmetic on Eigen, for checking", .dtypes = dtypes()};
};

std::span<std::byte> stored(std::byte* data, const TensorType& type) {
    return {data, static_cast<std::size_t>(type.bytes())};
}

/// `meant` is what the op computed. `before` is the weight that it replaces, if it is an optimizer's.
void count_losses(Tally& tally, DType dtype, std::span<const double> meant, std::span<const double> before) {
    const double scale = is_scaled(dtype) ? scale_for(dtype, largest_finite_magnitude(meant)) : 1;
    for (std::size_t i = 0; i < meant.size(); ++i) {
        const double kept = round_to(dtype, meant[i] / scale) * scale;
        tally.underflowed += meant[i] != 0 && kept == 0 ? 1 : 0;
        tally.overflowed += std::isfinite(meant[i]) && !std::isfinite(kept) ? 1 : 0;
        if (!before.empty() && meant[i] != before[i]) {
            ++tally.updates;
            tally.rounded_away += kept == before[i] ? 1 : 0;
        }
    }
}

void run(const Op& op, const Signature& types, const std::vector<std::byte*>& inputs,
         const std::vector<std::byte*>& outputs, double* workspace, Tally* tallies) {
    const auto take = [&](const TensorType& type) {
        const std::span part(workspace, type.shape.elements());
        workspace += part.size();
        return part;
    };
    ReferenceCall call{types, {}, {}};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        const std::span<double> wide = take(types.inputs[i]);
        decode(stored(inputs[i], types.inputs[i]), types.inputs[i], wide);
        round_operand(op, types, static_cast<Index>(i), wide);
        call.inputs.emplace_back(wide);
    }
    for (const TensorType& type : types.outputs) {
        std::ranges::fill(call.outputs.emplace_back(take(type)), 0.0);
    }
    op.reference(call);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (tallies != nullptr && is_float(types.outputs[i].dtype)) {
            const bool is_weight = i == 0 && op.updates_weight();
            count_losses(tallies[i], types.outputs[i].dtype, call.outputs[i],
                         is_weight ? call.inputs[0] : std::span<const double>{});
        }
        encode(call.outputs[i], types.outputs[i], stored(outputs[i], types.outputs[i]));
    }
}

class ReferenceDevice final : public HostDevice {
public:
    explicit ReferenceDevice(const DeviceOptions& options) : target_(options) {}

    [[nodiscard]] const Target& target() const override { return target_; }

    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        if (request.op->is_collective()) {
            return prepare_collective(request);
        }
        return make_kernel([op = request.op, types = request.types, counts = request.counts,
                            inputs = addresses(request.inputs), outputs = addresses(request.outputs),
                            workspace = address(request.workspace), tallies = address(request.tallies)] {
            run(*op, counts != nullptr ? types.in_use(*counts) : types, inputs, outputs,
                reinterpret_cast<double*>(workspace), reinterpret_cast<Tally*>(tallies));
        });
    }

    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        return {make_kernel([request, memory = address(request.memory)] { run_benchmark(request, memory); }),
                2 * peak_sums, request.input == DType::F64};
    }

private:
    ReferenceTarget target_;
};

} // namespace

const Backend backend{
    .name = "reference",
    .variants = [] { return std::vector<Variant>{{.name = "fp64"}}; },
    .resolve = [](const DeviceOptions&) { return DeviceOptions{.threads = 1}; },
    .make_target = [](const DeviceOptions& options) -> std::unique_ptr<Target> {
        return std::make_unique<ReferenceTarget>(options);
    },
    .open = [](const DeviceOptions& options) -> std::unique_ptr<Device> {
        return std::make_unique<ReferenceDevice>(options);
    },
};

} // namespace vernier::reference
