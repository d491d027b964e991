#pragma once

#include "engine/backends/cuda/driver/stream.h"
#include "engine/runtime/communicator.h"

struct ncclComm;

namespace vernier::cuda {

/// The GPUs of a group's ranks, joined by NCCL. The library is loaded only now.
class Nccl {
public:
    /// Every rank must make one. Throws an Error, on all of them, if any lacks the library.
    Nccl(Communicator& group, Watchdog& watchdog);
    ~Nccl();
    Nccl(const Nccl&) = delete;
    Nccl& operator=(const Nccl&) = delete;

    /// NCCL connects the GPUs when it first needs to, which it cannot do while a graph is captured.
    void warm_up(Device& device, Stream& stream) const;

    /// For a collective op. It is valid as long as this is.
    [[nodiscard]] std::unique_ptr<GpuKernel> prepare(const KernelRequest& request) const;

private:
    ncclComm* gpus_ = nullptr;
    Watchdog* watchdog_;
};

} // namespace vernier::cuda
