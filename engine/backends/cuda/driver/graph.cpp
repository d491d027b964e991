#include "engine/backends/cuda/driver/graph.h"

#include <map>

namespace vernier::cuda {
namespace {

constexpr std::string_view capturing = "capture the step as a graph";

using GraphHandle = Owner<cudaGraph_t, cudaGraphDestroy>;

/// Streams whose work is recorded, and not run. They all fork from one, and join it at the end.
class Capture {
public:
    Capture() {
        // Relaxed, because cuBLASLt may load a kernel, and so allocate, on its first use.
        check(cudaStreamBeginCapture(origin_.get(), cudaStreamCaptureModeRelaxed), capturing);
        check(cudaEventRecord(fork_.get(), origin_.get()), capturing);
    }

    /// After a failure, it leaves no stream capturing.
    ~Capture() {
        if (cudaGraph_t graph = nullptr; !ended_ && cudaStreamEndCapture(origin_.get(), &graph) == cudaSuccess) {
            cudaGraphDestroy(graph);
        }
        cudaGetLastError();
    }

    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;

    void add(const Task& task, const GpuKernel& kernel) {
        cudaStream_t stream = stream_of(task);
        for (const Index earlier : task.waits) {
            wait(stream, done_[earlier]);
        }
        kernel.enqueue(stream);
        mark(stream);
    }

    GraphHandle end() {
        for (const auto& [index, stream] : streams_) {
            wait(origin_.get(), mark(stream.get()));
        }
        ended_ = true;
        cudaGraph_t graph = nullptr;
        check(cudaStreamEndCapture(origin_.get(), &graph), capturing);
        return GraphHandle(graph);
    }

private:
    static void wait(cudaStream_t stream, const Event& event) {
        check(cudaStreamWaitEvent(stream, event.get(), cudaEventWaitDefault), capturing);
    }

    const Event& mark(cudaStream_t stream) {
        check(cudaEventRecord(done_.emplace_back(make_event()).get(), stream), capturing);
        return done_.back();
    }

    cudaStream_t stream_of(const Task& task) {
        StreamHandle& stream = streams_[task.stream];
        if (!stream) {
            stream = make_stream_handle();
            wait(stream.get(), fork_);
        }
        return stream.get();
    }

    StreamHandle origin_ = make_stream_handle();
    Event fork_ = make_event();
    std::map<Index, StreamHandle> streams_;
    std::vector<Event> done_; ///< One for each task.
    bool ended_ = false;
};

class GraphKernel final : public GpuKernel {
public:
    GraphKernel(const GraphHandle& graph, std::vector<std::unique_ptr<GpuKernel>> kernels)
        : kernels_(std::move(kernels)) {
        cudaGraphExec_t executable = nullptr;
        check(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "prepare the step's graph");
        executable_.reset(executable);
    }

    void enqueue(cudaStream_t stream) const override {
        check(cudaGraphLaunch(executable_.get(), stream), "launch the step's graph");
    }

private:
    std::vector<std::unique_ptr<GpuKernel>> kernels_; ///< They own the tables that the graph reads.
    Owner<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

} // namespace

std::unique_ptr<GpuKernel> capture(std::span<const Task> tasks, std::vector<std::unique_ptr<GpuKernel>> kernels) {
    Capture recording;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        recording.add(tasks[i], *kernels[i]);
    }
    return std::make_unique<GraphKernel>(recording.end(), std::move(kernels));
}

} // namespace vernier::cuda
