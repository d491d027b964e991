#include "engine/backends/cuda/program.h"

#include "engine/backends/cuda/kernel_builder.h"
#include "engine/core/error.h"

namespace vernier::cuda {

Selection Program::rehearse(const Op& op, const Signature& types, const Machine& machine) {
    std::uintptr_t next = 0;
    const auto made_up = [&] {
        return reinterpret_cast<std::byte*>(next += operand_alignment); // NOLINT(performance-no-int-to-ptr): never read
    };
    Binding binding{std::vector<std::byte*>(types.inputs.size()), std::vector<std::byte*>(types.outputs.size()),
                    made_up()};
    std::ranges::generate(binding.inputs, made_up);
    std::ranges::generate(binding.outputs, made_up);
    Program program(
        machine, [&](std::span<const std::byte>) { return made_up(); }, [](const gpu::Gemm&) { return true; });
    return program.add_node(op, types, binding);
}

Selection Program::add_node(const Op& op, const Signature& types, const Binding& binding) {
    const LoweringTable::Entry* builder = lowering_table().find(op);
    ensure(builder != nullptr, "a planned op has a kernel builder");
    NodeWriter node(*this, types, binding);
    Outcome outcome = (*builder)(op, node);
    if (auto* refusal = std::get_if<Unsupported>(&outcome)) {
        return std::move(*refusal);
    }
    return KernelChoice{fmt::format("{}.cuda", op.name()), std::get<std::string>(std::move(outcome)),
                        node.workspace_bytes(), node.is_one_of_many()};
}

template <class Entry>
void Program::launch_together(std::vector<Entry>& entries) {
    if (entries.empty()) {
        return;
    }
    Index blocks = 0;
    for (Entry& entry : entries) {
        entry.first_block = blocks;
        blocks += ceil_div(entry.count, Entry::block_elements);
    }
    const auto* table = static_cast<const Entry*>(upload_(std::as_bytes(std::span(entries))));
    launches_.emplace_back(gpu::ManyTensors<Entry>{table, std::ssize(entries), blocks});
}

std::vector<gpu::Launch> Program::finish() {
    std::apply([&](auto&... entries) { (launch_together(entries), ...); }, entries_);
    return std::move(launches_);
}

} // namespace vernier::cuda
