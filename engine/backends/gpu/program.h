#pragma once

// What every GPU backend shares: a node becomes launches, which are plain data, and only running those differs.

#include "engine/runtime/device.h"
#include "kernels/common/launches.h"

#include <functional>
#include <span>
#include <tuple>

namespace vernier::gpu {

using namespace kernels::gpu; // NOLINT(google-build-using-namespace): the launches are this namespace's vocabulary
using kernels::Format;

class NodeWriter;

/// How a node runs, in words for the user, or why it cannot.
using Outcome = std::variant<std::string, Unsupported>;

/// Where the backends differ, as the kernel builders see it.
class Machine {
public:
    Machine(Gpu described, bool stages) : gpu(std::move(described)), stages_operands(stages) {}
    virtual ~Machine() = default;

    /// Adds the launches of a b through the epilogue, in the node's arithmetic. The tensors may have any formats,
    /// shapes and transposes. Returns how, in words for the user.
    virtual std::string multiply(NodeWriter& node, const Gemm::Operand& a, const Gemm::Operand& b,
                                 const Epilogue& epilogue) const = 0;
    /// The same for a product of several batches, with no epilogue.
    virtual std::string multiply_batch(NodeWriter& node, const Gemm& whole) const = 0;
    /// Chooses the tiles of one pass of attention.
    virtual Outcome tile_attention(const NodeWriter& node, Attention& heads, bool backward) const = 0;
    /// Gives a launch its parts and its scratch memory.
    virtual std::string share_delta_rule(NodeWriter& node, DeltaRule& launch, bool backward) const = 0;

    Gpu gpu;
    /// Whether products and attention read tiles as they lie in memory, and so need operands in the format that is
    /// multiplied, padded to whole tiles. If not, they convert and pad as they load.
    bool stages_operands;
    Settings settings; ///< Of the one node that it stands for.
};

/// Of every tensor and workspace. Kernel builders count on it, and on no more.
constexpr Index operand_alignment = 16;

/// As Target::covering(). Each size has launches of its own, so there are only four for each doubling.
Index covering(Index count);

/// Planning runs a node's kernel builder on made-up addresses, so the workspace that is planned is the one in use.
Selection rehearse(const Op& op, const Signature& types, const Machine& machine);

/// Where a node's memory is on the GPU.
struct Binding {
    std::vector<std::byte*> inputs;
    std::vector<std::byte*> outputs;
    std::byte* workspace = nullptr;
    kernels::Tally* tallies = nullptr; ///< If set, one for each output.
};

/// The launches that run some nodes, as the ops' kernel builders write them.
class Program {
public:
    /// Puts a table where the backend will read it, for as long as it needs it, and returns where that is.
    using Uploader = std::function<const void*(std::span<const std::byte>)>;
    /// Null for an empty view.
    using Locator = std::byte* (*)(BufferView);

    Program(const Machine& machine, Uploader upload) : machine_(&machine), upload_(std::move(upload)) {}

    /// The op has a kernel builder.
    Selection add_node(const Op& op, const Signature& types, const Binding& binding);
    /// The launches of planned nodes at their present counts. Those whose kernel takes many share one, which is last.
    [[nodiscard]] std::vector<Launch> launches_of(std::span<const KernelRequest> requests, Locator address);

private:
    friend class NodeWriter;

    template <class Entry>
    void launch_together(std::vector<Entry>& entries);

    const Machine* machine_;
    Uploader upload_;
    std::vector<Launch> launches_;
    std::tuple<std::vector<SumSquares>, std::vector<AdamW>, std::vector<Sgd>> entries_;
};

inline bool is_ragged(const KernelRequest& request) {
    return request.counts != nullptr && request.types.capacity();
}

/// The requests of each task's steps, end to end.
std::vector<KernelRequest> requests_of(std::span<const Task> tasks, const Device::Requests& request_of);

/// Launches hold their sizes, so those of ragged nodes are made anew the first time that they meet some counts.
template <class Made>
class ByCounts {
public:
    using Make = std::function<Made()>;

    /// What `make` makes of the requests, which share their counts.
    ByCounts(std::span<const KernelRequest> requests, std::size_t most_kept, Make make)
        : most_kept_(most_kept), make_(std::move(make)) {
        const auto ragged = std::ranges::find_if(requests, is_ragged);
        counts_ = ragged != requests.end() ? ragged->counts : nullptr;
        (void)now();
    }

    [[nodiscard]] const Made& now() const {
        const Counts counts = counts_ != nullptr ? *counts_ : Counts{};
        if (const auto found = made_.find(counts); found != made_.end()) {
            return found->second;
        }
        if (made_.size() == most_kept_) {
            made_.erase(made_.begin());
        }
        return made_.emplace(counts, make_()).first->second;
    }

private:
    const Counts* counts_;
    std::size_t most_kept_;
    Make make_;
    mutable std::map<Counts, Made> made_;
};

} // namespace vernier::gpu
