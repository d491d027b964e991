// The runtime's streams and events.

#include "tests/simt/runtime/device.h"

namespace vernier::simt {
namespace {

void wait_for_blocking_streams(Stream& default_stream) {
    for (auto& [handle, stream] : device().streams.objects) {
        if (!stream.blocking) {
            continue;
        }
        if (stream.capture) {
            invalidate(*stream.capture, cudaErrorStreamCaptureImplicit, "the default stream is used during a capture");
        }
        default_stream.clock.join(stream.clock);
    }
}

} // namespace

Stream& stream_of(cudaStream_t handle) {
    Stream& stream = device().streams[handle];
    if (handle == nullptr) {
        wait_for_blocking_streams(stream);
    } else if (stream.blocking) {
        stream.clock.join(device().streams[nullptr].clock);
    }
    require(!stream.capture || !stream.capture->invalidated, cudaErrorStreamCaptureInvalidated);
    return stream;
}

void submit(Stream& stream, Work work) {
    auto shared = std::make_shared<const Work>(std::move(work));
    if (stream.capture) {
        stream.captured_clock.raise(stream.branch, stream.captured_clock[stream.branch] + 1);
        stream.capture->graph.jobs.push_back({std::move(shared), stream.branch, stream.captured_clock});
    } else {
        device().queues.push(stream.queues.front(), std::move(shared), stream.clock);
    }
}

} // namespace vernier::simt

using namespace vernier::simt;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* handle, unsigned flags) {
    return call([&](Device& gpu) {
        require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking);
        *handle = gpu.streams.add({.queues = {gpu.queues.open()}, .blocking = flags == cudaStreamDefault});
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    return call([&](Device& gpu) {
        require(handle != nullptr, cudaErrorInvalidResourceHandle, "the default stream cannot be destroyed");
        const Stream& stream = gpu.streams[handle];
        if (stream.capture) {
            stream.capture->invalidated = true;
        }
        for (const std::size_t queue : stream.queues) {
            gpu.queues.close(queue);
        }
        gpu.streams.remove(handle);
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    return call([&](Device& gpu) {
        const Stream& stream = stream_of(handle);
        if (stream.capture) {
            invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported, "the host waits for a capturing stream");
        }
        gpu.run_until(stream.clock);
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event_handle, unsigned flags) {
    return call([&](Device& gpu) {
        require(flags == cudaEventWaitDefault, cudaErrorNotSupported, "external events have no model");
        Stream& stream = stream_of(handle);
        const Event& event = gpu.events[event_handle];
        if (stream.capture || event.capture) {
            wait_in_capture(stream, event);
        } else {
            stream.clock.join(event.clock);
        }
    });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* handle, unsigned flags) {
    return call([&](Device& gpu) {
        require((flags & ~unsigned{cudaEventBlockingSync | cudaEventDisableTiming}) == 0);
        *handle = gpu.events.add({});
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t handle) {
    return call([&](Device& gpu) { gpu.events.remove(handle); });
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle) {
    return call([&](Device& gpu) {
        const Stream& stream = stream_of(stream_handle);
        gpu.events[handle] = {true, stream.capture ? stream.captured_clock : stream.clock, stream.capture};
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle) {
    return call([&](Device& gpu) {
        const Event& event = gpu.events[handle];
        if (event.capture) {
            invalidate(*event.capture, cudaErrorCapturedEvent, "the host waits for a captured event");
        }
        gpu.run_until(event.clock);
    });
}
