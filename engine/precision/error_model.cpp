#include "engine/precision/error_model.h"

#include "engine/core/rounding.h"
#include "engine/precision/policy.h"

#include <cmath>

namespace vernier {
namespace {

/// The mean square of the relative error of rounding to nearest, for magnitudes spread evenly over their logarithm.
/// A block format makes another model, whose own gradient is the one to compare with.
double variance_of(DType dtype) {
    return is_float(dtype) && dtype != DType::F32 && !is_block(dtype)
               ? 0.18 * std::pow(format_of(dtype).unit_roundoff(), 2)
               : 0;
}

double product_variance(const Graph& graph, const Node& node) {
    // A narrow sum is rounded many times over.
    constexpr double roundings_of_a_sum = 32;
    double variance = roundings_of_a_sum * variance_of(node.arithmetic.accumulation);
    for (const Index i : node.op->product_operands()) {
        variance += variance_of(node.arithmetic.rounding_of(graph[node.inputs[i]].type.dtype).value_or(DType::F32));
    }
    return variance;
}

std::map<std::string, double> variances(const Graph& graph, const Parts& parts) {
    std::map<std::string, double> by_part;
    double parameters = 0;
    for (const ValueId id : graph.sources(Role::Parameter)) {
        by_part[parts.of(graph[id].origin.module)] += variance_of(graph[id].type.dtype);
        parameters += static_cast<double>(graph[id].type.shape.elements());
    }
    for (const Node& node : graph.nodes()) {
        if (node.origin.phase == Phase::Optimizer || node.op->is_view()) {
            continue;
        }
        double& variance = by_part[parts.of(node.origin.module)];
        variance += product_variance(graph, node);
        for (const ValueId id : node.outputs) {
            // Nothing is computed from a parameter's gradient, so its rounding counts only by its share of the whole.
            const double reach = graph[id].role == Role::Gradient
                                     ? static_cast<double>(graph[id].type.shape.elements()) / parameters
                                     : 1;
            variance += reach * variance_of(graph[id].type.dtype);
        }
    }
    return by_part;
}

} // namespace

Parts::Parts(const Graph& graph) {
    for (const Node& node : graph.nodes()) {
        const std::string& module = node.origin.module;
        const std::string layer = Place{module}.layer_path();
        names_.insert(layer.empty() ? module : layer);
        if (!layer.empty() && !node.op->product_operands().empty()) {
            names_.insert(module.substr(0, module.find('.', layer.size() + 1)));
        }
    }
    names_.erase("");
    for (const Node& node : graph.nodes()) {
        for (std::string part = of(node.origin.module); !part.empty() && !node.op->product_operands().empty();
             part = around(part)) {
            multiplying_.insert(part);
        }
    }
}

std::string Parts::of(std::string module) const {
    return module.empty() || names_.contains(module) ? std::move(module) : around(module);
}

std::string Parts::around(const std::string& part) const {
    const std::size_t dot = part.rfind('.');
    return dot == std::string::npos ? "" : of(part.substr(0, dot));
}

void ErrorModel::calibrate(const std::string& part, const Graph& graph, double error) {
    const double variance = variances(graph, parts_)[part];
    gains_[part] = variance > 0 ? error * error / variance : 0;
}

std::map<std::string, double> ErrorModel::squared_errors(const Graph& graph) const {
    std::map<std::string, double> by_part = variances(graph, parts_);
    for (auto& [part, variance] : by_part) {
        if (const auto gain = gains_.find(part); gain != gains_.end() && variance > 0) {
            variance *= gain->second;
        }
    }
    return by_part;
}

double ErrorModel::predict(const Graph& graph) const {
    double sum = 0;
    for (const auto& [part, squared] : squared_errors(graph)) {
        sum += squared;
    }
    return std::sqrt(sum);
}

} // namespace vernier
