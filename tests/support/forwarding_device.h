#pragma once

#include "engine/backends/registry.h"
#include "engine/runtime/microbenchmark.h"

namespace vernier::testing {

/// A backend's device, for a test to change one thing of.
class ForwardingDevice : public Device {
public:
    ForwardingDevice(std::string_view backend, const DeviceOptions& options)
        : real_(find_backend(backend).open(options)) {}

    [[nodiscard]] const Target& target() const override { return real_->target(); }
    [[nodiscard]] std::unique_ptr<Buffer> allocate(Index bytes, Index alignment) override {
        return real_->allocate(bytes, alignment);
    }
    [[nodiscard]] std::unique_ptr<Stream> make_stream() override { return real_->make_stream(); }
    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        return real_->prepare(request);
    }
    [[nodiscard]] std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) override {
        return real_->record(tasks, request_of);
    }
    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        return real_->prepare_benchmark(request);
    }
    [[nodiscard]] Index last_cache_bytes() const override { return real_->last_cache_bytes(); }

private:
    std::unique_ptr<Device> real_;
};

} // namespace vernier::testing
