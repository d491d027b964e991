#include "engine/backends/cuda/driver/nccl.h"

#include "engine/backends/cuda/driver/libraries.h"
#include "engine/core/error.h"
#include "engine/core/units.h"
#include "engine/ops/collective.h"

#if __has_include(<nccl.h>)
#include <nccl.h>

namespace vernier::cuda {
namespace {

template <class Function>
Function find(const char* name) {
    if (find_function<Function>(name) == nullptr) {
        load_library(fmt::format("libnccl.so.{}", NCCL_MAJOR), "install NCCL, or add it to LD_LIBRARY_PATH");
    }
    const auto function = find_function<Function>(name);
    if (function == nullptr) {
        throw unmet("the NCCL that is installed has no {}", name);
    }
    return function;
}

struct Library {
    decltype(&ncclGetUniqueId) unique_id = find<decltype(unique_id)>("ncclGetUniqueId");
    decltype(&ncclCommInitRank) init = find<decltype(init)>("ncclCommInitRank");
    decltype(&ncclCommAbort) close = find<decltype(close)>("ncclCommAbort");
    decltype(&ncclCommGetAsyncError) late_error = find<decltype(late_error)>("ncclCommGetAsyncError");
    decltype(&ncclGetErrorString) error_text = find<decltype(error_text)>("ncclGetErrorString");
    decltype(&ncclGroupStart) start_group = find<decltype(start_group)>("ncclGroupStart");
    decltype(&ncclGroupEnd) end_group = find<decltype(end_group)>("ncclGroupEnd");
    decltype(&ncclAllReduce) all_reduce = find<decltype(all_reduce)>("ncclAllReduce");
    decltype(&ncclBroadcast) broadcast = find<decltype(broadcast)>("ncclBroadcast");
};

const Library& nccl() {
    static const Library library;
    return library;
}

void require(ncclResult_t status, std::string_view action) {
    if (status != ncclSuccess) {
        throw unmet("NCCL failed to {}: {}; NCCL_DEBUG=WARN has it say more", action, nccl().error_text(status));
    }
}

ncclDataType_t type_of(DType dtype) {
    if (dtype == DType::F32) {
        return ncclFloat32;
    }
    return dtype == DType::F16 ? ncclFloat16 : ncclBfloat16;
}

/// A stream does the whole exchange, so awaiting it is a matter of the plan's waits, and takes no call.
struct Exchange final : GpuKernel {
    ncclComm_t gpus{};
    Watchdog* watchdog = nullptr;
    const ops::Collective* op = nullptr;
    std::vector<std::pair<std::byte*, TensorType>> tensors;

    void enqueue(cudaStream_t stream) const override {
        if (op->kind == ops::Collective::Kind::AwaitAllReduce) {
            return;
        }
        watchdog->check();
        require(nccl().start_group(), "start an exchange");
        for (const auto& [data, type] : tensors) {
            require(
                op->kind == ops::Collective::Kind::Broadcast
                    ? nccl().broadcast(data, data, type.bytes(), ncclUint8, static_cast<int>(op->root), gpus, stream)
                    : nccl().all_reduce(data, data, type.shape.elements(), type_of(type.dtype), ncclSum, gpus, stream),
                op->name());
        }
        require(nccl().end_group(), "launch an exchange");
    }
};

} // namespace

Nccl::Nccl(Communicator& group, Watchdog& watchdog) : watchdog_(&watchdog) {
    ncclUniqueId id{};
    std::string failure;
    try {
        const Library& library = nccl();
        require(group.leads() ? library.unique_id(&id) : ncclSuccess, "name the group");
    } catch (const Error& error) {
        failure = error.what();
    }
    for (const std::string& each : group.gather(failure)) {
        if (!each.empty()) {
            throw unmet("{}", each);
        }
    }
    group.broadcast_bytes(std::as_writable_bytes(std::span(&id, 1)), 0);
    require(nccl().init(&gpus_, static_cast<int>(group.ranks()), id, static_cast<int>(group.rank())), "join the GPUs");
    const auto trouble = [this]() -> std::string {
        ncclResult_t late = ncclSuccess;
        const ncclResult_t status = nccl().late_error(gpus_, &late);
        late = status != ncclSuccess ? status : late;
        return late == ncclSuccess || late == ncclInProgress ? "" : nccl().error_text(late);
    };
    watchdog.start(trouble, [this] { nccl().close(gpus_); });
}

/// Each size may have an algorithm, and so connections, of its own.
void Nccl::warm_up(Device& device, Stream& stream) const {
    constexpr Index largest = 4 * mebibyte;
    const std::unique_ptr<Buffer> buffer = device.allocate(largest, 16);
    for (Index bytes = 1024; bytes <= largest; bytes *= 64) {
        for (const ops::Collective::Kind kind : {ops::Collective::Kind::AllReduce, ops::Collective::Kind::Broadcast}) {
            const ops::Collective op(kind);
            Exchange exchange;
            exchange.gpus = gpus_;
            exchange.watchdog = watchdog_;
            exchange.op = &op;
            exchange.tensors = {{address({buffer.get(), 0, bytes}), {DType::F32, {bytes / Index{sizeof(float)}}}}};
            stream.launch(exchange);
        }
    }
    stream.wait();
}

/// The orderly way to close waits for the other ranks, which never come after a failure. All work has been waited for.
Nccl::~Nccl() { // NOLINT(bugprone-exception-escape): the constructor has loaded the library
    if (!watchdog_->stop()) {
        nccl().close(gpus_);
    }
}

std::unique_ptr<GpuKernel> Nccl::prepare(const KernelRequest& request) const {
    auto kernel = std::make_unique<Exchange>();
    kernel->gpus = gpus_;
    kernel->watchdog = watchdog_;
    kernel->op = &dynamic_cast<const ops::Collective&>(*request.op);
    for (std::size_t i = 0; i < request.outputs.size(); ++i) {
        kernel->tensors.emplace_back(address(request.outputs[i]), request.types.outputs[i]);
    }
    return kernel;
}

} // namespace vernier::cuda

#else

namespace vernier::cuda {

Nccl::Nccl(Communicator& /*group*/, Watchdog& watchdog) : watchdog_(&watchdog) {
    throw unmet("this build found no nccl.h, so it trains on one GPU only; install NCCL, and build again");
}

Nccl::~Nccl() = default;

void Nccl::warm_up(Device& /*device*/, Stream& /*stream*/) const {}

std::unique_ptr<GpuKernel> Nccl::prepare(const KernelRequest& /*request*/) const {
    internal_fault("no GPUs have been joined");
}

} // namespace vernier::cuda

#endif
