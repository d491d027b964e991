#pragma once

#include "engine/runtime/target.h"
#include "kernels/cuda/launches.h"

#include <functional>
#include <span>
#include <tuple>

namespace vernier::cuda {

namespace gpu = kernels::cuda;

/// What a plan for a GPU depends on.
struct Machine {
    Gpu gpu;
    bool cublaslt;     ///< Whether cuBLASLt multiplies matrices, in place of the plain kernel.
    Settings settings; ///< Of the one node that it stands for.

    [[nodiscard]] Machine with(const Settings& tuned) const {
        const auto provider = tuned.find("provider");
        return {gpu, provider == tuned.end() ? cublaslt : provider->second == "cublaslt", tuned};
    }
    /// The place, among those that cuBLASLt's heuristic offers, of the algorithm to use.
    [[nodiscard]] Index algorithm() const { return number_set(settings, "algorithm").value_or(0); }
};

/// Of every tensor and workspace. Kernel builders count on it, and on no more.
constexpr Index operand_alignment = 16;

/// Where a node's memory is on the GPU.
struct Binding {
    std::vector<std::byte*> inputs;
    std::vector<std::byte*> outputs;
    std::byte* workspace = nullptr;
    kernels::Tally* tallies = nullptr; ///< If set, one for each output.
};

/// The launches that run some nodes. It is plain data, written by the ops' kernel builders.
class Program {
public:
    /// Puts a table on the GPU for as long as the launches may run, and returns where it is.
    using Uploader = std::function<const void*(std::span<const std::byte>)>;

    /// Whether cuBLASLt has an algorithm for a product. Only the GPU can say, so the workspace never depends on it.
    using Offers = std::function<bool(const gpu::Gemm&)>;

    Program(const Machine& machine, Uploader upload, Offers offers)
        : machine_(&machine), upload_(std::move(upload)), offers_(std::move(offers)) {}

    /// Planning runs the same kernel builder on made-up addresses, so the workspace that is planned is the one in use.
    [[nodiscard]] static Selection rehearse(const Op& op, const Signature& types, const Machine& machine);

    /// The op has a kernel builder. Nodes whose kernel takes many share one launch, which comes last.
    Selection add_node(const Op& op, const Signature& types, const Binding& binding);
    [[nodiscard]] std::vector<gpu::Launch> finish();

private:
    friend class NodeWriter;

    template <class Entry>
    void launch_together(std::vector<Entry>& entries);

    const Machine* machine_;
    Uploader upload_;
    Offers offers_;
    std::vector<gpu::Launch> launches_;
    std::tuple<std::vector<gpu::SumSquares>, std::vector<gpu::AdamW>, std::vector<gpu::Sgd>> entries_;
};

} // namespace vernier::cuda
