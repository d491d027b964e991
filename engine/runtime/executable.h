#pragma once

#include "engine/runtime/memory.h"

namespace vernier {

/// A Plan bound to memory. Running it allocates nothing.
///
/// Every call only enqueues: wait() before the host reads a result or reuses what it wrote from. Inputs live among
/// the activations, so write them before each run, and read the outputs before the next.
class Executable {
public:
    /// `memory` was made for this plan, and outlives the executable.
    Executable(PlanPtr plan, Memory& memory);
    ~Executable() { stream().drain(); }
    Executable(const Executable&) = delete;
    Executable& operator=(const Executable&) = delete;

    [[nodiscard]] const Plan& plan() const { return *plan_; }
    [[nodiscard]] Stream& stream() const { return memory_->stream(); }
    [[nodiscard]] Device& device() const { return memory_->device(); }
    /// An output or a source, which must exist.
    [[nodiscard]] ValueId find(std::string_view name) const;
    [[nodiscard]] BufferView view(ValueId value) const { return memory_->view(plan_->slot(value)); }
    /// What the kernel of a step that is no view was prepared from.
    [[nodiscard]] KernelRequest request(Index step) const;

    /// Has the next runs of a ragged plan cover this much. The device may cover more, so the inputs must be padded to
    /// their capacity. Wait before calling it.
    void set_counts(const Counts& counts);
    [[nodiscard]] const Counts& counts() const { return counts_; }
    /// As it is in those runs.
    [[nodiscard]] TensorType type_of(ValueId value) const { return plan_->graph[value].type.in_use(counts_); }

    void write(ValueId value, std::span<const std::byte> from);
    void read(ValueId value, std::span<std::byte> to);
    void zero(Arena arena) { stream().fill(memory_->view(arena), std::byte{0}); }

    void run() { run_steps(0, steps()); }
    /// To accumulate gradients, repeat the steps before the plan's first_optimizer_step(). On a GPU those, and the
    /// whole plan, run as its tasks. Any other range runs a step, or a whole sweep, at a time. Only the whole plan
    /// exchanges with other ranks.
    void run_steps(Index first, Index end);
    /// Enqueues one step's kernel, or another that stands for it.
    void launch(Index step, const Kernel& kernel);
    [[nodiscard]] Index steps() const { return std::ssize(kernels_); }
    /// Whether a step has a kernel to launch, in a run of this range.
    [[nodiscard]] bool runs(Index step, Index first, Index end) const;

    void wait() { stream().wait(); }

private:
    [[nodiscard]] std::vector<BufferView> views(const std::vector<ValueId>& values) const;
    void record_until(Index end);

    PlanPtr plan_;
    Memory* memory_;
    Counts counts_;

    std::vector<std::unique_ptr<Kernel>> kernels_;        ///< One a step. Null for a view.
    std::map<Index, std::unique_ptr<Kernel>> recordings_; ///< By the step that each ends before.
    /// By its first step, each of the plan's sweeps with the step that follows it.
    std::map<Index, std::pair<std::unique_ptr<Kernel>, Index>> sweeps_;
    std::optional<MemoryCheck> check_;
};

} // namespace vernier
