#pragma once

#include "engine/backends/cpu/machine.h"
#include "engine/runtime/target.h"

namespace vernier::cpu {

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
