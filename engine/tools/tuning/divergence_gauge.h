#pragma once

#include "engine/models/gguf/export.h"
#include "engine/planner/resolve.h"
#include "engine/tools/checks/streamed_model.h"

namespace vernier {

/// Measures how far the predictions of a model with some matrices in other types are from those of the model as it is:
/// the mean KL divergence over all tokens of some rows, in nats. It holds one layer's weights at a time.
class DivergenceGauge {
public:
    /// Both must outlive it. The model's weights are bound.
    DivergenceGauge(const Workload& workload, std::span<const Row> rows, Monitor& monitor);

    [[nodiscard]] Index stages() const { return std::ssize(batch_.stages()); }
    [[nodiscard]] double measure(const MatrixTypes& types);
    /// What each matrix adds if it alone has its type. That of a whole layer is measured, and shared among its matrices
    /// by how much each alone changes the layer's output. It calls `on_stage` after each.
    [[nodiscard]] std::map<std::string, double> measure_each(const MatrixTypes& types,
                                                             const std::function<void()>& on_stage);

private:
    [[nodiscard]] Frozen as_frozen(const MatrixTypes& types) const;
    /// Runs the stages from `first` on, and hands on each token's logits for one window after another.
    void predict(Index first, const Frozen& variant,
                 const std::function<void(Index token, Index first_class, std::span<const float>)>& take);
    [[nodiscard]] double divergence_from(Index stage, const MatrixTypes& types);
    [[nodiscard]] std::map<std::string, double> shares_in_layer(Index stage, const MatrixTypes& types);

    Monitor* monitor_;
    std::vector<ParameterSpec> parameters_;
    Index classes_;
    StagedBatch batch_;
    StreamedModel model_;
    std::vector<Index> places_;      ///< Of the tokens that are no padding.
    std::vector<float> expected_;    ///< The probability of each class, for each of them.
    std::vector<float> normalizers_; ///< What its logits exceed the logarithms of those by.
    double entropy_ = 0;
};

} // namespace vernier
