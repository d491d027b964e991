#include "engine/backends/cpu/backend.h"

#include "engine/backends/cpu/cblas.h"
#include "engine/backends/cpu/microbenchmarks.h"
#include "engine/backends/cpu/recipe.h"
#include "engine/backends/host.h"
#include "engine/core/error.h"
#include "engine/core/platform.h"

namespace vernier::cpu {
namespace {

const Cookbook& cookbook() {
    static const Cookbook book = [] {
        Cookbook all;
        add_attention_recipes(all);
        add_cache_recipes(all);
        add_elementwise_recipes(all);
        add_format_recipes(all);
        add_layout_recipes(all);
        add_loss_recipes(all);
        add_matmul_recipes(all);
        add_optimizer_recipes(all);
        add_row_recipes(all);
        add_sparse_recipes(all);
        return all;
    }();
    return book;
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
    if (options.streams || options.card) {
        return "--streams and --target apply only to --device cuda";
    }
    if (!options.gemm.empty() && options.gemm != "packed" && options.gemm != "cblas") {
        return fmt::format("--gemm {} is not for a CPU, which has packed and cblas", options.gemm);
    }
    return std::nullopt;
}

Machine machine_for(const DeviceOptions& options) {
    if (const std::optional<std::string> reason = refuse(options)) {
        throw bad_input("{}", *reason);
    }
    return {&find_instruction_set(options.isa), options.threads.value_or(usable_cores()), options.gemm == "cblas"};
}

std::optional<std::string> why_unavailable(const Machine& machine) {
    if (!machine.isa->available) {
        return fmt::format("this processor lacks {}", machine.isa->name);
    }
    return machine.cblas ? cblas_unavailable() : std::nullopt;
}

class CpuTarget final : public Target {
public:
    explicit CpuTarget(const DeviceOptions& options)
        : machine_(machine_for(options)),
          spec_{.name = "cpu",
                .description = fmt::format("{}, {}, {} GEMM", processor_name(), machine_.isa->name,
                                           machine_.cblas ? "CBLAS" : "packed"),
                .threads = machine_.threads,
                .dtypes = kernel_dtypes()} {}

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] const DeviceSpec& spec() const override { return spec_; }
    [[nodiscard]] Index alignment() const override { return alignof(double); }

    [[nodiscard]] Selection select(const Op& op, const Signature& types) const override {
        const Cookbook::Entry* entry = cookbook().find(op);
        if (entry == nullptr) {
            return Unsupported{fmt::format("it has no kernel for {}", op.name())};
        }
        if (const std::optional<Unsupported> refusal = refuse_types(op, types)) {
            return *refusal;
        }
        Recipe recipe = (*entry)(op, types, machine_);
        return KernelChoice{fmt::format("{}.{}", op.name(), machine_.isa->name), std::move(recipe.reason),
                            checked_product(recipe.workspace_floats, sizeof(float))};
    }

private:
    Machine machine_;
    DeviceSpec spec_;
};

class CpuDevice final : public HostDevice {
public:
    explicit CpuDevice(const DeviceOptions& options) : target_(options), pool_(target_.machine().threads) {
        if (const std::optional<std::string> reason = why_unavailable(target_.machine())) {
            throw unmet("{}", *reason);
        }
    }

    [[nodiscard]] const Target& target() const override { return target_; }

    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        const Cookbook::Entry* entry = cookbook().find(*request.op);
        ensure(entry != nullptr, "a planned op has a recipe");
        Recipe recipe = (*entry)(*request.op, request.types, target_.machine());
        ensure(recipe.workspace_floats * Index{sizeof(float)} == request.choice.workspace_bytes,
               "the plan was made for this device");
        Call call{target_.machine().isa->kernels, &pool_, bind(request.inputs, request.types.inputs, {}),
                  bind(request.outputs, request.types.outputs, request.tallies),
                  reinterpret_cast<float*>(address(request.workspace))};
        return make_kernel([run = std::move(recipe.run), bound = std::move(call)] { run(bound); });
    }

    /// Every narrower type is widened as a product packs it, so each has the peak of fp32.
    [[nodiscard]] PreparedBenchmark prepare_benchmark(const Microbenchmark& request) override {
        const kernels::KernelSet* kernels = target_.machine().isa->kernels;
        return {make_kernel(
                    [=, this, memory = address(request.memory)] { run_benchmark(request, memory, *kernels, pool_); }),
                2.0 * static_cast<double>(kernels->multiply_add_sums * pool_.size()), request.input == DType::F32};
    }

private:
    static std::vector<Bound> bind(const std::vector<BufferView>& views, const Types& types, BufferView tallies) {
        static_assert(sizeof(kernels::Tally) == sizeof(Tally));
        std::vector<Bound> all;
        for (Index i = 0; i < std::ssize(views); ++i) {
            Bound& bound = all.emplace_back(Bound{address(views[i]), kernel_format(types[i].dtype)});
            if (is_scaled(types[i].dtype)) {
                bound.scale = reinterpret_cast<float*>(bound.data + scale_offset(types[i].shape.elements()));
            }
            bound.tally = kernels::advanced(reinterpret_cast<kernels::Tally*>(address(tallies)), i);
        }
        return all;
    }

    CpuTarget target_;
    ThreadPool pool_;
};

DeviceOptions resolve(const DeviceOptions& options) {
    const Machine machine = machine_for(options);
    return {machine.threads, std::string(machine.isa->name), machine.cblas ? "cblas" : "packed"};
}

std::vector<Variant> variants() {
    std::vector<Variant> all;
    for (const kernels::InstructionSet& isa : kernels::instruction_sets()) {
        all.push_back({std::string(isa.name), {.isa = std::string(isa.name), .gemm = "packed"}});
    }
    all.push_back({"cblas", {.isa = std::string(find_instruction_set("").name), .gemm = "cblas"}});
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
        return std::make_unique<CpuTarget>(options);
    },
    .open = [](const DeviceOptions& options) -> std::unique_ptr<Device> {
        return std::make_unique<CpuDevice>(options);
    },
    .takes = [](const DeviceOptions& options) { return !refuse(options); },
};

} // namespace vernier::cpu
