#include "engine/backends/cpu/target.h"

#include "engine/backends/cpu/cblas.h"
#include "engine/backends/cpu/knobs.h"
#include "engine/backends/cpu/recipe.h"
#include "engine/backends/host.h"
#include "engine/core/platform.h"

#include <fmt/core.h>

namespace vernier::cpu {
namespace {

DeviceSpec spec_of(const Machine& machine) {
    constexpr std::array gemms{"packed GEMM", "CBLAS GEMM", "packed GEMM with native bf16", "Accelerate's GEMM"};
    const kernels::KernelSet& set = *machine.isa->kernels;
    return {.name = "cpu",
            .description = fmt::format("{}, {}, {}", processor_name(), machine.isa->name,
                                       gemms.at(static_cast<std::size_t>(machine.provider))),
            .threads = machine.threads,
            .dtypes = kernel_dtypes(),
            .lanes = set.lanes,
            .panel_width = is_cblas(machine.provider) ? 0 : set.gemm_tile_columns};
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

CpuTarget::CpuTarget(const Machine& machine) : machine_(machine), spec_(spec_of(machine_)) {}

Selection CpuTarget::select(const Op& op, const Signature& types) const {
    return select_with(op, types, {});
}

Selection CpuTarget::select_with(const Op& op, const Signature& types, const Settings& settings) const {
    if (op.is_collective()) {
        return HostDevice::exchange_choice();
    }
    if (cookbook().find(op) == nullptr) {
        return Unsupported{fmt::format("it has no kernel for {}", op.name())};
    }
    if (const std::optional<Unsupported> refusal = refuse_types(op, types)) {
        return *refusal;
    }
    const Machine machine = machine_for_node(machine_, types, settings);
    if (!takes_panels(op, types, machine)) {
        return Unsupported{"only the packed GEMM reads a weight that is stored in panels"};
    }
    Recipe recipe = recipe_for(op, types, machine);
    return KernelChoice{.name = fmt::format("{}.{}", op.name(), machine.isa->name),
                        .reason = std::move(recipe.reason),
                        .workspace_bytes = checked_product(recipe.workspace_floats, sizeof(float)),
                        .is_native = recipe.is_native,
                        .library_bytes = is_cblas(machine.provider) ? cblas_bytes_per_thread * machine.threads : 0};
}

std::vector<Alternative> CpuTarget::alternatives(const Op& op, const Signature& types) const {
    if (op.is_collective()) {
        return {};
    }
    const auto cost_with = [&](const Settings& settings) {
        return recipe_for(op, types, machine_for_node(machine_, types, settings)).cost;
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
