#pragma once

#include "engine/runtime/communicator.h"
#include "engine/runtime/device.h"

#include <functional>
#include <mutex>

namespace vernier {

/// What the backends that compute in this process share: buffers in main memory, and streams that are threads.
class HostDevice : public Device {
public:
    [[nodiscard]] std::unique_ptr<Buffer> allocate(Index bytes, Index alignment) final;
    [[nodiscard]] std::unique_ptr<Stream> make_stream() final;
    [[nodiscard]] std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) override;
    [[nodiscard]] Index last_cache_bytes() const final;
    void join(Communicator& group) final { group_ = &group; }
    /// What a target on the host selects for a collective op.
    [[nodiscard]] static KernelChoice collective_choice();
    /// Any function is a kernel on the host.
    [[nodiscard]] static std::unique_ptr<Kernel> make_kernel(std::function<void()> body);

protected:
    [[nodiscard]] std::unique_ptr<Kernel> prepare_collective(const KernelRequest& request) const;
    /// Null for an empty view.
    [[nodiscard]] static std::byte* address(BufferView view);
    [[nodiscard]] static std::vector<std::byte*> addresses(const std::vector<BufferView>& views);

private:
    Communicator* group_ = &alone();
    std::mutex running_; ///< A kernel has all of the device's threads, so streams take turns.
};

} // namespace vernier
