#include "engine/backends/gpu/program.h"

#include "engine/backends/gpu/kernel_builder.h"
#include "engine/core/error.h"

#include <bit>

namespace vernier::gpu {
namespace {

Selection rehearse_one_size(const Op& op, const Signature& types, const Machine& machine) {
    std::uintptr_t next = 0;
    const auto made_up = [&] {
        return reinterpret_cast<std::byte*>(next += operand_alignment); // NOLINT(performance-no-int-to-ptr): never read
    };
    Binding binding{std::vector<std::byte*>(types.inputs.size()), std::vector<std::byte*>(types.outputs.size()),
                    made_up()};
    std::ranges::generate(binding.inputs, made_up);
    std::ranges::generate(binding.outputs, made_up);
    return Program(machine, [&](std::span<const std::byte>) { return made_up(); }).add_node(op, types, binding);
}

Binding binding_of(const KernelRequest& request, Program::Locator address) {
    static_assert(sizeof(kernels::Tally) == sizeof(Tally));
    Binding binding{.workspace = address(request.workspace),
                    .tallies = reinterpret_cast<kernels::Tally*>(address(request.tallies))};
    std::ranges::transform(request.inputs, std::back_inserter(binding.inputs), address);
    std::ranges::transform(request.outputs, std::back_inserter(binding.outputs), address);
    return binding;
}

} // namespace

Index covering(Index count) {
    return round_up(count,
                    std::max<Index>(16, static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(count))) / 4));
}

Selection rehearse(const Op& op, const Signature& types, const Machine& machine) {
    if (lowering_table().find(op) == nullptr) {
        return Unsupported{fmt::format("it has no kernel for {}", op.name())};
    }
    if (std::optional<Unsupported> refusal = refuse_types(op, types)) {
        return *refusal;
    }
    Selection selection = rehearse_one_size(op, types, machine);
    // A smaller product may be cut into other parts, which need more room.
    auto* choice = std::get_if<KernelChoice>(&selection);
    const Index capacity = choice == nullptr || op.products(types.inputs).empty() ? 0 : types.capacity().value_or(0);
    for (Index size = covering(1); size < capacity; size = covering(size + 1)) {
        const Selection smaller = rehearse_one_size(op, types.in_use({size, size, size}), machine);
        choice->workspace_bytes = std::max(choice->workspace_bytes, std::get<KernelChoice>(smaller).workspace_bytes);
    }
    return selection;
}

Selection Program::add_node(const Op& op, const Signature& types, const Binding& binding) {
    const LoweringTable::Entry* builder = lowering_table().find(op);
    ensure(builder != nullptr, "a planned op has a kernel builder");
    NodeWriter node(*this, types, binding);
    Outcome outcome = (*builder)(op, node);
    if (auto* refusal = std::get_if<Unsupported>(&outcome)) {
        return std::move(*refusal);
    }
    return KernelChoice{fmt::format("{}.{}", op.name(), machine_->gpu.backend),
                        std::get<std::string>(std::move(outcome)), node.workspace_bytes(), node.is_one_of_many()};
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
    launches_.emplace_back(ManyTensors<Entry>{table, std::ssize(entries), blocks});
}

std::vector<Launch> Program::launches_of(std::span<const KernelRequest> requests, Locator address) {
    for (const KernelRequest& request : requests) {
        const Selection written =
            add_node(*request.op, is_ragged(request) ? request.types.in_use(*request.counts) : request.types,
                     binding_of(request, address));
        const auto* choice = std::get_if<KernelChoice>(&written);
        ensure(choice != nullptr && choice->workspace_bytes <= request.choice.workspace_bytes,
               "the plan was made for this device");
    }
    std::apply([&](auto&... entries) { (launch_together(entries), ...); }, entries_);
    return std::move(launches_);
}

std::vector<KernelRequest> requests_of(std::span<const Task> tasks, const Device::Requests& request_of) {
    std::vector<KernelRequest> requests;
    for (const Task& task : tasks) {
        std::ranges::transform(task.steps, std::back_inserter(requests), request_of);
    }
    return requests;
}

} // namespace vernier::gpu
