#pragma once

#include "engine/ops/term.h"
#include "engine/planner/objective.h"

namespace vernier::objectives {

using ops::Term;

/// The base of the objectives that learn from whole answers, each of which need only give the loss of one row. It has
/// no dropout, which would make the model differ from its reference before it had learned anything.
class Preference : public Objective {
public:
    struct Needs {
        bool pairs = true;     ///< If not, a row has one answer.
        bool reference = true; ///< The model as the run began.
        bool prompt = false;   ///< The log-probability of the chosen sequence's other tokens.
    };

    Preference(const ObjectiveSetup& setup, Needs needs);

    [[nodiscard]] Graph build(Purpose purpose, const BatchShape& shape, std::optional<double> dropout) const override;
    Counts collate(const MicroBatch& batch, const BatchShape& shape, const Ports& inputs) const override;
    [[nodiscard]] Index count(std::span<const Row> rows) const override { return std::ssize(rows); }
    void rehearse(std::span<const Row> rows, const Rehearsal& rehearsal) override;
    [[nodiscard]] std::span<const std::string_view> metrics() const override;
    [[nodiscard]] Reference* reference() override { return needs_.reference ? &reference_ : nullptr; }
    void measure(const MicroBatch& batch, const Ports& outputs, MetricSums& sums) const override;

protected:
    template <class Number>
    struct Answer {
        Number log_prob;  ///< The sum over its targets.
        Number reference; ///< The same by the reference model.
        Number targets;   ///< 0 if the row has no such answer.

        [[nodiscard]] Number log_ratio() const { return log_prob - reference; }
    };

    /// One row, as terms of its loss or as they were measured.
    template <class Number>
    struct Judged {
        Answer<Number> chosen, rejected;
        Number prompt;
        Number of_batch; ///< What batch_term() gave.
    };

    [[nodiscard]] virtual Term loss(const Judged<Term>& row) const = 0;
    virtual void measure_row(const Judged<double>& row, MetricSums& sums) const = 0;
    /// A number that depends on more than one row, and has no gradient.
    [[nodiscard]] virtual double batch_term(const MicroBatch& /*batch*/) const { return 0; }

    [[nodiscard]] double beta() const { return beta_; }
    /// Adds each answer's log-probability and reward, and whether the chosen one's is the higher. An answer that
    /// the row lacks has the reward that the other is judged against.
    static void measure_rewards(const Judged<double>& row, double chosen, double rejected, MetricSums& sums);

    using LogProbs = std::array<float, 2>; ///< Of the chosen and the rejected answer.
    /// By the model as it is, for the rows of all ranks. Each rank runs its own.
    [[nodiscard]] std::vector<LogProbs> log_probs(std::span<const Row> rows, const Rehearsal& rehearsal,
                                                  bool of_reference = false) const;
    /// Zeros, if it has not been measured.
    [[nodiscard]] LogProbs reference_of(const Row& row) const;

private:
    [[nodiscard]] BatchShape ragged(const BatchShape& shape) const;
    Counts lay_out(std::span<const Row> rows, Index slots, const Ports& inputs, bool has_adapters) const;

    const DecoderConfig* model_;
    Needs needs_;
    double beta_;
    Reference reference_;
};

} // namespace vernier::objectives
