#pragma once

#include "engine/graph/graph.h"

#include <map>
#include <set>

namespace vernier {

/// The parts that a model is cut into for measuring, by module path. Each holds what is below it and in no other part.
class Parts {
public:
    Parts() = default;
    /// Each layer, each child of a layer that multiplies matrices, and each module outside the layers.
    explicit Parts(const Graph& graph);

    /// A part comes before those inside it.
    [[nodiscard]] const std::set<std::string>& names() const { return names_; }
    /// The innermost that holds the module. Empty if none does.
    [[nodiscard]] std::string of(std::string module) const;
    /// The part that a part is inside of, or empty.
    [[nodiscard]] std::string around(const std::string& part) const;
    /// Whether a matrix product is in it, or in a part inside it.
    [[nodiscard]] bool multiplies(const std::string& part) const { return multiplying_.contains(part); }

private:
    std::set<std::string> names_;
    std::set<std::string> multiplying_;
};

/// Predicts the relative L2 error of a training step's gradient against fp32.
///
/// Roundings are taken to be independent, so their variances add. A part's gain says how much of its variance reaches
/// the gradient.
class ErrorModel {
public:
    /// Every gain is 1, which gives the order of magnitude.
    ErrorModel() = default;
    explicit ErrorModel(Parts parts) : parts_(std::move(parts)) {}

    /// `graph` had that error, and rounds in this part alone.
    void calibrate(const std::string& part, const Graph& graph, double error);
    [[nodiscard]] bool is_calibrated() const { return !gains_.empty(); }

    /// What each part adds to the square of the error.
    [[nodiscard]] std::map<std::string, double> squared_errors(const Graph& graph) const;
    [[nodiscard]] double predict(const Graph& graph) const;

private:
    Parts parts_;
    std::map<std::string, double> gains_;
};

} // namespace vernier
