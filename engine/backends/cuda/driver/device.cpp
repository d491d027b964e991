#include "engine/backends/cuda/driver.h"
#include "engine/backends/cuda/driver/blas.h"
#include "engine/backends/cuda/driver/graph.h"
#include "engine/backends/cuda/driver/nccl.h"
#include "engine/backends/gpu/microbenchmarks.h"
#include "engine/core/error.h"
#include "kernels/cuda/enqueue.h"

#include <algorithm>
#include <set>

namespace vernier::cuda {
namespace {

/// A program, with what it needs to run.
struct ProgramKernel final : GpuKernel {
    struct Step {
        gpu::Launch launch;
        Blas::Algorithm* algorithm; ///< For a product that cuBLASLt runs.
    };

    std::string action; ///< For the message of a failure.
    Blas* blas = nullptr;
    std::vector<Step> steps;
    std::vector<std::unique_ptr<Buffer>> tables;

    void enqueue(cudaStream_t stream) const override {
        for (const auto& [launch, algorithm] : steps) {
            if (algorithm != nullptr) {
                blas->enqueue(*algorithm, std::get<gpu::Gemm>(launch), stream);
            } else {
                cudaGetLastError(); // cuBLASLt may leave one there that it has dealt with.
                std::visit([&](const auto& arguments) { kernels::cuda::enqueue(arguments, stream); }, launch);
                check(cudaGetLastError(), action);
            }
        }
    }
};

class SizedKernel final : public GpuKernel {
public:
    using Sizes = gpu::ByCounts<std::unique_ptr<GpuKernel>>;

    /// Each size holds a little of the GPU's memory. Freeing that waits for the work that still reads it.
    SizedKernel(std::span<const KernelRequest> requests, Sizes::Make make) : sizes_(requests, 64, std::move(make)) {}

    void enqueue(cudaStream_t stream) const override { sizes_.now()->enqueue(stream); }

private:
    Sizes sizes_;
};

class GpuDevice final : public Device {
public:
    explicit GpuDevice(GpuTarget target) : target_(std::move(target)) {}

    [[nodiscard]] const Target& target() const override { return target_; }
    [[nodiscard]] std::unique_ptr<Stream> make_stream() override { return make_gpu_stream(watchdog_); }

    [[nodiscard]] std::unique_ptr<Buffer> allocate(Index bytes, Index alignment) override {
        constexpr Index given_alignment = 256;
        auto buffer = std::make_unique<GpuBuffer>();
        if (bytes > 0) {
            buffer->memory = allocate_on_gpu(checked_sum(bytes, std::max<Index>(alignment - given_alignment, 0)));
            std::byte* start = buffer->memory.get();
            buffer->start = start + (-reinterpret_cast<std::uintptr_t>(start) & (alignment - 1));
            setup_->fill({buffer.get(), 0, bytes}, std::byte{0});
            setup_->wait();
        }
        return buffer;
    }

    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        return std::make_unique<SizedKernel>(std::span(&request, 1),
                                             [=, this] { return prepare_together({&request, 1}); });
    }

    [[nodiscard]] std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) override {
        std::vector<KernelRequest> requests = gpu::requests_of(tasks, request_of);
        // NCCL needs the ranks to launch graphs that they have captured together, so one that exchanges has one size.
        if (std::ranges::any_of(requests,
                                [](const KernelRequest& each) { return each.exchanges && each.op->is_collective(); })) {
            std::ranges::for_each(requests, [](KernelRequest& each) { each.counts = nullptr; });
        }
        return std::make_unique<SizedKernel>(requests, [=, this] { return capture_all(tasks, requests); });
    }

    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        const auto written = gpu::benchmark_launch(request, address(request.memory), target_.machine().gpu);
        if (!written) {
            return {};
        }
        auto kernel = std::make_unique<ProgramKernel>();
        kernel->action = "launch a calibration kernel";
        kernel->steps.push_back({written->launch, nullptr});
        return {std::move(kernel), written->peak_flops};
    }

    void join(Communicator& group) override {
        if (group.ranks() > 1) {
            nccl_.emplace(group, *watchdog_).warm_up(*this, *setup_);
        }
    }

    [[nodiscard]] Index last_cache_bytes() const override {
        int bytes = 0;
        check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0), "describe the GPU");
        return bytes;
    }

    [[nodiscard]] std::vector<std::string> warnings() const override {
        if (unoffered_.empty()) {
            return {};
        }
        return {fmt::format("cuBLASLt offers no algorithm for {} of the sizes of product, such as {}; they run on the "
                            "GPU in Vernier's plain kernel, which uses no tensor cores",
                            unoffered_.size(), *unoffered_.begin())};
    }

private:
    std::unique_ptr<GpuKernel> capture_all(std::span<const Task> tasks, std::span<const KernelRequest> requests) {
        std::vector<std::unique_ptr<GpuKernel>> kernels;
        for (const Task& task : tasks) {
            kernels.push_back(prepare_together(requests.first(task.steps.size())));
            requests = requests.subspan(task.steps.size());
        }
        return capture(tasks, std::move(kernels));
    }

    std::unique_ptr<GpuKernel> prepare_together(std::span<const KernelRequest> requests) {
        if (const KernelRequest& first = requests.front(); first.op->is_collective()) {
            return nccl_ && first.exchanges ? nccl_->prepare(first) : std::make_unique<ProgramKernel>();
        }
        auto kernel = std::make_unique<ProgramKernel>();
        kernel->action = fmt::format("launch {}", requests.front().choice.name);
        kernel->blas = &blas_;
        const auto upload = [&](std::span<const std::byte> table) {
            const Index bytes = std::ssize(table);
            const BufferView view{kernel->tables.emplace_back(allocate(bytes, gpu::operand_alignment)).get(), 0, bytes};
            setup_->upload(table, view);
            return address(view);
        };
        Machine machine = target_.machine().with(requests.front().choice.settings); // A tuned node is alone.
        machine.offers = [&](const gpu::Gemm& gemm) { return blas_.find(gemm, machine.algorithm()) != nullptr; };
        for (const gpu::Launch& launch : gpu::Program(machine, upload).launches_of(requests, address)) {
            kernel->steps.push_back({launch, algorithm_for(launch, machine)});
        }
        setup_->wait();
        return kernel;
    }

    Blas::Algorithm* algorithm_for(const gpu::Launch& launch, const Machine& machine) {
        const auto* gemm = std::get_if<gpu::Gemm>(&launch);
        if (gemm == nullptr || !machine.cublaslt) {
            return nullptr;
        }
        Blas::Algorithm* algorithm = blas_.find(*gemm, machine.algorithm());
        if (algorithm == nullptr) {
            unoffered_.insert(fmt::format("{} x {} x {}", gemm->a.rows(), gemm->b.columns(), gemm->a.columns()));
        }
        return algorithm;
    }

    GpuTarget target_;
    std::shared_ptr<Watchdog> watchdog_ = std::make_shared<Watchdog>();
    std::unique_ptr<Stream> setup_ = make_gpu_stream(watchdog_);
    Blas blas_;
    std::optional<Nccl> nccl_;
    std::set<std::string> unoffered_;
};

} // namespace

std::unique_ptr<Device> open_gpu(GpuTarget target) {
    return std::make_unique<GpuDevice>(std::move(target));
}

} // namespace vernier::cuda
