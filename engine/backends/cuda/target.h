#pragma once

#include "engine/backends/cuda/machine.h"
#include "engine/runtime/target.h"

namespace vernier::cuda {

/// What a process takes on a GPU before it loads anything. This is an allowance, and has not been measured.
constexpr Index context_bytes = Index{512} << 20;

class GpuTarget final : public Target {
public:
    GpuTarget(Machine machine, Index streams);

    [[nodiscard]] const Machine& machine() const { return machine_; }
    [[nodiscard]] const DeviceSpec& spec() const override { return spec_; }
    [[nodiscard]] Index alignment() const override { return gpu::operand_alignment; }
    [[nodiscard]] Index covering(Index count) const override { return gpu::covering(count); }
    [[nodiscard]] Selection select(const Op& op, const Signature& types) const override;
    [[nodiscard]] Selection select_with(const Op& op, const Signature& types, const Settings& settings) const override;
    [[nodiscard]] std::vector<Alternative> alternatives(const Op& op, const Signature& types) const override;

private:
    Machine machine_;
    DeviceSpec spec_;
};

} // namespace vernier::cuda
