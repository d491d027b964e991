#include "engine/backends/cuda/driver/stream.h"

#include "engine/backends/gpu/staging.h"
#include "engine/core/error.h"
#include "engine/core/units.h"

#include <algorithm>
#include <array>

namespace vernier::cuda {
namespace {

/// A copy from pageable memory may hold the host up until the stream has caught up, so uploads go through pinned
/// memory.
class PinnedUploads {
public:
    explicit PinnedUploads(cudaStream_t stream) : stream_(stream) {}

    void upload(std::span<const std::byte> from, std::byte* to) {
        staging_.in_pieces(std::ssize(from), [&](Index done, Index start, Index bytes) {
            std::byte* pinned = buffers_.at(staging_.in_use()).memory.get() + start;
            std::ranges::copy(from.subspan(done, bytes), pinned);
            check(cudaMemcpyAsync(to + done, pinned, bytes, cudaMemcpyHostToDevice, stream_), "copy to the GPU");
        });
    }

private:
    static constexpr Index buffer_bytes = mebibyte;

    struct Pinned {
        PinnedMemory memory = allocate_pinned(buffer_bytes);
        Event emptied = make_event();
    };

    /// An event that was never recorded is not waited for.
    void hand_over() {
        check(cudaEventRecord(buffers_.at(staging_.in_use()).emptied.get(), stream_), "copy to the GPU");
        check(cudaEventSynchronize(buffers_.at(1 - staging_.in_use()).emptied.get()), "copy to the GPU");
    }

    cudaStream_t stream_;
    std::array<Pinned, 2> buffers_;
    gpu::Staging staging_{buffer_bytes, [this] { hand_over(); }};
};

/// A kernel's failure shows only at some later call, and that is most often one that waits.
constexpr std::string_view running = "run its kernels";

class GpuStream final : public Stream {
public:
    explicit GpuStream(std::shared_ptr<Watchdog> watchdog) : watchdog_(std::move(watchdog)) {}
    ~GpuStream() override { drain(); }
    GpuStream(const GpuStream&) = delete;
    GpuStream& operator=(const GpuStream&) = delete;

    void launch(const Kernel& kernel) override { dynamic_cast<const GpuKernel&>(kernel).enqueue(stream_.get()); }

    void upload(std::span<const std::byte> from, BufferView to) override {
        ensure(std::ssize(from) == to.bytes, "both ends of a copy have the same size");
        const Watchdog::Wait waiting(*watchdog_);
        uploads_.upload(from, address(to));
    }

    /// The destination is pageable, so this returns only when the copy is done.
    void download(BufferView from, std::span<std::byte> to) override {
        const Watchdog::Wait waiting(*watchdog_);
        transfer(from, to.data(), std::ssize(to), cudaMemcpyDeviceToHost);
    }

    void copy(BufferView from, BufferView to) override {
        transfer(from, address(to), to.bytes, cudaMemcpyDeviceToDevice);
    }

    void fill(BufferView to, std::byte value) override {
        if (to.bytes > 0) {
            check(cudaMemsetAsync(address(to), static_cast<int>(value), to.bytes, stream_.get()), "fill memory");
        }
    }

    void wait() override {
        const Watchdog::Wait waiting(*watchdog_);
        const cudaError_t status = cudaStreamSynchronize(stream_.get());
        watchdog_->check();
        check(status, running);
    }
    /// The failures that this can meet are sticky, so wait() will meet them too.
    void drain() noexcept override {
        const Watchdog::Wait waiting(*watchdog_);
        cudaStreamSynchronize(stream_.get());
    }

private:
    void transfer(BufferView from, std::byte* to, Index bytes, cudaMemcpyKind kind) {
        ensure(from.bytes == bytes, "both ends of a copy have the same size");
        if (bytes > 0) {
            check(cudaMemcpyAsync(to, address(from), bytes, kind, stream_.get()), running);
        }
    }

    std::shared_ptr<Watchdog> watchdog_;
    StreamHandle stream_ = make_stream_handle();
    PinnedUploads uploads_{stream_.get()};
};

} // namespace

std::byte* address(BufferView view) {
    return view.bytes == 0 ? nullptr : dynamic_cast<GpuBuffer&>(*view.buffer).start + view.offset;
}

std::unique_ptr<Stream> make_gpu_stream(std::shared_ptr<Watchdog> watchdog) {
    return std::make_unique<GpuStream>(std::move(watchdog));
}

} // namespace vernier::cuda
