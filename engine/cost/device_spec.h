#pragma once

#include "engine/core/dtype.h"
#include "engine/graph/op.h"

#include <algorithm>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace vernier {

/// A GPU, as its driver or its data sheet describes it. None of its rates is measured.
struct Gpu {
    /// Compute capability 8.0, the first whose tensor cores take bf16, tf32 and 2:4 sparse operands.
    static constexpr Index least_capability = 80;
    static constexpr Index least_fp8_capability = 89;

    std::string name;
    std::string source;   ///< Of these figures.
    Index capability = 0; ///< 90 for NVIDIA's 9.0. 0 where CUDA does not drive it.
    Index multiprocessors = 0;
    Index memory_bytes = 0;
    Index shared_bytes = 0; ///< The most that one block can have.
    double bandwidth = 0;   ///< Bytes a second.
    /// A second, for fp32 and for each Arithmetic input that it has tensor cores for.
    std::map<DType, double> flops;
    std::string backend = "cuda";
    Index block_threads = 1024; ///< The most that one block can have.
    /// An arena that is larger lies in several buffers of this size, and no tensor may lie in two.
    Index largest_buffer = std::numeric_limits<Index>::max();
    bool shares_host_memory = false;

    [[nodiscard]] std::string capability_name() const {
        return std::to_string(capability / 10) + "." + std::to_string(capability % 10);
    }

    /// Whether kernels have NVIDIA's own instructions for its tensor cores.
    [[nodiscard]] bool has_mma() const { return capability >= least_capability; }
    [[nodiscard]] bool has_sparse_tensor_cores() const { return has_mma(); }

    /// A roofline, plus a launch. It is good for weighing steps against each other, and no more.
    [[nodiscard]] double seconds(const Cost& cost, DType input) const {
        constexpr double launch = 2e-6;
        return launch +
               std::max(cost.flops / flops.at(flops.contains(input) ? input : DType::F32), cost.bytes / bandwidth);
    }

    bool operator==(const Gpu&) const = default;
};

/// What planning needs to know of a device. It is plain data, so it can describe one that is not here.
struct DeviceSpec {
    std::string name;        ///< The backend: "cpu".
    std::string description; ///< The hardware, and how the backend drives it.
    Index threads = 1;
    std::vector<DType> dtypes; ///< Those that its kernels take.
    /// The types narrower than fp32 that it has instructions to multiply matrices in.
    std::vector<DType> native_inputs;
    std::optional<Gpu> gpu; ///< None for a device that computes in this process's memory.
    Index streams = 1;      ///< The most tasks that a plan runs at once on a GPU.
    Index lanes = 1;        ///< The floats in a vector of a CPU.
    Index panel_width = 0;  ///< The columns in a panel of its GEMM, if that packs any.
    std::string bf16_unit;  ///< The instructions with which a CPU's GEMM and attention multiply bf16, if any.

    /// What a GPU's driver and libraries take beside the arenas. None has been measured on a GPU.
    struct Allowances {
        Index on_gpu = 0;
        Index for_exchanges = 0; ///< More on the GPU, with several ranks.
        Index on_host = 0;
    } allowances;

    /// Whether its arenas lie outside the host's memory.
    [[nodiscard]] bool has_own_memory() const { return gpu && !gpu->shares_host_memory; }
    [[nodiscard]] Index largest_buffer() const { return gpu ? gpu->largest_buffer : Gpu{}.largest_buffer; }
    /// Whether the default policy multiplies in bf16.
    [[nodiscard]] bool has_bf16_tensor_cores() const { return gpu && gpu->flops.contains(DType::BF16); }

    /// The description, with its threads or streams.
    [[nodiscard]] std::string describe() const {
        const Index count = gpu ? streams : threads;
        return description + (bf16_unit.empty() ? "" : ", bf16 on " + bf16_unit) + ", " + std::to_string(count) +
               (gpu ? " stream" : " thread") + (count == 1 ? "" : "s");
    }

    /// On a GPU by its data sheet, or on a typical CPU. It is for weighing pieces of work against each other.
    [[nodiscard]] double nominal_seconds(const Cost& cost, DType input) const {
        constexpr double flops_per_core = 100e9;
        constexpr double bytes_per_core = 10e9;
        const double speedup = input == DType::BF16 && !bf16_unit.empty() ? 2 : 1; // The least of any unit.
        return gpu ? gpu->seconds(cost, input)
                   : (cost.flops / speedup / flops_per_core + cost.bytes / bytes_per_core) /
                         static_cast<double>(threads);
    }
};

} // namespace vernier
