#include "engine/backends/gpu/microbenchmarks.h"
#include "engine/backends/vulkan/barriers.h"
#include "engine/backends/vulkan/driver/stream.h"
#include "engine/core/units.h"
#include "engine/ops/collective.h"
#include "engine/runtime/communicator.h"

#include <deque>

namespace vernier::vulkan {
namespace {

/// A dispatch, or else an exchange with the other ranks.
struct Command {
    Dispatch dispatch;
    vk::Pipeline pipeline;
    std::function<void(Stream&)> exchange;
};

using Commands = std::vector<Command>;

class CommandKernel final : public GpuKernel {
public:
    /// The GPU starts on a whole step at once. A lone node's dispatches wait for others to share a submission with.
    CommandKernel(std::span<const KernelRequest> requests, gpu::ByCounts<Commands>::Make make, bool is_a_step = false)
        : sizes_(requests, 8, std::move(make)), is_a_step_(is_a_step) {}

    void enqueue(GpuStream& stream) const override {
        for (const Command& command : sizes_.now()) {
            command.exchange ? command.exchange(stream) : stream.dispatch(command.dispatch, command.pipeline);
        }
        if (is_a_step_) {
            stream.flush();
        }
    }

private:
    gpu::ByCounts<Commands> sizes_;
    bool is_a_step_;
};

/// Vulkan joins no GPUs, so the tensors go through the host.
void exchange(Communicator& group, const KernelRequest& request, Stream& stream) {
    std::deque<std::vector<std::byte>> copies;
    std::vector<HostTensor> tensors;
    for (std::size_t i = 0; i < request.outputs.size(); ++i) {
        const TensorType& type = request.types.outputs[i];
        tensors.push_back({copies.emplace_back(type.bytes()), type.dtype});
        stream.download(request.outputs[i].part(0, type.bytes()), copies.back());
    }
    stream.wait();
    if (const auto& op = dynamic_cast<const ops::Collective&>(*request.op);
        op.kind == ops::Collective::Kind::Broadcast) {
        group.broadcast(tensors, op.root);
    } else {
        group.start_all_reduce(tensors);
        group.await_all_reduce();
    }
    for (std::size_t i = 0; i < copies.size(); ++i) {
        stream.upload(copies[i], request.outputs[i].part(0, std::ssize(copies[i]))); // It stages them at once.
    }
}

class GpuDevice final : public Device {
public:
    explicit GpuDevice(GpuTarget target) : target_(std::move(target)) {}

    [[nodiscard]] const Target& target() const override { return target_; }
    [[nodiscard]] Index last_cache_bytes() const override { return 0; }
    void join(Communicator& group) override { group_ = &group; }

    [[nodiscard]] std::unique_ptr<Stream> make_stream() override {
        return attempt("make a stream", [&] { return std::make_unique<GpuStream>(context_); });
    }

    /// An alignment beyond the operands' is only for speed, and drivers start allocations on pages.
    [[nodiscard]] std::unique_ptr<Buffer> allocate(Index bytes, Index /*alignment*/) override {
        auto buffer = std::make_unique<GpuBuffer>();
        buffer->piece_bytes = target_.spec().largest_buffer();
        for (Index done = 0; done < bytes; done += buffer->piece_bytes) {
            buffer->pieces.push_back(context_->allocate(std::min(bytes - done, buffer->piece_bytes)));
        }
        setup_->fill({buffer.get(), 0, bytes}, std::byte{0});
        setup_->wait();
        return buffer;
    }

    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        return std::make_unique<CommandKernel>(std::span(&request, 1),
                                               [=, this] { return commands_of({&request, 1}); });
    }

    [[nodiscard]] std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) override {
        const std::vector<KernelRequest> requests = gpu::requests_of(tasks, request_of);
        return std::make_unique<CommandKernel>(requests, [=, this] { return commands_of(tasks, requests); }, true);
    }

    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        const auto written = gpu::benchmark_launch(request, address(request.memory), target_.machine().gpu);
        if (!written) {
            return {};
        }
        const auto make = [=, this] { return translated({written->launch}, target_.machine()); };
        return {std::make_unique<CommandKernel>(std::span<const KernelRequest>(), make), written->peak_flops};
    }

private:
    /// There is one queue, so the plan's streams say which tasks need no barrier between them.
    Commands commands_of(std::span<const Task> tasks, std::span<const KernelRequest> requests) {
        Commands all;
        Barriers barriers;
        for (const Task& task : tasks) {
            Commands own = commands_of(requests.first(task.steps.size()));
            requests = requests.subspan(task.steps.size());
            if (const bool overlaps = barriers.add(task, own.empty()); !own.empty()) {
                own.front().dispatch.overlaps = overlaps;
            }
            std::ranges::move(own, std::back_inserter(all));
        }
        return all;
    }

    Commands commands_of(std::span<const KernelRequest> requests) {
        if (const KernelRequest& first = requests.front(); first.op->is_collective()) {
            const bool is_idle =
                !first.exchanges || group_->ranks() == 1 ||
                dynamic_cast<const ops::Collective&>(*first.op).kind == ops::Collective::Kind::AwaitAllReduce;
            const auto through_host = [group = group_, first](Stream& stream) { exchange(*group, first, stream); };
            return is_idle ? Commands{} : Commands{{.exchange = through_host}};
        }
        const Machine machine = target_.machine().with(requests.front().choice.settings); // A tuned node is alone.
        std::deque<std::vector<std::byte>> tables;
        const auto keep = [&](std::span<const std::byte> table) -> const void* {
            return tables.emplace_back(table.begin(), table.end()).data();
        };
        return translated(gpu::Program(machine, keep).launches_of(requests, address), machine);
    }

    Commands translated(const std::vector<gpu::Launch>& launches, const Machine& machine) {
        const TableStore store = [&](const std::vector<std::uint32_t>& words) { return stored(words); };
        Commands commands;
        for (const gpu::Launch& launch : launches) {
            for (Dispatch& each : dispatches_of(launch, machine, Adapter::kept().cooperative_shape(), store)) {
                const vk::Pipeline pipeline = context_->pipeline(each.pipeline);
                commands.push_back({std::move(each), pipeline});
            }
        }
        return commands;
    }

    /// A device may allow only 4,096 allocations. So equal tables, as of like layers, are one, and others share a
    /// buffer.
    const void* stored(const std::vector<std::uint32_t>& words) {
        const std::span bytes = std::as_bytes(std::span(words));
        if (const auto found = tables_.find(words); found != tables_.end()) {
            return found->second;
        }
        if (std::ssize(bytes) > table_room_.bytes) {
            const Index size = round_up(std::ssize(bytes), Index{1} << 16);
            table_room_ = {table_buffers_.emplace_back(allocate(size, gpu::operand_alignment)).get(), 0, size};
        }
        const BufferView place = table_room_.part(0, std::ssize(bytes));
        const Index taken = round_up(place.bytes, gpu::operand_alignment);
        table_room_ = table_room_.part(taken, table_room_.bytes - taken);
        setup_->upload(bytes, place);
        setup_->wait();
        return tables_[words] = address(place);
    }

    GpuTarget target_;
    std::shared_ptr<Context> context_ = Context::shared();
    std::vector<std::unique_ptr<Buffer>> table_buffers_;
    BufferView table_room_;
    std::map<std::vector<std::uint32_t>, const void*> tables_;
    std::unique_ptr<Stream> setup_ = make_stream();
    Communicator* group_ = &alone();
};

} // namespace

std::unique_ptr<Device> open_gpu(GpuTarget target) {
    return std::make_unique<GpuDevice>(std::move(target));
}

} // namespace vernier::vulkan
