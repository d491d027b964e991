#pragma once

#include "engine/results/numerics_record.h"
#include "engine/results/profile.h"

namespace vernier::views {

/// What has been measured of a model, for views that lay it over a plan.
class Readings {
public:
    /// Null for none.
    void set_stats(const NumericsRecord* record);
    void set_profile(const Profile* profile);

    [[nodiscard]] Index probed_step() const { return probed_step_; }
    [[nodiscard]] bool has_stats() const { return !tensors_.empty(); }
    [[nodiscard]] const TensorNumerics* numerics_of(const Plan& plan, ValueId value) const;

    /// Whether a plan with the same work as this one was profiled.
    [[nodiscard]] bool has_profile_of(const Plan& plan) const;
    /// That of the node's op, in any layer. Null if it has none.
    [[nodiscard]] const ProfileRow* row_of(const Node& node) const;

private:
    Index probed_step_ = 0;
    std::map<std::string, TensorNumerics> tensors_;
    PlanPtr profiled_;
    std::map<decltype(ProfileRow().identity()), ProfileRow> ops_;
};

inline constexpr double most_underflow = 0.01;
inline constexpr double most_lost_updates = 0.1;

enum class Health : std::uint8_t {
    Sound,
    Losing, ///< More of its values underflow than that, or more of its updates are rounded away.
    Broken, ///< Some overflow, or are not finite.
};

Health health_of(const TensorNumerics& tensor);

} // namespace vernier::views
