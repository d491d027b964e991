#include "engine/backends/cuda/target.h"

#include "engine/backends/cuda/kernel_builder.h"
#include "engine/ops/attention.h"

#include <fmt/core.h>

#include <bit>

namespace vernier::cuda {
namespace {

DeviceSpec spec_of(const Machine& machine, Index streams) {
    const Gpu& gpu = machine.gpu;
    DeviceSpec spec{.name = "cuda",
                    .description = fmt::format("{} (figures from {}), {} GEMM", gpu.name, gpu.source,
                                               machine.cublaslt ? "cuBLASLt" : "plain"),
                    .dtypes = kernel_dtypes(),
                    .gpu = gpu,
                    .streams = streams};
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

/// Each size is recorded as a graph of its own, so there are only four for each doubling.
Index GpuTarget::covering(Index count) const {
    return round_up(count,
                    std::max<Index>(16, static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(count))) / 4));
}

Selection GpuTarget::select(const Op& op, const Signature& types) const {
    return select_with(op, types, {});
}

Selection GpuTarget::select_with(const Op& op, const Signature& types, const Settings& settings) const {
    if (op.is_collective()) {
        return KernelChoice{"nccl", "one group of calls, on a stream that only exchanges use"};
    }
    if (lowering_table().find(op) == nullptr) {
        return Unsupported{fmt::format("it has no kernel for {}", op.name())};
    }
    for (const auto& refusal : {refuse_types(op, types), refuse_arithmetic(machine_.gpu, types.arithmetic)}) {
        if (refusal) {
            return *refusal;
        }
    }
    const Machine machine = machine_.with(settings);
    Selection selection = Program::rehearse(op, types, machine);
    // A smaller product may be cut into other parts, which need more room.
    auto* choice = std::get_if<KernelChoice>(&selection);
    const Index capacity = choice == nullptr || op.products(types.inputs).empty() ? 0 : types.capacity().value_or(0);
    for (Index size = covering(1); size < capacity; size = covering(size + 1)) {
        const Selection smaller = Program::rehearse(op, types.in_use({size, size, size}), machine);
        choice->workspace_bytes = std::max(choice->workspace_bytes, std::get<KernelChoice>(smaller).workspace_bytes);
    }
    return selection;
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
