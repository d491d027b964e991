#include "engine/backends/timed_device.h"

#include "engine/backends/host.h"
#include "engine/core/monitor.h"
#include "engine/runtime/microbenchmark.h"

namespace vernier {
namespace {

/// A GPU's tasks as one kernel, and their steps one by one for when they are timed.
struct Recording final : Kernel {
    std::unique_ptr<Kernel> whole;
    std::vector<std::unique_ptr<Kernel>> steps;
};

} // namespace

class TimedDevice::TimedStream final : public Stream {
public:
    explicit TimedStream(Device& device) : stream_(device.make_stream()) {
        if (dynamic_cast<HostDevice*>(&device) != nullptr) {
            clock_reader_ = HostDevice::make_kernel([this] { readings_.push_back(clock_.seconds()); });
        }
    }

    void launch(const Kernel& kernel) override {
        const auto* recording = dynamic_cast<const Recording*>(&kernel);
        if (!is_timing_) {
            stream_->launch(recording != nullptr ? *recording->whole : kernel);
        } else if (recording == nullptr) {
            launch_timed(kernel);
        } else {
            for (const std::unique_ptr<Kernel>& step : recording->steps) {
                launch_timed(*step);
            }
        }
    }

    void upload(std::span<const std::byte> from, BufferView to) override { between_kernels().upload(from, to); }
    void download(BufferView from, std::span<std::byte> to) override { between_kernels().download(from, to); }
    void copy(BufferView from, BufferView to) override { between_kernels().copy(from, to); }
    void fill(BufferView to, std::byte value) override { between_kernels().fill(to, value); }
    void wait() override { between_kernels().wait(); }
    void drain() noexcept override { between_kernels().drain(); }

    Timeline time(const std::function<void()>& work) {
        readings_.clear();
        starts_.clear();
        readings_asked_ = 0;
        is_timing_ = true;
        clock_ = {};
        work();
        wait();
        is_timing_ = false;
        Timeline timeline{.seconds = clock_.seconds()};
        for (const Index start : starts_) {
            timeline.kernels.push_back({readings_[start], readings_[start + 1]});
        }
        return timeline;
    }

private:
    /// The reading that ends one kernel starts the next, unless something else came between them.
    void launch_timed(const Kernel& kernel) {
        if (!follows_kernel_) {
            read_clock();
        }
        starts_.push_back(readings_asked_ - 1);
        stream_->launch(kernel);
        read_clock();
        follows_kernel_ = true;
    }

    void read_clock() {
        ++readings_asked_;
        if (clock_reader_) {
            stream_->launch(*clock_reader_);
        } else {
            stream_->wait();
            readings_.push_back(clock_.seconds());
        }
    }

    Stream& between_kernels() {
        follows_kernel_ = false;
        return *stream_;
    }

    bool is_timing_ = false;
    bool follows_kernel_ = false;
    Index readings_asked_ = 0;
    std::vector<Index> starts_; ///< Each kernel's first reading.
    Stopwatch clock_;
    std::vector<double> readings_;         ///< The stream's own, until it has been waited for.
    std::unique_ptr<Kernel> clock_reader_; ///< Null for a GPU.
    std::unique_ptr<Stream> stream_;       // Declared last, so that it drains before the rest goes.
};

std::unique_ptr<Buffer> TimedDevice::allocate(Index bytes, Index alignment) {
    return device_->allocate(bytes, alignment);
}

std::unique_ptr<Stream> TimedDevice::make_stream() {
    if (first_stream_ != nullptr) {
        return device_->make_stream();
    }
    auto stream = std::make_unique<TimedStream>(*device_);
    first_stream_ = stream.get();
    return stream;
}

std::unique_ptr<Kernel> TimedDevice::prepare(const KernelRequest& request) {
    return device_->prepare(request);
}

std::unique_ptr<Kernel> TimedDevice::record(std::span<const Task> tasks, const Requests& request_of) {
    auto recording = std::make_unique<Recording>();
    recording->whole = device_->record(tasks, request_of);
    for (const Task& task : tasks) {
        for (const Index step : task.steps) {
            recording->steps.push_back(prepare(request_of(step)));
        }
    }
    return recording;
}

PreparedBenchmark TimedDevice::prepare_benchmark(const Microbenchmark& request) {
    return device_->prepare_benchmark(request);
}

Timeline TimedDevice::time(const std::function<void()>& work) {
    ensure(first_stream_ != nullptr, "there is a stream to time");
    return first_stream_->time(work);
}

} // namespace vernier
