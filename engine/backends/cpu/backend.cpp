#include "engine/backends/cpu/backend.h"

#include "engine/backends/cpu/cblas.h"
#include "engine/backends/cpu/kernel_builder.h"
#include "engine/backends/cpu/target.h"
#include "engine/backends/host.h"
#include "engine/backends/sweep.h"
#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/core/thread_pool.h"
#include "engine/runtime/microbenchmark.h"
#include "kernels/cpu/kernels.h"

#include <numeric>

namespace vernier::cpu {
namespace {

/// One launch, with a task for each thread. `memory` is the address of `request.memory`. Peak runs on `unit`.
void run_benchmark(const Microbenchmark& request, std::byte* memory, const kernels::KernelSet& kernels,
                   ThreadPool& pool, kernels::Unit unit) {
    using enum Microbenchmark::Kind;
    pool.for_each(pool.size(), [&](Index part, Index /*thread*/) {
        if (request.kind == Peak) {
            kernels.multiply_add(unit, request.passes,
                                 reinterpret_cast<float*>(memory) + part * kernels::most_peak_sums);
        } else if (request.kind != Empty) {
            kernels.sweep(part_of_sweep(request, memory, part, pool.size()));
        }
    });
}

const kernels::InstructionSet& find_instruction_set(std::string_view name) {
    std::string known;
    for (const kernels::InstructionSet& isa : kernels::instruction_sets()) {
        if (name.empty() ? isa.available : name == isa.name) {
            return isa;
        }
        known += fmt::format("{}{}", known.empty() ? "" : ", ", isa.name);
    }
    throw bad_input("unknown instruction set '{}'; this build has {}", name, known);
}

std::optional<std::string> refuse(const DeviceOptions& options) {
    if (options.streams || options.gpu) {
        return "--streams and --target apply only to a GPU";
    }
    if (!options.gemm.empty() && std::ranges::count(provider_names, options.gemm) == 0) {
        return fmt::format("--gemm {} is not for a CPU, which has packed, native, widened, cblas and accelerate",
                           options.gemm);
    }
    return std::nullopt;
}

/// Only through Accelerate can a program use the matrix unit that all of Apple's processors have.
std::string default_gemm() {
    return cblas_unavailable(Provider::Accelerate) ? "packed" : "accelerate";
}

Machine machine_for(const DeviceOptions& options) {
    if (const std::optional<std::string> reason = refuse(options)) {
        throw bad_input("{}", *reason);
    }
    return {&find_instruction_set(options.isa), options.threads.value_or(usable_cores()),
            provider_named(options.gemm.empty() ? default_gemm() : options.gemm)};
}

std::optional<std::string> why_unavailable(const Machine& machine) {
    if (!machine.isa->available) {
        return fmt::format("this processor lacks {}", machine.isa->name);
    }
    if (machine.provider == Provider::Native && bf16_unit(machine) == kernels::Unit::Fma) {
        return "--gemm native needs AMX or AVX512-BF16 with the instruction set avx512, or Arm's BFMMLA";
    }
    return is_cblas(machine.provider) ? cblas_unavailable(machine.provider) : std::nullopt;
}

class CpuDevice final : public HostDevice {
public:
    explicit CpuDevice(const DeviceOptions& options) : target_(machine_for(options)), pool_(target_.machine().threads) {
        if (const std::optional<std::string> reason = why_unavailable(target_.machine())) {
            throw unmet("{}", *reason);
        }
    }

    [[nodiscard]] const Target& target() const override { return target_; }

    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        if (request.op->is_collective()) {
            return prepare_collective(request);
        }
        return make_kernel([run = build(request).run, call = call_of(request)] { run(call); });
    }

    [[nodiscard]] std::unique_ptr<Kernel> record(std::span<const Task> tasks, const Requests& request_of) override {
        std::vector<std::pair<Sweepable, Call>> nodes;
        std::vector<Index> starts{0}; // Of each node's tasks.
        for (const Index step : tasks.front().steps) {
            const KernelRequest request = request_of(step);
            starts.push_back(starts.back() +
                             nodes.emplace_back(build(request).sweepable, call_of(request)).first.tasks);
        }
        return make_kernel([nodes = std::move(nodes), starts = std::move(starts)] {
            nodes.front().second.for_each(starts.back(), [&](Index task, Index /*thread*/) {
                const Index node = std::ranges::upper_bound(starts, task) - starts.begin() - 1;
                nodes[node].first.run(nodes[node].second, task - starts[node]);
            });
            for (const auto& [work, call] : nodes) {
                if (work.finish) {
                    work.finish(call);
                }
            }
        });
    }

