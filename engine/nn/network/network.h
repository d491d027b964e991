#pragma once

#include "engine/core/index.h"

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace vernier::network {

using Attributes = std::map<std::string, std::variant<double, std::string>, std::less<>>;

/// One tensor of a network, and how it is made from earlier ones.
struct Step {
    std::string name; ///< A dotted path, whose start is its module.
    std::string layer_kind;
    std::vector<Index> operands;
    Attributes attributes;

    [[nodiscard]] std::string module() const;
    /// "head.weight (parameter)"
    [[nodiscard]] std::string title() const { return name + " (" + layer_kind + ")"; }
    // The attribute must be one of the layer kind's.
    [[nodiscard]] double number(std::string_view key) const { return std::get<double>(attributes.find(key)->second); }
    [[nodiscard]] Index whole(std::string_view key) const { return static_cast<Index>(number(key)); }
    [[nodiscard]] const std::string& text(std::string_view key) const {
        return std::get<std::string>(attributes.find(key)->second);
    }
};

/// A model as its author wrote it, with most sizes still unknown. Each call throws an Error if it is given what no
/// network can have, and then changes nothing.
class Network {
public:
    static constexpr Index most_steps = 100'000;

    /// Returns its place.
    Index add(Step step);
    void add_output(const std::string& name, Index step);
    void set_loss(Index step);
    void add_update(Index state, Index next);

    [[nodiscard]] const Step& operator[](Index step) const { return steps_[step]; }
    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
    [[nodiscard]] std::optional<Index> find(const std::string& name) const;
    [[nodiscard]] const std::map<std::string, Index>& outputs() const { return outputs_; }
    [[nodiscard]] std::optional<Index> loss() const { return loss_; }
    /// For a state, what it becomes after each training micro-batch.
    [[nodiscard]] const std::map<Index, Index>& updates() const { return updates_; }

private:
    void check_name(const Step& step) const;

    std::vector<Step> steps_;
    std::map<std::string, Index> places_;
    std::map<std::string, Index> outputs_;
    std::optional<Index> loss_;
    std::map<Index, Index> updates_;
};

} // namespace vernier::network
