// The runtime's stream capture and graphs.

#include "tests/simt/runtime/device.h"

#include <set>

namespace vernier::simt {
namespace {

/// Opens a branch with an empty job, so that it must be joined even if it gets no work.
void fork(Stream& stream, const Event& event) {
    stream.capture = event.capture;
    stream.branch = stream.capture->graph.branches++;
    stream.captured_clock = event.clock;
    submit(stream, {"", [] {}});
}

void end(const std::shared_ptr<Capture>& capture) {
    capture->ended = true;
    for (auto& [handle, stream] : device().streams.objects) {
        if (stream.capture == capture) {
            stream.capture = nullptr;
        }
    }
}

bool is_joined(const Graph& graph, const Clock& origin) {
    return std::ranges::all_of(graph.jobs, [&](const Job& job) { return origin[job.queue] >= job.clock[job.queue]; });
}

std::int64_t working_branches(const Graph& graph) {
    std::set<std::size_t> branches;
    for (const Job& job : graph.jobs) {
        if (!job.work->name.empty()) {
            branches.insert(job.queue);
        }
    }
    return std::ssize(branches);
}

/// Each branch gets a queue, so the jobs are ordered by what was captured and by nothing else.
void replay(const Graph& graph, Stream& stream, Queues& queues) {
    while (stream.queues.size() < graph.branches) {
        stream.queues.push_back(queues.open());
    }
    const Clock start = stream.clock;
    const Clock pushed_before = queues.pushed();
    for (const Job& job : graph.jobs) {
        Clock clock = start;
        for (std::size_t branch = 0; branch < job.clock.size(); ++branch) {
            const std::size_t queue = stream.queues[branch];
            clock.raise(queue, pushed_before[queue] + job.clock[branch]);
        }
        queues.push(stream.queues[job.queue], job.work, clock);
        stream.clock.join(clock);
    }
}

} // namespace

void wait_in_capture(Stream& stream, const Event& event) {
    if (!event.recorded) {
        return;
    }
    if (!event.capture) {
        invalidate(*stream.capture, cudaErrorStreamCaptureIsolation, "a capture waits for an event from outside it");
    }
    require(!event.capture->ended, cudaErrorCapturedEvent, "a stream waits for an event of a capture that has ended");
    if (!stream.capture) {
        fork(stream, event);
    } else if (stream.capture == event.capture) {
        stream.captured_clock.join(event.clock);
    } else {
        invalidate(*stream.capture, cudaErrorStreamCaptureMerge, "a capture waits for an event of another");
    }
}

void invalidate(Capture& capture, cudaError_t error, const char* why) {
    capture.invalidated = true;
    throw Refusal{error, why};
}

void require_relaxed_captures() {
    for (const auto& [handle, stream] : device().streams.objects) {
        if (stream.capture && stream.capture->mode != cudaStreamCaptureModeRelaxed) {
            invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported, "only a relaxed capture allows this call");
        }
    }
}

} // namespace vernier::simt

using namespace vernier::simt;

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
    return call([&](Device&) {
        require(handle != nullptr, cudaErrorStreamCaptureUnsupported, "the default stream cannot be captured");
        Stream& stream = stream_of(handle);
        require(!stream.capture, cudaErrorIllegalState, "the stream is capturing already");
        stream.capture = std::make_shared<Capture>(Capture{.mode = mode, .thread = std::this_thread::get_id()});
        stream.branch = 0;
        stream.captured_clock = {};
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
    *graph = nullptr;
    return call([&](Device& gpu) {
        const Stream& stream = gpu.streams[handle];
        const std::shared_ptr<Capture> capture = stream.capture;
        require(capture != nullptr, cudaErrorIllegalState, "the stream is not capturing");
        require(stream.branch == 0, cudaErrorStreamCaptureUnmatched, "the capture began in another stream");
        require(capture->mode == cudaStreamCaptureModeRelaxed || capture->thread == std::this_thread::get_id(),
                cudaErrorStreamCaptureWrongThread, "the capture began in another thread");
        end(capture);
        require(!capture->invalidated, cudaErrorStreamCaptureInvalidated);
        require(is_joined(capture->graph, stream.captured_clock), cudaErrorStreamCaptureUnjoined,
                "a stream that forked from the capture was not joined");
        gpu.counts.widest_graph = std::max(gpu.counts.widest_graph, working_branches(capture->graph));
        *graph = gpu.graphs.add(std::move(capture->graph));
    });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
    return call([&](Device& gpu) {
        require(flags == 0, cudaErrorNotSupported, "the flags of an executable graph have no model");
        *executable = gpu.executables.add({gpu.graphs[graph], {}});
    });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
    return call([&](Device& gpu) {
        Stream& stream = stream_of(handle);
        if (stream.capture) {
            invalidate(*stream.capture, cudaErrorStreamCaptureUnsupported, "a graph is launched into a capture");
        }
        // Launches of one executable are ordered, even on different streams.
        Executable& launched = gpu.executables[executable];
        stream.clock.join(launched.last_launch);
        replay(launched.graph, stream, gpu.queues);
        launched.last_launch = stream.clock;
        ++gpu.counts.graph_launches;
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    return call([&](Device& gpu) { gpu.graphs.remove(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return call([&](Device& gpu) { gpu.executables.remove(executable); });
}
