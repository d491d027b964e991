#pragma once

#include "engine/cost/device_spec.h"
#include "engine/graph/op.h"

#include <algorithm>
#include <map>
#include <string>
#include <variant>

namespace vernier {

/// How a kernel is set up where that differs from its default: a value for some of its knobs.
using Settings = std::map<std::string, std::string>;

/// A value that one of a node's knobs can have in place of its default. It changes at most the order of sums.
struct Alternative {
    std::string knob;
    std::string value;
    double predicted = 1; ///< The node's time with it over its time without, by the backend's own model.
};

/// The value of a knob that takes whole numbers, if it is set.
inline std::optional<Index> number_set(const Settings& settings, const std::string& knob) {
    const auto found = settings.find(knob);
    return found == settings.end() ? std::nullopt : std::optional<Index>(std::stoll(found->second));
}

inline void add_numbers(std::vector<Alternative>& all, const std::string& knob, std::initializer_list<Index> values) {
    for (const Index value : values) {
        all.push_back({knob, std::to_string(value)});
    }
}

struct KernelChoice {
    std::string name;
    std::string reason; ///< Why this kernel, and how it is configured, in words for the user.
    Index workspace_bytes = 0;
    /// Whether one launch of it can run several steps, if they are consecutive and independent.
    bool takes_many = false;
    Settings settings;
    /// Whether it multiplies in the node's own narrow type, though the device's other kernels do not.
    bool is_native = false;
    Index library_bytes = 0; ///< What a library that it calls takes of the process, once and outside the plan.
};

struct Unsupported {
    std::string reason;
};

using Selection = std::variant<KernelChoice, Unsupported>;

/// Whether a kernel only reproduces the rounding of a type that it does not multiply in.
inline bool is_emulated(const Arithmetic& arithmetic, const KernelChoice& kernel, const DeviceSpec& device) {
    return !arithmetic.is_fp32() && !kernel.is_native &&
           std::ranges::count(device.native_inputs, arithmetic.input) == 0;
}

/// Steps that a GPU runs as one launch. It starts after the tasks before it on its stream, and those that it waits
/// for.
struct Task {
    std::vector<Index> steps;
    Index stream = 0;
    std::vector<Index> waits; ///< Earlier tasks, on other streams.
};

/// The half of a backend that needs no device: it says how each node would run, so a plan can be made anywhere.
class Target {
public:
    virtual ~Target() = default;

    [[nodiscard]] virtual const DeviceSpec& spec() const = 0;
    /// The least alignment, in bytes, that its kernels need of every tensor and workspace.
    [[nodiscard]] virtual Index alignment() const = 0;
    /// How many of a ragged axis's places its kernels run over, if they are to cover `count`.
    [[nodiscard]] virtual Index covering(Index count) const { return count; }
    /// The same question always gets the same answer.
    [[nodiscard]] virtual Selection select(const Op& op, const Signature& types) const = 0;

    /// What tuning may try for a node that select() takes. A device may still lack a library that one of them needs.
    [[nodiscard]] virtual std::vector<Alternative> alternatives(const Op& /*op*/, const Signature& /*types*/) const {
        return {};
    }
    /// For select_tuned(), which has found each setting among the alternatives. They may still not go together.
    [[nodiscard]] virtual Selection select_with(const Op& op, const Signature& types,
                                                const Settings& /*settings*/) const {
        return select(op, types);
    }
    /// The layout of an input that would spare the node's kernel a copy, and leave its results as they are.
    [[nodiscard]] virtual PanelLayout preferred_panels(const Op& /*op*/, const Signature& /*types*/,
                                                       Index /*input*/) const {
        return {};
    }
};

/// What the target selects. Throws an Error if it has no kernel.
KernelChoice require_kernel(const Target& target, const Op& op, const Signature& types);

} // namespace vernier
