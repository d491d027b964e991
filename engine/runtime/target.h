#pragma once

#include "engine/cost/device_spec.h"
#include "engine/graph/op.h"

#include <string>
#include <variant>

namespace vernier {

struct KernelChoice {
    std::string name;
    std::string reason; ///< Why this kernel, and how it is configured, in words for the user.
    Index workspace_bytes = 0;
};

struct Unsupported {
    std::string reason;
};

using Selection = std::variant<KernelChoice, Unsupported>;

/// The half of a backend that needs no device: it says how each node would run, so a plan can be made anywhere.
class Target {
public:
    virtual ~Target() = default;

    [[nodiscard]] virtual const DeviceSpec& spec() const = 0;
    /// The least alignment, in bytes, that its kernels need of every tensor and workspace.
    [[nodiscard]] virtual Index alignment() const = 0;
    /// The same question always gets the same answer.
    [[nodiscard]] virtual Selection select(const Op& op, const Signature& types) const = 0;
};

} // namespace vernier
