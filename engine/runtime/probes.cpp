#include "engine/runtime/probes.h"

#include "engine/core/error.h"

#include <algorithm>

namespace vernier {
namespace {

/// The statistics of one tensor, as they lie on the device.
struct Findings {
    std::array<std::int32_t, ops::Statistics::bins> bins;
    alignas(64) float largest;
};

constexpr Index findings_bytes = sizeof(Findings);
constexpr Index tally_bytes = sizeof(Tally);

TensorNumerics numerics_of(const Executable& executable, ValueId id, const Findings& findings, const Tally& tally) {
    const Plan& plan = executable.plan();
    const Value& value = plan.graph[id];
    const Decision* decision = plan.decisions.of(value.name);
    // The head's loss makes its gradients in the forward phase.
    const bool is_gradient = decision != nullptr && (decision->site.aspect == Aspect::Gradients ||
                                                     decision->site.aspect == Aspect::ActivationGradients);
    const auto is_filled = [](std::int32_t count) { return count > 0; };
    const std::span ordinary = std::span(findings.bins).subspan(1, ops::Statistics::bins - 2);
    const auto first = std::ranges::find_if(ordinary, is_filled);
    const auto last = std::max(first, std::find_if(ordinary.rbegin(), ordinary.rend(), is_filled).base());
    return {.name = decision != nullptr ? decision->site.name : value.name,
            .dtype = value.type.dtype,
            .phase = is_gradient ? Phase::Backward : value.origin.phase,
            .elements = executable.type_of(id).shape.elements(),
            .zeros = findings.bins.front(),
            .non_finite = findings.bins.back(),
            .largest = findings.largest,
            .losses = tally,
            .least_exponent =
                first == last ? 0 : static_cast<int>(first - ordinary.begin()) + 1 - ops::Statistics::exponent_bias,
            .histogram = {first, last}};
}

} // namespace

std::optional<double> TensorNumerics::share_rounded_away() const {
    if (losses.updates == 0) {
        return std::nullopt;
    }
    return static_cast<double>(losses.rounded_away) / static_cast<double>(losses.updates);
}

Probes::Probes(Executable& executable) : executable_(&executable) {
    const Plan& plan = executable.plan();
    Device& device = executable.device();
    tallies_ = device.allocate(std::ssize(plan.graph.values()) * tally_bytes, plan.alignment);
    for (const ValueId id : plan.graph.sources(Role::Parameter)) {
        plan_probe(id, -1);
    }
    for (Index step = 0; step < executable.steps(); ++step) {
        const Node& node = plan.graph.nodes()[step];
        if (node.op->is_view()) {
            kernels_.emplace_back();
            continue;
        }
        KernelRequest request = executable.request(step);
        request.tallies = tallies_of(node);
        kernels_.push_back(device.prepare(request));
        // What is exchanged has been probed as this rank made it, and cannot be read while it is being summed.
        for (const ValueId output : node.op->is_collective() ? std::vector<ValueId>{} : node.outputs) {
            plan_probe(output, step);
        }
    }

    Index workspace_bytes = 0;
    for (const Probe& probe : probes_) {
        workspace_bytes = std::max(workspace_bytes, probe.request.choice.workspace_bytes);
    }
    workspace_ = device.allocate(workspace_bytes, plan.alignment);
    findings_ = device.allocate(std::ssize(probes_) * findings_bytes, alignof(Findings));
    for (Index i = 0; i < std::ssize(probes_); ++i) {
        KernelRequest& request = probes_[i].request;
        const BufferView findings{findings_.get(), i * findings_bytes, findings_bytes};
        request.outputs = {findings.part(0, sizeof(Findings::bins)),
                           findings.part(offsetof(Findings, largest), sizeof(float))};
        request.workspace = {workspace_.get(), 0, request.choice.workspace_bytes};
        probes_[i].kernel = device.prepare(request);
    }
}

void Probes::plan_probe(ValueId value, Index step) {
    TensorType type = executable_->plan().graph[value].type;
    type.panels = {}; // Statistics do not care in what order the elements lie.
    if (!is_float(type.dtype) || is_block(type.dtype) || executable_->plan().graph[value].origin.recomputed) {
        return;
    }
    const Signature types{{type}, stats_.infer(as_reals({type}))};
    const Selection selection = executable_->device().target().select(stats_, types);
    ensure(std::holds_alternative<KernelChoice>(selection), "a device can probe whatever it can store");
    probes_.push_back({value, step, {&stats_, types, std::get<KernelChoice>(selection), {executable_->view(value)}}});
    probes_.back().request.counts = &executable_->counts();
}

BufferView Probes::tallies_of(const Node& node) const {
    // A node's outputs are consecutive values.
    return {tallies_.get(), index_of(node.outputs[0]) * tally_bytes, std::ssize(node.outputs) * tally_bytes};
}

void Probes::run_steps(Index first, Index end) {
    Stream& stream = executable_->stream();
    if (first == 0) {
        stream.fill({tallies_.get(), 0, std::ssize(executable_->plan().graph.values()) * tally_bytes}, std::byte{0});
    }
    auto probe = std::ranges::lower_bound(probes_, first == 0 ? -1 : first, {}, &Probe::step);
    const auto probe_up_to = [&](Index step) {
        for (; probe != probes_.end() && probe->step < step; ++probe) {
            stream.launch(*probe->kernel);
        }
    };
    for (Index step = first; step < end; ++step) {
        probe_up_to(step);
        if (executable_->runs(step, first, end)) {
            executable_->launch(step, *kernels_[step]);
        }
    }
    probe_up_to(end);
    steps_run_ = end;
}

std::vector<Probes::Reading> Probes::readings() {
    const Plan& plan = executable_->plan();
    std::vector<Findings> findings(probes_.size());
    std::vector<Tally> tallies(plan.graph.values().size());
    Stream& stream = executable_->stream();
    stream.download({findings_.get(), 0, std::ssize(findings) * findings_bytes},
                    std::as_writable_bytes(std::span(findings)));
    stream.download({tallies_.get(), 0, std::ssize(tallies) * tally_bytes}, std::as_writable_bytes(std::span(tallies)));
    stream.wait();
    std::vector<Reading> all;
    for (std::size_t i = 0; i < probes_.size() && probes_[i].step < steps_run_; ++i) {
        const ValueId id = probes_[i].value;
        all.push_back({id, numerics_of(*executable_, id, findings[i], tallies[index_of(id)])});
    }
    return all;
}

} // namespace vernier
