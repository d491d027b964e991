#include "engine/train/objectives/preference.h"

namespace vernier::objectives {
namespace {

/// Odds ratio preference optimisation (Hong et al., 2024): supervised tuning on the chosen sequence, plus beta times a
/// penalty on the odds of the rejected answer's mean token against the chosen one's. It needs no reference. As in the
/// authors' code and in TRL, the supervised part takes in the prompt, and is a mean over each batch's tokens.
class Orpo final : public Preference {
public:
    explicit Orpo(const ObjectiveSetup& setup) : Preference(setup, {.reference = false, .prompt = true}) {}

private:
    /// log(p / (1 - p)). With t = tanh(-log(p) / 2), 1 - p is 2 t / (1 + t), which does not cancel as p nears 1.
    static Term log_odds(const Answer<Term>& answer) {
        const Term surprise = at_least(1e-9, -answer.log_prob / at_least(1, answer.targets));
        const Term t = tanh(0.5 * surprise);
        return -surprise - log(2 * t / (1 + t));
    }

    [[nodiscard]] Term loss(const Judged<Term>& row) const override {
        return beta() * softplus(log_odds(row.rejected) - log_odds(row.chosen)) -
               row.of_batch * (row.prompt + row.chosen.log_prob);
    }

    /// One over the mean number of tokens that are predicted in a chosen sequence.
    [[nodiscard]] double batch_term(const MicroBatch& batch) const override {
        Index predicted = 0;
        for (const Row& row : batch.whole) {
            predicted += row.answers.value_or(Answers{}).rejected - 1;
        }
        return static_cast<double>(batch.whole.size()) / static_cast<double>(predicted);
    }

    void measure_row(const Judged<double>& row, MetricSums& sums) const override {
        Judged<double> mean = row;
        mean.chosen.log_prob /= row.chosen.targets;
        mean.rejected.log_prob /= row.rejected.targets;
        measure_rewards(mean, beta() * mean.chosen.log_prob, beta() * mean.rejected.log_prob, sums);
        sums.add(metric::nll, -row.of_batch * (row.prompt + row.chosen.log_prob));
    }
};

} // namespace

extern const ObjectiveKind orpo{"orpo", make_objective<Orpo>, RowForm::Pairs, {"beta"}, 0.5};

} // namespace vernier::objectives
