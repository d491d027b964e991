#include "tests/simt/runtime/device.h"

#include <cstdio>
#include <utility>

namespace vernier::simt {
namespace {

/// Never destroyed, since destructors of statics may still call the runtime.
Device*& slot() {
    static auto* inserted = new Device(Card{});
    return inserted;
}

void print(const std::string& message) {
    std::fprintf(stderr, "SIMT: %s\n", message.c_str());
}

void fail_as_planned(Device& card) {
    if (card.counts.kernels == card.failing_kernel) {
        card.fail({card.planned_error, text("failing as planned, with ", cudaGetErrorName(card.planned_error))});
    }
}

/// Runs a part of the running work. False if the card has a fault afterwards.
template <class Part>
bool attempt(Device& card, const Part& part) {
    try {
        part();
    } catch (const Fault& fault) {
        card.fail({fault.error, text(card.running->name, ": ", fault.what)});
    }
    return card.fault.error == cudaSuccess;
}

void run(Device& card, const Job& job) {
    card.footprints.begin(job, card.queues.heads());
    card.running = job.work.get();
    attempt(card, job.work->run);
    card.running = nullptr;
    if (job.work->is_kernel) {
        ++card.counts.kernels;
        fail_as_planned(card);
    }
}

std::string describe_stray(const Device& card, const void* address, std::size_t bytes, Access access) {
    const std::string what = text(name_of(access), " of ", bytes, " bytes at ");
    if (const Mapping* missed = card.memory.near(address)) {
        return text("out-of-bounds ", what, "offset ", missed->offset_of(address), " of an allocation of ",
                    missed->size());
    }
    return text(what, address, ", which is ",
                card.pinned.near(address) != nullptr ? "pinned host memory" : "host memory, or was freed");
}

bool declare(const void* address, std::size_t bytes, Access access) {
    Device& card = device();
    if (card.running == nullptr) {
        card.fail({cudaErrorIllegalAddress, "device memory is touched outside of any stream's work"});
        return false;
    }
    return bytes == 0 || attempt(card, [&] { card.touch(address, bytes, access); });
}

} // namespace

Device::Device(const Card& inserted) : spec(inserted), random(inserted.seed) {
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
    Device& card = device();
    try {
        if (card.fault.error == cudaSuccess) {
            body(card);
        }
    } catch (const Refusal& refusal) {
        if (!refusal.why.empty()) {
            print(text(cudaGetErrorName(refusal.error), ": ", refusal.why));
        }
        return card.last_errors[std::this_thread::get_id()] = refusal.error;
    }
    return card.fault.error;
}

void insert(const Card& card) {
    delete std::exchange(slot(), new Device(card));
}

const Card& card() {
    return device().spec;
}

std::string fault() {
    return device().fault.what;
}

void fail_after(std::int64_t kernels, cudaError_t error) {
    Device& card = device();
    card.failing_kernel = card.counts.kernels + kernels;
    card.planned_error = error;
    fail_as_planned(card);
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
