#pragma once

#include "engine/core/monitor.h"
#include "engine/runtime/device.h"

namespace vernier {

/// A buffer for each of some tensors, outside any plan.
class Buffers {
public:
    /// Throws an Error if the device has not the memory to spare.
    Buffers(Device& device, const Types& types);

    [[nodiscard]] const std::vector<BufferView>& views() const { return views_; }
    [[nodiscard]] BufferView operator[](Index i) const { return views_.at(i); }

private:
    std::vector<std::unique_ptr<Buffer>> buffers_;
    std::vector<BufferView> views_;
};

/// One node's kernel outside any plan, with a workspace and a stream of its own.
class LoneKernel {
public:
    /// `request` has no workspace yet. Its op and its buffers must outlive this.
    LoneKernel(Device& device, KernelRequest request);

    [[nodiscard]] const KernelChoice& choice() const { return choice_; }
    [[nodiscard]] Stream& stream() const { return *stream_; }
    /// Waits for so many launches, and returns the seconds that each took.
    double run(Index launches = 1);

private:
    KernelChoice choice_;
    std::unique_ptr<Buffer> workspace_;
    std::unique_ptr<Kernel> kernel_;
    std::unique_ptr<Stream> stream_; // Declared last, so that it drains before the rest goes.
};

/// Measured, for one launch.
struct Timing {
    double fastest = 0;
    double median = 0;
    Index count = 0;

    /// There is at least one.
    static Timing of(std::vector<double> seconds);
};

/// Times kernels that have run before. They take turns, so that a machine whose speed drifts is fair to all, until
/// each has had about `seconds` and `least_rounds` turns.
std::vector<Timing> time_in_turns(const std::vector<LoneKernel*>& kernels, double seconds, Index least_rounds,
                                  const Monitor& monitor);

} // namespace vernier
