#include "tests/simt/runtime/device.h"

#include <cstdio>
#include <utility>

namespace vernier::simt {
namespace {

/// Never destroyed, since destructors of statics may still call the runtime.
Device*& slot() {
    static auto* inserted = new Device(Gpu{});
    return inserted;
}

void print(const std::string& message) {
    std::fprintf(stderr, "SIMT: %s\n", message.c_str());
}

void fail_as_planned(Device& gpu) {
    if (gpu.counts.kernels == gpu.failing_kernel) {
        gpu.fail({gpu.planned_error, text("failing as planned, with ", cudaGetErrorName(gpu.planned_error))});
    }
}

/// Runs a part of the running work. False if the GPU has a fault afterwards.
template <class Part>
bool attempt(Device& gpu, const Part& part) {
    try {
        part();
    } catch (const Fault& fault) {
        gpu.fail({fault.error, text(gpu.running->name, ": ", fault.what)});
    }
    return gpu.fault.error == cudaSuccess;
}

void run(Device& gpu, const Job& job) {
    gpu.footprints.begin(job, gpu.queues.heads());
    gpu.running = job.work.get();
    attempt(gpu, job.work->run);
    gpu.running = nullptr;
    if (job.work->is_kernel) {
        ++gpu.counts.kernels;
        fail_as_planned(gpu);
    }
}

std::string describe_stray(const Device& gpu, const void* address, std::size_t bytes, Access access) {
    const std::string what = text(name_of(access), " of ", bytes, " bytes at ");
    if (const Mapping* missed = gpu.memory.near(address)) {
        return text("out-of-bounds ", what, "offset ", missed->offset_of(address), " of an allocation of ",
                    missed->size());
    }
    return text(what, address, ", which is ",
                gpu.pinned.near(address) != nullptr ? "pinned host memory" : "host memory, or was freed");
}

bool declare(const void* address, std::size_t bytes, Access access) {
    Device& gpu = device();
    if (gpu.running == nullptr) {
        gpu.fail({cudaErrorIllegalAddress, "device memory is touched outside of any stream's work"});
        return false;
    }
    return bytes == 0 || attempt(gpu, [&] { gpu.touch(address, bytes, access); });
}

} // namespace

Device::Device(const Gpu& inserted) : spec(inserted), random(inserted.seed) {
    streams.objects[nullptr].queues = {queues.open()};
}

void Device::run_until(const Clock& goal) {
    while (fault.error == cudaSuccess) {
        const std::optional<Job> job = queues.take(goal, random);
        if (!job) {
            return;
        }
        run(*this, *job);
    }
}

void Device::touch(const void* address, std::size_t bytes, Access access) {
    if (!memory.holds(address, bytes)) {
        throw Fault{cudaErrorIllegalAddress, describe_stray(*this, address, bytes, access)};
    }
    footprints.touch(address, bytes, access);
}

void Device::fail(const Fault& cause) {
    if (fault.error == cudaSuccess) {
        fault = cause;
        print(fault.what);
    }
}

std::size_t Device::shared_bytes_limit() const {
    const std::size_t kibibytes = spec.capability == 80 ? 163 : spec.capability == 90 ? 227 : 99;
    return kibibytes << 10;
}

Device& device() {
    return *slot();
}

cudaError_t call(const std::function<void(Device&)>& body) {
    Device& gpu = device();
    try {
        if (gpu.fault.error == cudaSuccess) {
            body(gpu);
        }
    } catch (const Refusal& refusal) {
        if (!refusal.why.empty()) {
            print(text(cudaGetErrorName(refusal.error), ": ", refusal.why));
        }
        return gpu.last_errors[std::this_thread::get_id()] = refusal.error;
    }
    return gpu.fault.error;
}

void insert(const Gpu& gpu) {
    delete std::exchange(slot(), new Device(gpu));
}

const Gpu& gpu() {
    return device().spec;
}

std::string fault() {
    return device().fault.what;
}

void fail_after(std::int64_t kernels, cudaError_t error) {
    Device& gpu = device();
    gpu.failing_kernel = gpu.counts.kernels + kernels;
    gpu.planned_error = error;
    fail_as_planned(gpu);
}

const Counts& counts() {
    return device().counts;
}

cudaError_t enqueue(cudaStream_t stream, std::string name, std::function<void()> work) {
    return call([&](Device&) { submit(stream_of(stream), {std::move(name), std::move(work), true}); });
}

bool reads(const void* address, std::size_t bytes) {
    return declare(address, bytes, Access::Read);
}

bool writes(void* address, std::size_t bytes) {
    return declare(address, bytes, Access::Write);
}

} // namespace vernier::simt
