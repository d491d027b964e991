#include "engine/backends/host.h"

#include "engine/core/caches.h"
#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/ops/collective.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstring>
#include <exception>
#include <system_error>
#include <thread>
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

/// A kernel if it has one, else a copy if it has a source, else a fill.
struct Command {
    const HostKernel* kernel = nullptr;
    std::span<const std::byte> from;
    std::span<std::byte> to;
    std::byte value{};

    void run() const {
        if (kernel != nullptr) {
            kernel->body();
        } else if (!from.empty()) {
            std::memcpy(to.data(), from.data(), to.size());
        } else if (!to.empty()) {
            std::memset(to.data(), static_cast<int>(value), to.size());
        }
    }
};

class HostStream final : public Stream {
public:
    explicit HostStream(std::mutex& device) : device_(&device), worker_([this] { work(); }) {}
    HostStream(const HostStream&) = delete;
    HostStream& operator=(const HostStream&) = delete;

    ~HostStream() override {
        {
            const std::scoped_lock lock(mutex_);
            closing_ = true;
        }
        work_arrived_.notify_one();
        worker_.join();
    }

    void launch(const Kernel& kernel) override { enqueue({.kernel = &dynamic_cast<const HostKernel&>(kernel)}); }
    void upload(std::span<const std::byte> from, BufferView to) override { transfer(from, bytes_of(to)); }
    void download(BufferView from, std::span<std::byte> to) override { transfer(bytes_of(from), to); }
    void copy(BufferView from, BufferView to) override { transfer(bytes_of(from), bytes_of(to)); }
    void fill(BufferView to, std::byte value) override { enqueue({.to = bytes_of(to), .value = value}); }

    void drain() noexcept override {
        std::unique_lock lock(mutex_);
        drained_.wait(lock, [&] { return finished_ == enqueued_; });
    }

    void wait() override {
        drain();
        if (failure_) {
            std::rethrow_exception(std::exchange(failure_, nullptr));
        }
    }

private:
    void transfer(std::span<const std::byte> from, std::span<std::byte> to) {
        ensure(from.size() == to.size(), "both ends of a copy have the same size");
        enqueue({.from = from, .to = to});
    }

    void enqueue(const Command& command) {
        std::unique_lock lock(mutex_);
        drained_.wait(lock, [&] { return enqueued_ - finished_ < ring_.size(); });
        ring_[enqueued_++ % ring_.size()] = command;
        work_arrived_.notify_one();
    }

    void work() {
        std::unique_lock lock(mutex_);
        while (true) {
            work_arrived_.wait(lock, [&] { return closing_ || finished_ < enqueued_; });
            if (finished_ == enqueued_) {
                return;
            }
            const Command& command = ring_[finished_ % ring_.size()];
            lock.unlock();
            run(command);
            lock.lock();
            if (++finished_ == enqueued_) {
                drained_.notify_one();
            }
        }
    }

    /// After a failure the rest is skipped, because it would read what was never written.
    void run(const Command& command) {
        try {
            const std::scoped_lock turn(*device_);
            if (!failure_) {
                command.run();
            }
        } catch (...) {
            failure_ = std::current_exception();
        }
    }

    std::mutex* device_;
    std::mutex mutex_;
    std::condition_variable work_arrived_;
    std::condition_variable drained_;
    std::array<Command, 2048> ring_{};
    std::size_t enqueued_ = 0;
    std::size_t finished_ = 0;
    bool closing_ = false;
    std::exception_ptr failure_; ///< The worker's, except while the queue is empty.
    std::thread worker_;
};

} // namespace

std::unique_ptr<Buffer> HostDevice::allocate(Index bytes, Index alignment) {
    return std::make_unique<HostBuffer>(bytes, alignment);
}

std::unique_ptr<Stream> HostDevice::make_stream() {
    try {
        return std::make_unique<HostStream>(running_);
    } catch (const std::system_error& error) {
        throw unmet("cannot start a thread: {}", error.what());
    }
}

std::unique_ptr<Kernel> HostDevice::record(std::span<const Task> /*tasks*/, const Requests& /*request_of*/) {
    internal_fault("a plan for a card was bound to another device");
}

KernelChoice HostDevice::exchange_choice() {
    return {.name = "mpi",
            .reason = "on a thread of its own, beside the steps that follow",
            .library_bytes = 20 * mebibyte};
}

std::unique_ptr<Kernel> HostDevice::prepare_exchange(const KernelRequest& request) const {
    std::vector<HostTensor> tensors;
    for (std::size_t i = 0; i < request.outputs.size(); ++i) {
        const TensorType& type = request.types.outputs[i];
        tensors.push_back({bytes_of(request.outputs[i]).first(type.bytes()), type.dtype});
    }
    return make_kernel([group = group_, op = &dynamic_cast<const ops::Collective&>(*request.op), tensors] {
        switch (op->kind) {
        case ops::Collective::Kind::StartSum:
            return group->start_sum(tensors);
        case ops::Collective::Kind::AwaitSums:
            return group->finish_sums();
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
