#pragma once

#include "engine/runtime/target.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

namespace vernier {

/// Memory on a device. The host reaches it only through a Stream. A kernel's view of it may not cross a multiple of
/// DeviceSpec::largest_buffer().
class Buffer {
public:
    virtual ~Buffer() = default;
};

struct BufferView {
    Buffer* buffer = nullptr;
    Index offset = 0;
    Index bytes = 0;

    [[nodiscard]] BufferView part(Index start, Index size) const { return {buffer, offset + start, size}; }
};

/// A node, bound to memory. It is valid as long as its device, its buffers and its op are.
class Kernel {
public:
    virtual ~Kernel() = default;
};

/// What storing a tensor lost.
struct Tally {
    Index underflowed = 0;  ///< Values that became zero.
    Index overflowed = 0;   ///< Values that stopped being finite.
    Index updates = 0;      ///< Weights that an optimizer meant to change.
    Index rounded_away = 0; ///< Those of them that rounding left as they were.
};

struct KernelRequest {
    const Op* op;
    Signature types;
    KernelChoice choice;
    std::vector<BufferView> inputs;
    std::vector<BufferView> outputs;
    BufferView workspace;
    BufferView tallies;    ///< If not empty, one Tally for each output, which the kernel adds to.
    bool exchanges = true; ///< If not, a collective op does nothing.
    /// What ragged operands hold, which is read at each launch. Without it they are full.
    const Counts* counts = nullptr;
};

/// A queue of work that runs in order while the host goes on. Enqueueing allocates nothing. Whatever a call is given
/// must stay valid and unchanged until wait() returns. One thread at a time may use a stream.
class Stream {
public:
    virtual ~Stream() = default;

    virtual void launch(const Kernel& kernel) = 0;
    virtual void upload(std::span<const std::byte> from, BufferView to) = 0;
    virtual void download(BufferView from, std::span<std::byte> to) = 0;
    virtual void copy(BufferView from, BufferView to) = 0;
    virtual void fill(BufferView to, std::byte value) = 0;
    /// Returns when all is done, or throws the first failure since the last wait.
    virtual void wait() = 0;
    /// Returns when all is done, and keeps any failure for wait(). For the destructor of what enqueued work uses.
    virtual void drain() noexcept = 0;
};

class Communicator;
class Monitor;
struct Microbenchmark;
struct PreparedBenchmark;

/// The half of a backend that runs things. It must outlive all that it hands out.
class Device {
public:
    virtual ~Device() = default;

    [[nodiscard]] virtual const Target& target() const = 0;
    /// Zeroed. Throws an Error if the device has no room.
    [[nodiscard]] virtual std::unique_ptr<Buffer> allocate(Index bytes, Index alignment) = 0;
    [[nodiscard]] virtual std::unique_ptr<Stream> make_stream() = 0;
    /// `request.choice` is what this device's target selected.
    [[nodiscard]] virtual std::unique_ptr<Kernel> prepare(const KernelRequest& request) = 0;

    using Requests = std::function<KernelRequest(Index step)>;
    /// As one kernel, within which they overlap: the first tasks of a GPU's plan, or one sweep of a CPU's.
    [[nodiscard]] virtual std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) = 0;

    [[nodiscard]] virtual PreparedBenchmark prepare_benchmark(const Microbenchmark& request) = 0;
    /// Kernels that are prepared from now on fail if the monitor cancels. A device with short steps may ignore it.
    virtual void heed(const Monitor& /*monitor*/) {}
    /// Collective ops that are prepared from now on exchange with this group, which must outlive the device. Until then
    /// they do nothing. Every rank must call it.
    virtual void join(Communicator& /*group*/) {}
    /// As the system or the driver reports it. Zero if it does not.
    [[nodiscard]] virtual Index last_cache_bytes() const = 0;

    /// What the user should know of the kernels that have been prepared.
    [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
};

} // namespace vernier
