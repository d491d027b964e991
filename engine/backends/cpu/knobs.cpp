#include "engine/backends/cpu/knobs.h"

#include "engine/backends/cpu/cblas.h"
#include "engine/ops/attention.h"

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
    return types.arithmetic == Arithmetic{DType::BF16} &&
           std::ranges::none_of(types.inputs, is_scaled, &TensorType::dtype);
}

} // namespace

Provider provider_named(std::string_view name) {
    return named<Provider>(provider_names, name);
}

Machine machine_for_node(const Machine& device, const Signature& types, const Settings& settings) {
    Machine machine = device;
    if (const auto provider = settings.find("provider"); provider != settings.end()) {
        machine.provider = provider_named(provider->second);
    }
    if (const auto split = settings.find("split"); split != settings.end()) {
        machine.split = named<Split>(split_names, split->second);
    }
    if (machine.provider == Provider::Native && !multiplies_in_bf16(types)) {
        machine.provider = Provider::Packed;
    }
    machine.blocking = {.depth = number_set(settings, "depth").value_or(0),
                        .columns = number_set(settings, "columns").value_or(0),
                        .native = machine.provider == Provider::Native};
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
    all.push_back({"provider", "cblas"});
    if (!cblas_unavailable(Provider::Accelerate)) {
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

} // namespace vernier::cpu
