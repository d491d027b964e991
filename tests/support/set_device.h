#pragma once

#include "engine/runtime/tuning.h"
#include "tests/support/forwarding_device.h"

#include <set>

namespace vernier::testing {

/// Gives one setting to every node that takes it, and notes what the nodes offer.
class SetTarget final : public Target {
public:
    explicit SetTarget(const Target& real) : real_(&real) {}

    [[nodiscard]] const DeviceSpec& spec() const override { return real_->spec(); }
    [[nodiscard]] Index alignment() const override { return real_->alignment(); }

    [[nodiscard]] Selection select(const Op& op, const Signature& types) const override {
        Selection usual = real_->select(op, types);
        if (std::holds_alternative<Unsupported>(usual)) {
            return usual;
        }
        for (const Alternative& each : real_->alternatives(op, types)) {
            const Settings one{{each.knob, each.value}};
            const Selection other = select_tuned(*real_, op, types, one);
            const auto* choice = std::get_if<KernelChoice>(&other);
            if (choice != nullptr && choice->reason != std::get<KernelChoice>(usual).reason) {
                offered.insert(one);
            }
        }
        Selection tuned = select_tuned(*real_, op, types, setting);
        return std::holds_alternative<KernelChoice>(tuned) ? tuned : usual;
    }

    Settings setting;
    mutable std::set<Settings> offered; ///< Those that change some kernel.

private:
    const Target* real_;
};

struct SetDevice final : ForwardingDevice {
    using ForwardingDevice::ForwardingDevice;

    [[nodiscard]] const Target& target() const override { return set; }

    SetTarget set{ForwardingDevice::target()};
};

} // namespace vernier::testing
