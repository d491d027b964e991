#pragma once

#include "engine/runtime/device.h"

namespace vernier {

/// When each kernel ran, in the order of their launches. Measured, in seconds from the start.
struct Timeline {
    struct Lap {
        double start = 0;
        double end = 0;
    };

    std::vector<Lap> kernels;
    double seconds = 0; ///< Of the whole, with what lies between the kernels.
};

/// Stands in for a device, and on request times the kernels on the first stream that it makes. So what is timed is the
/// very code that otherwise runs, with no knowledge of being timed.
///
/// On the host the stream itself reads the clock between kernels, and never pauses. A GPU is waited for after each
/// step, so its steps neither overlap nor share a launch while they are timed.
class TimedDevice final : public Device {
public:
    explicit TimedDevice(std::unique_ptr<Device> device) : device_(std::move(device)) {}

    [[nodiscard]] const Target& target() const override { return device_->target(); }
    [[nodiscard]] std::unique_ptr<Buffer> allocate(Index bytes, Index alignment) override;
    [[nodiscard]] std::unique_ptr<Stream> make_stream() override;
    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override;
    [[nodiscard]] std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) override;
    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override;
    [[nodiscard]] Index last_cache_bytes() const override { return device_->last_cache_bytes(); }
    [[nodiscard]] std::vector<std::string> warnings() const override { return device_->warnings(); }

    /// Times what `work` launches. The first stream must still exist, and be idle.
    [[nodiscard]] Timeline time(const std::function<void()>& work);

private:
    class TimedStream;

    std::unique_ptr<Device> device_;
    TimedStream* first_stream_ = nullptr;
};

} // namespace vernier
