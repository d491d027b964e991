#include "engine/train/objectives/preference.h"

namespace vernier::objectives {
namespace {

/// Direct preference optimisation (Rafailov et al., 2023). An answer's reward is beta times how much more likely it has
/// grown, as a logarithm, and the loss is that of a logistic model of which answer is chosen.
class Dpo final : public Preference {
public:
    explicit Dpo(const ObjectiveSetup& setup) : Preference(setup, {}) {}

private:
    [[nodiscard]] Term loss(const Judged<Term>& row) const override {
        return softplus(-beta() * (row.chosen.log_ratio() - row.rejected.log_ratio()));
    }

    void measure_row(const Judged<double>& row, MetricSums& sums) const override {
        measure_rewards(row, beta() * row.chosen.log_ratio(), beta() * row.rejected.log_ratio(), sums);
    }
};

} // namespace

extern const ObjectiveKind dpo{"dpo", make_objective<Dpo>, RowForm::Pairs, {"beta"}, 0.1};

} // namespace vernier::objectives
