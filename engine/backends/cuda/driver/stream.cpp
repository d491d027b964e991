#include "engine/backends/cuda/driver/stream.h"

#include "engine/core/error.h"
#include "engine/core/units.h"

#include <algorithm>
#include <array>

namespace vernier::cuda {
namespace {

/// A copy from pageable memory may hold the host up until the stream has caught up, so uploads go through pinned
/// memory. The host fills one buffer while the GPU reads the other.
class PinnedUploads {
public:
    void upload(std::span<const std::byte> from, std::byte* to, cudaStream_t stream) {
        while (!from.empty()) {
            if (filled_ == buffer_bytes) {
                swap_buffers(stream);
            }
            const Index bytes = std::min(std::ssize(from), buffer_bytes - filled_);
            std::byte* pinned = buffers_[0].memory.get() + filled_;
            std::ranges::copy(from.first(bytes), pinned);
            check(cudaMemcpyAsync(to, pinned, bytes, cudaMemcpyHostToDevice, stream), "copy to the GPU");
            filled_ += round_up(bytes, 16);
            from = from.subspan(bytes);
            to += bytes;
        }
    }

private:
    static constexpr Index buffer_bytes = mebibyte;

    struct Pinned {
        PinnedMemory memory = allocate_pinned(buffer_bytes);
        Event emptied = make_event();
    };

    void swap_buffers(cudaStream_t stream) {
        check(cudaEventRecord(buffers_[0].emptied.get(), stream), "copy to the GPU");
        std::swap(buffers_[0], buffers_[1]);
        check(cudaEventSynchronize(buffers_[0].emptied.get()), "copy to the GPU"); // At once, if it was never used.
        filled_ = 0;
    }

    std::array<Pinned, 2> buffers_; ///< The first is being filled.
    Index filled_ = 0;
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
        uploads_.upload(from, address(to), stream_.get());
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
    PinnedUploads uploads_;
};

} // namespace

std::byte* address(BufferView view) {
    return view.bytes == 0 ? nullptr : dynamic_cast<GpuBuffer&>(*view.buffer).start + view.offset;
}

std::unique_ptr<Stream> make_gpu_stream(std::shared_ptr<Watchdog> watchdog) {
    return std::make_unique<GpuStream>(std::move(watchdog));
}

} // namespace vernier::cuda
