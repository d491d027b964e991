#include "engine/tools/tuning/lone_kernel.h"

#include "engine/core/platform.h"
#include "engine/core/units.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// As much as any backend can make use of.
constexpr Index alignment = 256;

/// The host's memory is only promised when it is allocated, so a lack of it would end the process.
std::unique_ptr<Buffer> allocate(Device& device, Index bytes) {
    if (!device.target().spec().card && bytes > mebibyte && bytes > available_memory() / 4) {
        throw unmet("it needs a buffer of {}, which is over a quarter of the available memory", format_bytes(bytes));
    }
    return device.allocate(bytes, alignment);
}

} // namespace

Buffers::Buffers(Device& device, const Types& types) {
    for (const TensorType& type : types) {
        buffers_.push_back(allocate(device, type.bytes()));
        views_.push_back({buffers_.back().get(), 0, type.bytes()});
    }
}

LoneKernel::LoneKernel(Device& device, KernelRequest request)
    : choice_(request.choice), workspace_(allocate(device, choice_.workspace_bytes)) {
    request.workspace = {workspace_.get(), 0, choice_.workspace_bytes};
    kernel_ = device.prepare(request);
    stream_ = device.make_stream();
}

double LoneKernel::run(Index launches) {
    const Stopwatch stopwatch;
    for (Index launch = 0; launch < launches; ++launch) {
        stream_->launch(*kernel_);
    }
    stream_->wait();
    return stopwatch.seconds() / static_cast<double>(launches);
}

Timing Timing::of(std::vector<double> seconds) {
    std::ranges::sort(seconds);
    const std::size_t count = seconds.size();
    return {seconds.front(), (seconds[(count - 1) / 2] + seconds[count / 2]) / 2, std::ssize(seconds)};
}

std::vector<Timing> time_in_turns(const std::vector<LoneKernel*>& kernels, double seconds, Index least_rounds,
                                  const Monitor& monitor) {
    constexpr double turn_seconds = 0.004; // Long beside waking a stream, and waiting for it.
    constexpr Index most_launches = 1000;
    std::vector<std::vector<double>> timings(kernels.size());
    std::vector<Index> launches(kernels.size(), 1);
    const Stopwatch stopwatch;
    while (std::ssize(timings.front()) < least_rounds ||
           stopwatch.seconds() < seconds * static_cast<double>(kernels.size())) {
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            monitor.throw_if_stopped();
            double each = kernels[i]->run(launches[i]);
            while (each * static_cast<double>(launches[i]) < turn_seconds / 2 && launches[i] < most_launches) {
                launches[i] = std::llround(std::min<double>(turn_seconds / each, most_launches));
                each = kernels[i]->run(launches[i]);
            }
            timings[i].push_back(each);
        }
    }
    std::vector<Timing> result(kernels.size());
    std::ranges::transform(timings, result.begin(), Timing::of);
    return result;
}

} // namespace vernier
