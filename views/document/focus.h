#pragma once

#include "engine/runtime/plan.h"

#include <QObject>

namespace vernier::views {

/// A module or a tensor, by names that mean the same in every plan of a model.
struct Pick {
    std::string module;        ///< A star stands for any layer. For a tensor, the one that it comes from.
    std::string tensor;        ///< As the graph names it. Empty if a module is picked.
    std::string site;          ///< As the policy and the tensor statistics name it.
    std::optional<Index> step; ///< Of the focus's plan: the one that writes the tensor, or else first reads it.

    [[nodiscard]] bool is_module() const { return tensor.empty() && !module.empty(); }
    /// Whether a module is picked, and `path` is that one or lies in it. Either may have a star.
    [[nodiscard]] bool covers(const std::string& path) const;
    [[nodiscard]] bool holds(const Value& value) const { return value.name == tensor || covers(value.origin.module); }
    [[nodiscard]] bool holds(const Site& other) const { return other.name == site || covers(other.place.module); }

    bool operator==(const Pick&) const = default;
};

/// The window's one selection. Every view sets it, and every view follows it.
class Focus : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    [[nodiscard]] const Pick& pick() const { return pick_; }
    [[nodiscard]] const PlanPtr& plan() const { return plan_; }
    /// The node of the pick's step, or null.
    [[nodiscard]] const Node* node() const;

    /// What is picked stays so. Null clears both.
    void set_plan(PlanPtr plan);
    /// By either of its names. `module` is for one that the plan may not have, because it is fused away.
    void pick_tensor(const std::string& name, const std::string& module = {});
    /// An empty path picks nothing.
    void pick_module(const std::string& path);

Q_SIGNALS:
    /// The user has picked something, so views should bring it into sight.
    void picked();
    /// Follows picked(), and also a change of the plan.
    void changed();

private:
    [[nodiscard]] Pick find_tensor(const std::string& name, const std::string& module) const;
    void set(Pick pick);

    PlanPtr plan_;
    Pick pick_;
    bool is_telling_ = false; ///< A view that follows moves its own selection, and that is no new pick.
};

} // namespace vernier::views
