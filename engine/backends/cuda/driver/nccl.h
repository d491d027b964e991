#pragma once

#include "engine/backends/cuda/driver/stream.h"
#include "engine/runtime/communicator.h"

struct ncclComm;

namespace vernier::cuda {

/// The GPUs of a group's ranks, joined by NCCL. The library is loaded only now.
class Nccl {
public:
    /// Every rank must make one. Throws an Error, on all of them, if any lacks the library.
    explicit Nccl(Communicator& group);
    ~Nccl();
    Nccl(const Nccl&) = delete;
    Nccl& operator=(const Nccl&) = delete;

    /// For a collective op. It is valid as long as this is.
    [[nodiscard]] std::unique_ptr<GpuKernel> prepare(const KernelRequest& request) const;

private:
    ncclComm* gpus_ = nullptr;
};

} // namespace vernier::cuda
