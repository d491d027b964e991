#include "engine/backends/host.h"

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/core/work_queue.h"
#include "engine/ops/collective.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace vernier {
namespace {

struct HostBuffer final : Buffer {
    HostBuffer(Index bytes, Index alignment) : pages(bytes, alignment) {}
    Pages pages;
};

struct HostKernel final : Kernel {
    explicit HostKernel(std::function<void()> function) : body(std::move(function)) {}
    std::function<void()> body;
};

std::span<std::byte> bytes_of(BufferView view) {
    if (view.bytes == 0) {
        return {};
    }
    return {dynamic_cast<HostBuffer&>(*view.buffer).pages.data() + view.offset, static_cast<std::size_t>(view.bytes)};
}

class HostStream final : public Stream {
public:
    explicit HostStream(std::mutex& device) : device_(&device) {}

    void launch(const Kernel& kernel) override {
        enqueue([body = &dynamic_cast<const HostKernel&>(kernel).body] { (*body)(); });
    }

    void upload(std::span<const std::byte> from, BufferView to) override { transfer(from, bytes_of(to)); }
    void download(BufferView from, std::span<std::byte> to) override { transfer(bytes_of(from), to); }
    void copy(BufferView from, BufferView to) override { transfer(bytes_of(from), bytes_of(to)); }

    void fill(BufferView to, std::byte value) override {
        if (const std::span<std::byte> bytes = bytes_of(to); !bytes.empty()) {
            enqueue([bytes, value] { std::memset(bytes.data(), static_cast<int>(value), bytes.size()); });
        }
    }

    void wait() override { queue_.wait(); }
    void drain() noexcept override { queue_.drain(); }

private:
    void transfer(std::span<const std::byte> from, std::span<std::byte> to) {
        ensure(from.size() == to.size(), "both ends of a copy have the same size");
        if (!to.empty()) {
            enqueue([from, to] { std::memcpy(to.data(), from.data(), to.size()); });
        }
    }

    template <class Command>
    void enqueue(const Command& command) {
        queue_.start([device = device_, command] {
            const std::scoped_lock turn(*device);
            command();
        });
    }

    std::mutex* device_;
    WorkQueue queue_;
};

} // namespace

std::unique_ptr<Buffer> HostDevice::allocate(Index bytes, Index alignment) {
    return std::make_unique<HostBuffer>(bytes, alignment);
}

std::unique_ptr<Stream> HostDevice::make_stream() {
    return std::make_unique<HostStream>(running_);
}

std::unique_ptr<Kernel> HostDevice::record(std::span<const Task> /*tasks*/, const Requests& /*request_of*/) {
    internal_fault("a plan was bound to another device than its own");
}

KernelChoice HostDevice::collective_choice() {
    return {.name = "mpi",
            .reason = "on a thread of its own, beside the steps that follow",
            .library_bytes = 20 * mebibyte};
}

std::unique_ptr<Kernel> HostDevice::prepare_collective(const KernelRequest& request) const {
    std::vector<HostTensor> tensors;
    for (std::size_t i = 0; i < request.outputs.size(); ++i) {
        const TensorType& type = request.types.outputs[i];
        tensors.push_back({bytes_of(request.outputs[i]).first(type.bytes()), type.dtype});
    }
    return make_kernel([group = group_, op = &dynamic_cast<const ops::Collective&>(*request.op), tensors] {
        switch (op->kind) {
        case ops::Collective::Kind::AllReduce:
            return group->start_all_reduce(tensors);
        case ops::Collective::Kind::AwaitAllReduce:
            return group->await_all_reduce();
        case ops::Collective::Kind::Broadcast:
            return group->broadcast(tensors, op->root);
        }
    });
}

Index HostDevice::last_cache_bytes() const {
    return last_level_cache_bytes(target().spec().threads);
}

std::byte* HostDevice::address(BufferView view) {
    return bytes_of(view).data();
}

std::vector<std::byte*> HostDevice::addresses(const std::vector<BufferView>& views) {
    std::vector<std::byte*> result(views.size());
    std::ranges::transform(views, result.begin(), address);
    return result;
}

std::unique_ptr<Kernel> HostDevice::make_kernel(std::function<void()> body) {
    return std::make_unique<HostKernel>(std::move(body));
}

} // namespace vernier
