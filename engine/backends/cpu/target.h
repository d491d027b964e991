#pragma once

#include "engine/backends/cpu/machine.h"
#include "engine/runtime/target.h"

namespace vernier::cpu {

/// The name must be one of `provider_names`.
Provider provider_named(std::string_view name);

/// What multiplies bf16 under the machine's provider.
kernels::Unit bf16_unit(const Machine& machine);

/// The device as one node's kernel builder sees it. The settings are among the node's choices().
Machine machine_for_node(const Machine& device, const Signature& types, const Settings& settings);

/// Each value that a knob of this node can have, with no prediction. It does not depend on the threads, so a tuned run
/// can be resumed with other ones.
std::vector<Alternative> choices(const Op& op, const Signature& types, const Machine& device);

class CpuTarget final : public Target {
public:
    explicit CpuTarget(const Machine& machine);

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] const DeviceSpec& spec() const override { return spec_; }
    [[nodiscard]] Index alignment() const override { return alignof(double); }
    [[nodiscard]] Selection select(const Op& op, const Signature& types) const override;
    [[nodiscard]] Selection select_with(const Op& op, const Signature& types, const Settings& settings) const override;
    [[nodiscard]] std::vector<Alternative> alternatives(const Op& op, const Signature& types) const override;
    [[nodiscard]] PanelLayout preferred_panels(const Op& op, const Signature& types, Index input) const override;

private:
    Machine machine_;
    DeviceSpec spec_;
};

} // namespace vernier::cpu
