#include "engine/backends/cpu/target.h"

#include "engine/backends/cpu/cblas.h"
#include "engine/backends/cpu/kernel_builder.h"
#include "engine/backends/host.h"
#include "engine/core/platform.h"
#include "engine/ops/attention.h"
#include "engine/ops/joint_matmul.h"

#include <fmt/core.h>

#include <array>

namespace vernier::cpu {
namespace {

constexpr std::array<std::string_view, 4> split_names{"even", "rows", "columns", "fine"};

template <class Enum>
Enum named(std::span<const std::string_view> names, std::string_view name) {
    return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

/// An fp8 operand's scale would take it off bf16's numbers.
bool multiplies_in_bf16(const Signature& types) {
    return types.arithmetic.input == DType::BF16 && types.arithmetic.accumulation == DType::F32 &&
           std::ranges::none_of(types.inputs, is_scaled, &TensorType::dtype);
}

bool has_amx(const kernels::InstructionSet& isa) {
    if (isa.name != "avx512" || !isa.available) {
        return false;
    }
    static const bool is_enabled = enable_amx();
    return is_enabled;
}

/// A unit for bf16 is as fast, and spares scaling the operands. It has no part in a product of one row.
kernels::Unit integer_unit(const Machine& machine, const Signature& types) {
    if (!types.may_use_integers() || types.arithmetic.accumulation != DType::F32 ||
        machine.provider != Provider::Packed ||
        (machine.blocking.unit != kernels::Unit::Fma && types.inputs[0].shape.rows() > 1)) {
        return kernels::Unit::Fma;
    }
    return has_amx(*machine.isa) ? kernels::Unit::AmxInt8 : machine.isa->integer_unit;
}

bool is_joint(const Op& op) {
    return dynamic_cast<const ops::JointMatMul*>(&op) != nullptr;
}

DeviceSpec spec_of(const Machine& machine) {
    constexpr std::array gemms{"packed GEMM", "CBLAS GEMM", "packed GEMM with native bf16", "Accelerate's GEMM",
                               "widened GEMM"};
    const kernels::KernelSet& set = *machine.isa->kernels;
    const kernels::Unit unit = bf16_unit(machine);
    return {.name = "cpu",
            .description = fmt::format("{}, {}, {}", processor_name(), machine.isa->name,
                                       gemms.at(static_cast<std::size_t>(machine.provider))),
            .threads = machine.threads,
            .dtypes = kernel_dtypes(),
            .lanes = set.lanes,
            .panel_width = is_cblas(machine.provider) ? 0 : set.gemm_tile_columns,
            .bf16_unit = std::string(unit == kernels::Unit::Fma ? "" : name_of(unit))};
}

bool takes_panels(const Op& op, const Signature& types, const Machine& machine) {
    for (Index i = 0; i < std::ssize(types.inputs); ++i) {
        const PanelLayout& stored = types.inputs[i].panels;
        if (stored && packed_form(op, types, i, machine).width != stored.width) {
            return false;
        }
    }
    return true;
}

} // namespace

Provider provider_named(std::string_view name) {
    return named<Provider>(provider_names, name);
}

kernels::Unit bf16_unit(const Machine& machine) {
    const kernels::InstructionSet& isa = *machine.isa;
    if (machine.provider != Provider::Packed && machine.provider != Provider::Native) {
        return kernels::Unit::Fma;
    }
    if (has_amx(isa)) {
        return kernels::Unit::Amx;
    }
    return isa.is_bf16_faster || machine.provider == Provider::Native ? isa.bf16_unit : kernels::Unit::Fma;
}

Machine machine_for_node(const Machine& device, const Signature& types, const Settings& settings) {
    Machine machine = device;
    if (const auto provider = settings.find("provider"); provider != settings.end()) {
        machine.provider = provider_named(provider->second);
    }
    if (const auto split = settings.find("split"); split != settings.end()) {
        machine.split = named<Split>(split_names, split->second);
    }
    if ((machine.provider == Provider::Native && !multiplies_in_bf16(types)) ||
        (is_cblas(machine.provider) && types.has_blocks())) {
        machine.provider = Provider::Packed;
    }
    machine.blocking = {.depth = number_set(settings, "depth").value_or(0),
                        .columns = number_set(settings, "columns").value_or(0),
                        .unit = multiplies_in_bf16(types) ? bf16_unit(machine) : kernels::Unit::Fma};
    machine.integer_unit = integer_unit(machine, types);
    machine.strip = number_set(settings, "strip").value_or(device.strip);
    machine.chunk = number_set(settings, "chunk");
    return machine;
}

std::vector<Alternative> choices(const Op& op, const Signature& types, const Machine& device) {
    std::vector<Alternative> all;
    if (ops::is_attention(op)) {
        add_numbers(all, "strip", {32, 48, 64, 96, 128, 192});
    }
    if (op.products(types.inputs).empty()) {
        return all;
    }
    all.push_back({"provider", "packed"});
    // Even where this processor lacks it, so that the plan of a run from another machine can be made.
    if (device.isa->name == std::string_view("avx512") && multiplies_in_bf16(types)) {
        all.push_back({"provider", "native"});
    }
    if (multiplies_in_bf16(types) || types.may_use_integers()) {
        all.push_back({"provider", "widened"});
    }
    const bool suits_cblas = !is_joint(op) && !types.has_blocks();
    if (suits_cblas) {
        all.push_back({"provider", "cblas"});
    }
    if (suits_cblas && !cblas_unavailable(Provider::Accelerate)) {
        all.push_back({"provider", "accelerate"});
    }
    if (op.in_chunks_of(1) != nullptr) {
        add_numbers(all, "chunk", {64, 128, 256, 512, 1024});
    }
    for (const std::string_view split : std::span(split_names).subspan(1)) {
        all.push_back({"split", std::string(split)});
    }
    add_numbers(all, "columns", {64, 128, 256, 512, 1024});
    add_numbers(all, "depth", {128, 256, 512, 1024, 2048});
    return all;
}

CpuTarget::CpuTarget(const Machine& machine) : machine_(machine), spec_(spec_of(machine_)) {}

Selection CpuTarget::select(const Op& op, const Signature& types) const {
    return select_with(op, types, {});
}

Selection CpuTarget::select_with(const Op& op, const Signature& types, const Settings& settings) const {
    if (op.is_collective()) {
        return HostDevice::collective_choice();
    }
    if (lowering_table().find(op) == nullptr) {
        return Unsupported{fmt::format("it has no kernel for {}", op.name())};
    }
    if (const std::optional<Unsupported> refusal = refuse_types(op, types)) {
        return *refusal;
    }
    const Machine machine = machine_for_node(machine_, types, settings);
    if (!takes_panels(op, types, machine)) {
        return Unsupported{"only the packed GEMM reads a weight that is stored in panels"};
    }
    if (is_joint(op) && (is_cblas(machine.provider) || op.products(types.inputs)[0].m == 1)) {
        return Unsupported{"only the packed GEMM joins products, and only those of several rows"};
    }
    BuiltKernel built = build_kernel(op, types, machine);
    return KernelChoice{.name = fmt::format("{}.{}", op.name(), machine.isa->name),
                        .reason = std::move(built.reason),
                        .workspace_bytes = checked_product(built.workspace_floats, sizeof(float)),
                        .takes_many = built.sweepable.tasks > 0,
                        .is_native = built.is_native,
                        .library_bytes = is_cblas(machine.provider) ? cblas_bytes_per_thread * machine.threads : 0};
}

std::vector<Alternative> CpuTarget::alternatives(const Op& op, const Signature& types) const {
    if (op.is_collective()) {
        return {};
    }
    const auto cost_with = [&](const Settings& settings) {
        return build_kernel(op, types, machine_for_node(machine_, types, settings)).cost;
    };
    std::vector<Alternative> all = choices(op, types, machine_);
    const double usual = cost_with({});
    for (Alternative& each : all) {
        each.predicted = cost_with({{each.knob, each.value}}) / usual;
    }
    return all;
}

/// An operand that is rounded as it is packed would have to be copied all the same.
PanelLayout CpuTarget::preferred_panels(const Op& op, const Signature& types, Index input) const {
    const PanelLayout panels = packed_form(op, types, input, machine_for_node(machine_, types, {}));
    const Shape& shape = types.inputs[input].shape;
    const bool fits = panels && (panels.of_rows ? shape.rows() : shape.columns()) % panels.width == 0;
    return fits && !types.arithmetic.rounding_of(DType::F32) ? panels : PanelLayout{};
}

} // namespace vernier::cpu
