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

namespace vernier::cpu {
namespace {

/// One launch, with a task for each thread. `memory` is the address of `request.memory`. With `in_pairs`, Peak uses
/// the processor's bf16 instructions.
void run_benchmark(const Microbenchmark& request, std::byte* memory, const kernels::KernelSet& kernels,
                   ThreadPool& pool, bool in_pairs) {
    using enum Microbenchmark::Kind;
    pool.for_each(pool.size(), [&](Index part, Index /*thread*/) {
        if (request.kind == Peak) {
            const auto multiply_add = in_pairs ? kernels.multiply_add_pairs : kernels.multiply_add;
            multiply_add(request.passes, reinterpret_cast<float*>(memory) + part * kernels.multiply_add_sums);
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
        return "--streams and --target apply only to --device cuda";
    }
    if (!options.gemm.empty() && std::ranges::count(provider_names, options.gemm) == 0) {
        return fmt::format("--gemm {} is not for a CPU, which has packed, native, cblas and accelerate", options.gemm);
    }
    return std::nullopt;
}

Machine machine_for(const DeviceOptions& options) {
    if (const std::optional<std::string> reason = refuse(options)) {
        throw bad_input("{}", *reason);
    }
    return {&find_instruction_set(options.isa), options.threads.value_or(usable_cores()),
            options.gemm.empty() ? Provider::Packed : provider_named(options.gemm)};
}

std::optional<std::string> why_unavailable(const Machine& machine) {
    if (!machine.isa->available) {
        return fmt::format("this processor lacks {}", machine.isa->name);
    }
    if (machine.provider == Provider::Native && !machine.isa->has_bf16) {
        return "--gemm native needs the instruction set avx512, on a processor with AVX512-BF16";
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
        const Machine machine = machine_for_node(target_.machine(), request.types, request.choice.settings);
        if (const std::optional<std::string> reason = why_unavailable(machine)) {
            throw unmet("a tuned kernel cannot run: {}; see --tuning", *reason);
        }
        BuiltKernel built = build_kernel(*request.op, request.types, machine);
        ensure(built.workspace_floats * Index{sizeof(float)} == request.choice.workspace_bytes,
               "the plan was made for this device");
        Call call{target_.machine().isa->kernels,
                  &pool_,
                  bind(request.inputs, request.types.inputs, {}, request.counts),
                  bind(request.outputs, request.types.outputs, request.tallies, request.counts),
                  reinterpret_cast<float*>(address(request.workspace)),
                  monitor_};
        return make_kernel([run = std::move(built.run), bound = std::move(call)] { run(bound); });
    }

    void heed(const Monitor& monitor) override { monitor_ = &monitor; }

    /// Every other narrow type is widened as a product packs it, so each has the peak of fp32.
    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        const kernels::InstructionSet& isa = *target_.machine().isa;
        const bool in_pairs = request.input == DType::BF16 && isa.has_bf16;
        return {make_kernel([=, this, memory = address(request.memory), kernels = isa.kernels] {
                    run_benchmark(request, memory, *kernels, pool_, in_pairs);
                }),
                (in_pairs ? 4.0 : 2.0) * static_cast<double>(isa.kernels->multiply_add_sums * pool_.size()),
                request.input == DType::F32 || in_pairs};
    }

private:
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
    return {machine.threads, std::string(machine.isa->name), options.gemm.empty() ? "packed" : options.gemm};
}

std::vector<Variant> variants() {
    std::vector<Variant> all;
    for (const kernels::InstructionSet& isa : kernels::instruction_sets()) {
        all.push_back({std::string(isa.name), {.isa = std::string(isa.name), .gemm = "packed"}});
    }
    for (const char* gemm : {"cblas", "native", "accelerate"}) {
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
