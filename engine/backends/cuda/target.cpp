#include "engine/backends/cuda/target.h"

#include "engine/backends/kernel_types.h"
#include "engine/core/units.h"
#include "engine/ops/attention.h"

#include <fmt/format.h>

namespace vernier::cuda {
namespace {

constexpr Index library_bytes = 256 * mebibyte; ///< cuBLASLt, the kernels and the graphs.

DeviceSpec spec_of(const Machine& machine, Index streams) {
    const Gpu& gpu = machine.gpu;
    DeviceSpec spec{.name = "cuda",
                    .description = fmt::format("{} (figures from {}), {} GEMM", gpu.name, gpu.source,
                                               machine.cublaslt ? "cuBLASLt" : "plain"),
                    .dtypes = kernel_dtypes(),
                    .gpu = gpu,
                    .streams = streams,
                    .allowances = {.on_gpu = context_bytes + library_bytes,
                                   .for_exchanges = 512 * mebibyte,
                                   .on_host = 1024 * mebibyte}};
    for (const DType input : {DType::TF32, DType::BF16, DType::F16, DType::E4M3}) {
        if (machine.cublaslt && gpu.flops.contains(input)) {
            spec.native_inputs.push_back(input);
        }
    }
    return spec;
}

std::optional<Unsupported> refuse_arithmetic(const Gpu& gpu, const Arithmetic& arithmetic) {
    if (!gpu.flops.contains(arithmetic.input)) {
        return Unsupported{fmt::format("the {} (compute capability {}) has no {} tensor cores; choose a policy with "
                                       "another matmul_input, like bf16-mixed",
                                       gpu.name, gpu.capability_name(), input_name(arithmetic.input))};
    }
    const bool all_fp16 = arithmetic.input == DType::F16 && arithmetic.accumulation == DType::F16;
    if (arithmetic.accumulation != DType::F32 && !all_fp16) {
        return Unsupported{fmt::format("tensor cores sum in fp32, or fp16 inputs in fp16, but not {} inputs in {}",
                                       input_name(arithmetic.input), name_of(arithmetic.accumulation))};
    }
    return std::nullopt;
}

} // namespace

GpuTarget::GpuTarget(Machine machine, Index streams)
    : machine_(std::move(machine)), spec_(spec_of(machine_, streams)) {}

Selection GpuTarget::select(const Op& op, const Signature& types) const {
    return select_with(op, types, {});
}

Selection GpuTarget::select_with(const Op& op, const Signature& types, const Settings& settings) const {
    if (op.is_collective()) {
        return KernelChoice{"nccl", "one group of calls, on a stream that only exchanges use"};
    }
    if (std::optional<Unsupported> refusal = refuse_arithmetic(machine_.gpu, types.arithmetic)) {
        return *refusal;
    }
    return gpu::rehearse(op, types, machine_.with(settings));
}

std::vector<Alternative> GpuTarget::alternatives(const Op& op, const Signature& types) const {
    std::vector<Alternative> all;
    if (ops::is_attention(op)) {
        add_numbers(all, "strip", {16, 32});
    }
    if (op.in_chunks_of(1) != nullptr) {
        add_numbers(all, "chunk", {512, 1024, 2048, 4096, 8192});
    }
    if (machine_.cublaslt && !op.products(types.inputs).empty()) {
        add_numbers(all, "algorithm", {1, 2, 3, 4, 5, 6, 7});
        // The plain kernel is taken to reach a quarter of the peak, so it can win only in small products.
        if (const Cost cost{op.flops(types), op.bytes(types)}; types.arithmetic.is_fp32()) {
            const Gpu& gpu = machine_.gpu;
            all.push_back({"provider", "plain",
                           gpu.seconds({4 * cost.flops, cost.bytes}, DType::F32) / gpu.seconds(cost, DType::F32)});
        }
    }
    return all;
}

} // namespace vernier::cuda
