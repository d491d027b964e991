#include "engine/data/records/preference_row.h"
#include "engine/train/objectives/preference.h"

namespace vernier::objectives {
namespace {

/// Kahneman-Tversky optimisation (Ethayarajh et al., 2024). Each answer is judged by itself, against how far the model
/// has moved from its reference on answers that belong to other prompts: an estimate of their KL divergence.
class Kto final : public Preference {
public:
    explicit Kto(const ObjectiveSetup& setup)
        : Preference(setup, {.pairs = false}),
          desirable_weight_(setup.options.desirable_weight.value_or(1)),
          undesirable_weight_(setup.options.undesirable_weight.value_or(1)) {
        if (setup.options.batch < 2) {
            throw bad_input(
                "--objective kto compares each answer with another of its batch, so --batch must be at least 2; "
                "--budget cuts a batch into parts that fit");
        }
        setup.options.desirable_weight = desirable_weight_;
        setup.options.undesirable_weight = undesirable_weight_;
    }

    /// As in TRL, a prompt gets the answer of the row before it in its batch, and an estimate is the mean over as many
    /// batches as there are ranks.
    void rehearse(std::span<const Row> rows, const Rehearsal& rehearsal) override {
        std::vector<PreferenceRow> others;
        for (Index i = 0; i < std::ssize(rows); ++i) {
            const Index place = i % rehearsal.shape.rows;
            const std::span batch = first_of(rows.subspan(i - place), rehearsal.shape.rows);
            others.push_back(
                mismatched(rows[i], place > 0 ? batch[place - 1] : batch.back(), longest(rehearsal.shape)));
        }
        std::vector<Row> mixed;
        std::ranges::transform(others, std::back_inserter(mixed), &PreferenceRow::row);
        Preference::rehearse(rows, rehearsal);
        Preference::rehearse(mixed, rehearsal);
        if (!rehearsal.is_for_reference) {
            estimate_divergences(mixed, rehearsal);
        }
    }

private:
    static Index longest(const BatchShape& shape) {
        return shape.is_ragged() ? std::min(shape.row_tokens, shape.tokens) : shape.row_tokens;
    }

    void estimate_divergences(std::span<const Row> mixed, const Rehearsal& rehearsal) {
        const std::vector<LogProbs> now = log_probs(mixed, rehearsal);
        const Index together = rehearsal.shape.rows * rehearsal.group->ranks();
        divergences_.clear();
        for (Index first = 0; first < std::ssize(mixed); first += together) {
            const Index count = std::min(together, std::ssize(mixed) - first);
            double sum = 0;
            for (Index i = first; i < first + count; ++i) {
                sum += now[i][0] - reference_of(mixed[i])[0];
            }
            divergences_.insert(divergences_.end(), count, std::max(sum / static_cast<double>(count), 0.0));
        }
    }

    /// A batch that is only prefetched has none yet.
    [[nodiscard]] double batch_term(const MicroBatch& batch) const override {
        return batch.first < std::ssize(divergences_) ? divergences_[batch.first] : 0;
    }

    [[nodiscard]] Term loss(const Judged<Term>& row) const override {
        const Term divergence = row.of_batch;
        return where(row.chosen.targets > 0,
                     desirable_weight_ * sigmoid(beta() * (divergence - row.chosen.log_ratio())),
                     undesirable_weight_ * sigmoid(beta() * (row.rejected.log_ratio() - divergence)));
    }

    void measure_row(const Judged<double>& row, MetricSums& sums) const override {
        const auto reward = [&](const Answer<double>& answer) {
            return beta() * (answer.targets > 0 ? answer.log_ratio() : row.of_batch);
        };
        measure_rewards(row, reward(row.chosen), reward(row.rejected), sums);
        sums.add(metric::kl, row.of_batch);
    }

    double desirable_weight_, undesirable_weight_;
    std::vector<double> divergences_; ///< For each row of the step.
};

} // namespace

extern const ObjectiveKind kto{
    "kto", make_objective<Kto>, RowForm::Verdicts, {"beta", "desirable_weight", "undesirable_weight"}, 0.5};

} // namespace vernier::objectives