    void heed(const Monitor& monitor) override { monitor_ = &monitor; }

    /// Every other narrow type is widened as a product packs it, so each has the peak of fp32.
    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        const kernels::KernelSet* kernels = target_.machine().isa->kernels;
        const kernels::Unit unit = request.input == DType::BF16 ? bf16_unit(target_.machine()) : kernels::Unit::Fma;
        std::array<float, kernels::most_peak_sums> products{};
        if (request.kind == Microbenchmark::Kind::Peak) {
            kernels->multiply_add(unit, 1, products.data());
        }
        return {make_kernel([=, this, memory = address(request.memory)] {
                    run_benchmark(request, memory, *kernels, pool_, unit);
                }),
                2 * std::accumulate(products.begin(), products.end(), 0.0) * static_cast<double>(pool_.size()),
                request.input == DType::F32 || unit != kernels::Unit::Fma};
    }

private:
    [[nodiscard]] BuiltKernel build(const KernelRequest& request) const {
        const Machine machine = machine_for_node(target_.machine(), request.types, request.choice.settings);
        if (const std::optional<std::string> reason = why_unavailable(machine)) {
            throw unmet("a tuned kernel cannot run: {}; see --tuning", *reason);
        }
        BuiltKernel built = build_kernel(*request.op, request.types, machine);
        ensure(built.workspace_floats * Index{sizeof(float)} == request.choice.workspace_bytes,
               "the plan was made for this device");
        return built;
    }

    [[nodiscard]] Call call_of(const KernelRequest& request) {
        return {target_.machine().isa->kernels,
                &pool_,
                bind(request.inputs, request.types.inputs, {}, request.counts),
                bind(request.outputs, request.types.outputs, request.tallies, request.counts),
                reinterpret_cast<float*>(address(request.workspace)),
                monitor_};
    }

    static std::vector<Bound> bind(const std::vector<BufferView>& views, const Types& types, BufferView tallies,
                                   const Counts* counts) {
        static constexpr Index once = 1;
        static_assert(sizeof(kernels::Tally) == sizeof(Tally));
        std::vector<Bound> all;
        all.reserve(views.size());
        for (Index i = 0; i < std::ssize(views); ++i) {
            const Shape& shape = types[i].shape;
            const bool varies = counts != nullptr && shape.is_ragged();
            all.push_back({.data = address(views[i]),
                           .format = kernel_format(types[i].dtype),
                           .tally = kernels::advanced(reinterpret_cast<kernels::Tally*>(address(tallies)), i),
                           .is_scaled = is_scaled(types[i].dtype),
                           .columns = shape.columns(),
                           .count = varies ? &(counts->*shape.count()) : &once,
                           .elements_each = shape.elements() / (varies ? shape.capacity() : 1)});
        }
        return all;
    }

    CpuTarget target_;
    ThreadPool pool_;
    const Monitor* monitor_ = nullptr;
};

DeviceOptions resolve(const DeviceOptions& options) {
    const Machine machine = machine_for(options);
    return {machine.threads, std::string(machine.isa->name), options.gemm.empty() ? default_gemm() : options.gemm};
}

std::vector<Variant> variants() {
    std::vector<Variant> all;
    for (const kernels::InstructionSet& isa : kernels::instruction_sets()) {
        all.push_back({std::string(isa.name), {.isa = std::string(isa.name), .gemm = "packed"}});
    }
    for (const char* gemm : {"cblas", "native", "widened", "accelerate"}) {
        all.push_back({gemm, {.isa = std::string(find_instruction_set("").name), .gemm = gemm}});
    }
    for (Variant& variant : all) {
        variant.unavailable = why_unavailable(machine_for(variant.options));
    }
    return all;
}

} // namespace

const Backend backend{
    .name = "cpu",
    .variants = variants,
    .resolve = resolve,
    .make_target = [](const DeviceOptions& options) -> std::unique_ptr<Target> {
        return std::make_unique<CpuTarget>(machine_for(options));
    },
    .open = [](const DeviceOptions& options) -> std::unique_ptr<Device> {
        return std::make_unique<CpuDevice>(options);
    },
    .takes = [](const DeviceOptions& options) { return !refuse(options); },
};

} // namespace vernier::cpu
