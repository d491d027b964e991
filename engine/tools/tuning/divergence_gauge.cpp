#include "engine/tools/tuning/divergence_gauge.h"

#include <Eigen/Core>

#include <numeric>

namespace vernier {
namespace {

auto array_of(std::span<const float> values) {
    return Eigen::Map<const Eigen::ArrayXf>(values.data(), std::ssize(values));
}

} // namespace

DivergenceGauge::DivergenceGauge(const Workload& workload, std::span<const Row> rows, Monitor& monitor)
    : monitor_(&monitor),
      parameters_(workload.model->parameters()),
      classes_(language_model(*workload.model).config().vocabulary_size),
      batch_(language_model(*workload.model).config(), rows),
      model_(*workload.model, batch_, workload.config.device.open(monitor), {}, workload.config.seed) {
    for (Index row = 0; row < std::ssize(rows); ++row) {
        for (Index i = 0; i < std::ssize(rows[row].ids); ++i) {
            places_.push_back(row * batch_.states_of(0).type.shape[1] + i);
        }
    }
    expected_.resize(places_.size() * classes_);
    predict(0, {}, [&](Index token, Index first, std::span<const float> logits) {
        std::ranges::copy(logits, &expected_[token * classes_ + first]);
    });
    for (Index token = 0; token < std::ssize(places_); ++token) {
        Eigen::Map<Eigen::ArrayXf> row(&expected_[token * classes_], classes_);
        const float largest = row.maxCoeff();
        row -= normalizers_.emplace_back(largest + std::log((row - largest).exp().cast<double>().sum()));
        entropy_ -= (row.exp() * row).cast<double>().sum();
        row = row.exp();
    }
}

Frozen DivergenceGauge::as_frozen(const MatrixTypes& types) const {
    Frozen frozen;
    for (const ParameterSpec& spec : parameters_) {
        if (const auto type = types.find(spec.name); type != types.end()) {
            frozen[spec.name] = {type->second, spec.shape.columns()};
        }
    }
    return frozen;
}

void DivergenceGauge::predict(Index first, const Frozen& variant,
                              const std::function<void(Index, Index, std::span<const float>)>& take) {
    const Index head = stages() - 1;
    for (Index stage = first; stage < head; ++stage) {
        model_.run(stage, batch_.own_window(), *monitor_, variant);
    }
    std::vector<std::int32_t> window(batch_.own_window().size());
    for (Index start = 0; start < classes_; start += std::ssize(window)) {
        const Index count = std::min(std::ssize(window), classes_ - start);
        std::iota(window.begin(), window.begin() + count, static_cast<std::int32_t>(start));
        const std::span<const float> logits = model_.run(head, window, *monitor_, variant);
        for (Index token = 0; token < std::ssize(places_); ++token) {
            take(token, start, logits.subspan(places_[token] * window.size(), count));
        }
    }
}

double DivergenceGauge::divergence_from(Index stage, const MatrixTypes& types) {
    double sum = -entropy_;
    std::vector<double> totals(places_.size());
    predict(stage, as_frozen(types), [&](Index token, Index first, std::span<const float> logits) {
        const Eigen::ArrayXf logarithms = array_of(logits) - normalizers_[token];
        sum -= (array_of(std::span(expected_).subspan(token * classes_ + first, logits.size())) * logarithms)
                   .cast<double>()
                   .sum();
        totals[token] += logarithms.exp().cast<double>().sum();
    });
    for (const double total : totals) {
        sum += std::log(total);
    }
    return std::max(sum, 0.0) / static_cast<double>(places_.size());
}

double DivergenceGauge::measure(const MatrixTypes& types) {
    return divergence_from(0, types);
}

/// Each token has its own scale, as in the norm that reads it next.
std::map<std::string, double> DivergenceGauge::shares_in_layer(Index stage, const MatrixTypes& types) {
    const StreamedModel::Carried before = model_.carried();
    const Index width = batch_.states_of(stage).type.shape.columns();
    const std::vector<float> exact = model_.run(stage, batch_.own_window(), *monitor_);
    std::map<std::string, double> shares;
    double total = 0;
    for (const auto& entry : types) {
        model_.carried() = before;
        const std::span<const float> found = model_.run(stage, batch_.own_window(), *monitor_, as_frozen({entry}));
        double error = 0;
        for (const Index place : places_) {
            const auto states = array_of(std::span(exact).subspan(place * width, width));
            error += (array_of(found.subspan(place * width, width)) - states).square().sum() /
                     std::max(states.square().sum(), 1e-30F);
        }
        total += shares[entry.first] = error;
    }
    for (auto& [name, share] : shares) {
        share = total > 0 ? share / total : 0;
    }
    return shares;
}

std::map<std::string, double> DivergenceGauge::measure_each(const MatrixTypes& types,
                                                            const std::function<void()>& on_stage) {
    std::map<std::string, double> added;
    for (Index stage = 0; stage < stages(); ++stage) {
        MatrixTypes own = types; // A tied head goes with the embedding.
        std::erase_if(own, [&](const auto& entry) {
            return added.contains(entry.first) || !model_.plans()[stage]->graph.find(entry.first);
        });
        const StreamedModel::Carried before = model_.carried();
        const auto from_here = [&](const MatrixTypes& some) {
            const double divergence = divergence_from(stage, some);
            model_.carried() = before;
            return divergence;
        };
        if (stage == 0 || own.size() <= 1) {
            std::ranges::for_each(own, [&](const auto& entry) { added[entry.first] = from_here({entry}); });
        } else {
            const double of_layer = from_here(own);
            for (const auto& [name, share] : shares_in_layer(stage, own)) {
                added[name] = share * of_layer;
            }
            model_.carried() = before;
        }
        model_.run(stage, batch_.own_window(), *monitor_);
        on_stage();
    }
    return added;
}

} // namespace vernier
