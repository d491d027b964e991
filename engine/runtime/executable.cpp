#include "engine/runtime/executable.h"

#include "engine/core/error.h"

#include <algorithm>

namespace vernier {

Executable::Executable(PlanPtr plan, Memory& memory)
    : plan_(std::move(plan)), memory_(&memory), counts_(plan_->capacity) {
    for (const Arena arena : all_arenas) {
        ensure(plan_->arenas[arena].bytes <= memory.view(arena).bytes, "the memory was made for the plan");
    }
    for (Index step = 0; step < std::ssize(plan_->steps); ++step) {
        kernels_.push_back(plan_->graph.nodes()[step].op->is_view() ? nullptr : device().prepare(request(step)));
    }
    if (plan_->canary_bytes > 0) {
        check_.emplace(*plan_, memory);
        return;
    }
    for (const Task& sweep : plan_->sweeps) {
        sweeps_[sweep.steps.front()] = {device().record({&sweep, 1}, [&](Index step) { return request(step); }),
                                        sweep.steps.back() + 1};
    }
    record_until(steps());
    if (!plan_->graph.sources(Role::Gradient).empty()) {
        record_until(plan_->first_optimizer_step());
    }
}

void Executable::record_until(Index end) {
    const auto last = std::ranges::find_if(plan_->tasks, [&](const Task& task) { return task.steps.back() >= end; });
    if (last != plan_->tasks.begin()) {
        recordings_[end] = device().record({plan_->tasks.begin(), last}, [&](Index step) {
            KernelRequest made = request(step);
            made.exchanges = runs(step, 0, end);
            return made;
        });
    }
}

KernelRequest Executable::request(Index step) const {
    const Node& node = plan_->graph.nodes()[step];
    const std::optional<Index> workspace = plan_->steps[step].workspace_slot;
    return {node.op.get(),
            plan_->graph.signature(node),
            plan_->steps[step].kernel,
            views(node.inputs),
            views(node.outputs),
            workspace ? memory_->view(plan_->slots[*workspace]) : BufferView{},
            {},
            true,
            &counts_};
}

void Executable::set_counts(const Counts& counts) {
    for (const auto count : {&Counts::tokens, &Counts::targets, &Counts::sequence_tokens}) {
        counts_.*count =
            std::min(device().target().covering(std::max<Index>(counts.*count, 1)), plan_->capacity.*count);
    }
}

ValueId Executable::find(std::string_view name) const {
    const std::optional<ValueId> value = plan_->graph.find(name);
    if (!value) {
        internal_fault(fmt::format("the plan has no value named {}", name));
    }
    return *value;
}

void Executable::write(ValueId value, std::span<const std::byte> from) {
    stream().upload(from, view(value));
}

void Executable::read(ValueId value, std::span<std::byte> to) {
    stream().download(view(value), to);
}

void Executable::run_steps(Index first, Index end) {
    if (const auto recording = recordings_.find(end); first == 0 && recording != recordings_.end()) {
        stream().launch(*recording->second);
        return;
    }
    for (Index step = first; step < end; ++step) {
        if (const auto sweep = sweeps_.find(step); sweep != sweeps_.end() && sweep->second.second <= end) {
            stream().launch(*sweep->second.first);
            step = sweep->second.second - 1;
        } else if (runs(step, first, end)) {
            launch(step, *kernels_[step]);
        }
    }
}

bool Executable::runs(Index step, Index first, Index end) const {
    return kernels_[step] && (end - first == steps() || !plan_->graph.nodes()[step].op->is_collective());
}

void Executable::launch(Index step, const Kernel& kernel) {
    if (check_) {
        check_->launch(step, kernel);
    } else {
        stream().launch(kernel);
    }
}

std::vector<BufferView> Executable::views(const std::vector<ValueId>& values) const {
    std::vector<BufferView> result;
    result.reserve(values.size());
    for (const ValueId value : values) {
        result.push_back(view(value));
    }
    return result;
}

} // namespace vernier
