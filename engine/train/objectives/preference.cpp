#include "engine/train/objectives/preference.h"

#include "engine/core/random.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/einsum.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"
#include "engine/ops/map.h"

#include <cmath>

namespace vernier::objectives {
namespace {

/// The ports of one part of each row. All but `rows` have a number for each row, and one more that stays zero.
struct Segment {
    const char* rows; ///< For each target: its row, if it is in this part.
    const char* loss;
    const char* reference;
    const char* targets;
};

constexpr std::array segments{Segment{"chosen.rows", "measured.chosen", "chosen.reference", "chosen.targets"},
                              Segment{"rejected.rows", "measured.rejected", "rejected.reference", "rejected.targets"},
                              Segment{"prompt.rows", "measured.prompt", "", ""}};
constexpr std::size_t prompt_segment = 2;
constexpr const char* batch_port = "batch_term";

Answers answers_of(const Row& row) {
    ensure(row.answers.has_value(), "the rows are preferences");
    return row.answers.value_or(Answers{});
}

std::array<Index, 2> targets_of(const Row& row) {
    const Index chosen = row.first(answers_of(row).rejected).targets();
    return {chosen, row.targets() - chosen};
}

/// It is stored with runs, so it must be the same in every build.
std::uint64_t hash_of(const Row& row) {
    RandomKey key = RandomKey(answers_of(row).chosen).child(answers_of(row).rejected);
    for (std::size_t i = 0; i < row.ids.size(); ++i) {
        key = key.child(2 * Index{row.ids[i]} + (row.labels[i] != no_label ? 1 : 0));
    }
    return key.bits();
}

/// Whether the model is its reference again once its adapters are switched off.
bool can_switch_back(LanguageModel& model) {
    const std::optional<Lora>& lora = model.config().lora;
    return lora && model.files().adapter() == nullptr && !lora->has_magnitudes && lora->saved_modules.empty() &&
           lora->tokens.empty();
}

/// Writes rows to a plan's inputs, each as its prompt and then its answers.
class RowWriter {
public:
    RowWriter(const Ports& inputs, bool learns_prompts)
        : ids_(inputs.get(port::ids)),
          positions_(inputs.get(port::positions)),
          targets_(inputs.get(port::targets)),
          predictors_(inputs.get(port::target_tokens)),
          token_places_(inputs.get(port::token_places)),
          sequence_tokens_(inputs.get(port::sequence_tokens)),
          sequence_positions_(inputs.get(port::sequence_positions)),
          rows_{inputs.get(segments[0].rows), inputs.get(segments[1].rows), inputs.get(segments[2].rows)},
          learns_prompts_(learns_prompts) {}

    void write(const Row& row, Index slot) {
        const auto [prompt, rejected] = answers_of(row);
        const Index first = counts_.tokens;
        for (Index i = 0; i < std::ssize(row.ids); ++i) {
            const bool forks = i == rejected && rejected > prompt;
            for (Index again = 0; forks && again < prompt; ++again) {
                spell(first + again, again);
            }
            const Index position = i < rejected ? i : i - rejected + prompt;
            ids_[first + i] = row.ids[i];
            positions_[first + i] = narrow(position);
            if (!token_places_.empty()) {
                token_places_[first + i] = narrow(counts_.sequence_tokens);
            }
            spell(first + i, position);
            const Index predictor = first + (forks ? prompt : i) - 1;
            if (row.labels[i] != no_label) {
                add_target(predictor, row.labels[i], i < rejected ? 0 : 1, slot);
            } else if (learns_prompts_ && i > 0 && i < rejected) {
                add_target(predictor, row.ids[i], prompt_segment, slot);
            }
        }
        counts_.tokens += std::ssize(row.ids);
    }

    [[nodiscard]] Counts counts() const { return counts_; }

private:
    static std::int32_t narrow(Index value) { return static_cast<std::int32_t>(value); }

    void spell(Index token, Index position) {
        if (!sequence_tokens_.empty()) {
            sequence_tokens_[counts_.sequence_tokens] = narrow(token);
            sequence_positions_[counts_.sequence_tokens++] = narrow(position);
        }
    }

    void add_target(Index predictor, std::int32_t target, std::size_t segment, Index slot) {
        predictors_[counts_.targets] = narrow(predictor);
        targets_[counts_.targets] = target;
        rows_.at(segment)[counts_.targets++] = narrow(slot);
    }

    std::span<std::int32_t> ids_, positions_, targets_, predictors_, token_places_, sequence_tokens_,
        sequence_positions_;
    std::array<std::span<std::int32_t>, 3> rows_;
    bool learns_prompts_;
    Counts counts_;
};

} // namespace

Preference::Preference(const ObjectiveSetup& setup, Needs needs)
    : model_(&setup.model.config()),
      needs_(needs),
      beta_(setup.options.beta.value_or(0.1)),
      reference_{.is_measured_ahead = !can_switch_back(setup.model)} {
    if (setup.given.dropout.value_or(0) > 0 || setup.given.lora_dropout.value_or(0) > 0) {
        throw bad_input(
            "--objective {} compares whole answers, and so has no dropout; leave out --dropout and --lora-dropout",
            setup.options.objective);
    }
    if (model_->experts.balance_weight > 0) {
        throw bad_input("{}: --objective {} adds no loss for the experts' load; set output_router_logits to false",
                        setup.model.config_path().string(), setup.options.objective);
    }
    if (setup.options.pack) {
        throw bad_input("--pack does not apply to preferences, which are never padded; raise --batch for larger steps");
    }
    setup.options.beta = beta_;
    setup.options.lora_dropout = setup.options.lora ? std::optional(0.0) : std::nullopt;
}

/// A plan that is made without data has room for full rows.
BatchShape Preference::ragged(const BatchShape& shape) const {
    return {shape.rows, shape.row_tokens,
            shape.is_ragged() ? shape.tokens : shape.rows * shape.row_tokens * (needs_.pairs ? 2 : 1)};
}

Graph Preference::build(Purpose /*purpose*/, const BatchShape& shape, std::optional<double> /*dropout*/) const {
    Decoder decoder(*model_, {.purpose = Purpose::Evaluate,
                              .shape = ragged(shape),
                              .shares_prompts = needs_.pairs,
                              .switches_adapters = needs_.reference && !reference_.is_measured_ahead});
    const Tensor logits = decoder.logits(decoder.hidden_states());
    const Tensor targets = decoder.targets();
    const Tensor losses = ops::row_losses(logits, targets, model_->logit_softcap);

    Builder& builder = decoder.builder();
    builder.set_origin({"loss"});
    const Shape by_row{shape.rows + 1};
    ops::Formula formula;
    Tensors operands;
    const auto term = [&](Tensor x) {
        operands.push_back(x);
        return Term(formula, formula.input(std::ssize(operands) - 1));
    };
    const auto fed = [&](const char* name) { return term(builder.input(name, {DType::F32, by_row}, Meaning::Data)); };
    const auto log_prob = [&](const Segment& segment) {
        const Tensor sums =
            emit(ops::SegmentSum(by_row[0], 1), {losses, builder.input(segment.rows, targets.type())})[0];
        builder.output(segment.loss, sums);
        return -term(ops::reshape(sums, by_row));
    };
    const auto answer = [&](const Segment& segment) {
        return Answer<Term>{log_prob(segment), fed(segment.reference), fed(segment.targets)};
    };
    const Term zero(formula, formula.constant(0));
    const Judged<Term> row{answer(segments[0]), answer(segments[1]),
                           needs_.prompt ? log_prob(segments[prompt_segment]) : zero, fed(batch_port)};
    const Term each = where(row.chosen.targets + row.rejected.targets > 0, loss(row), zero);
    return decoder.finish(port::loss, ops::sum_to({ops::map(builder, formula, each.place(), operands, by_row)}, {}))
        .graph;
}

Counts Preference::lay_out(std::span<const Row> rows, Index slots, const Ports& inputs, bool has_adapters) const {
    for (const Ports::Port& input : inputs.all()) {
        const bool names_rows = std::ranges::count(segments, input.name, &Segment::rows) > 0;
        std::ranges::fill(input.as<std::int32_t>(), input.name == port::targets ? no_label
                                                    : names_rows                ? static_cast<std::int32_t>(slots)
                                                                                : 0);
    }
    std::ranges::fill(inputs.get<float>(port::adapter_switch), has_adapters ? 1 : 0);
    RowWriter writer(inputs, needs_.prompt);
    for (Index slot = 0; slot < std::ssize(rows); ++slot) {
        writer.write(rows[slot], slot);
    }
    return writer.counts();
}

Counts Preference::collate(const MicroBatch& batch, const BatchShape& shape, const Ports& inputs) const {
    const std::span<const Row> rows = batch.is_idle ? std::span<const Row>{} : batch.rows;
    const Counts counts = lay_out(rows, shape.rows, inputs, true);
    for (std::size_t slot = 0; slot < rows.size(); ++slot) {
        const LogProbs reference = reference_of(rows[slot]);
        const std::array<Index, 2> targets = targets_of(rows[slot]);
        for (std::size_t side = 0; side < 2; ++side) {
            inputs.get<float>(segments.at(side).reference)[slot] = reference.at(side);
            inputs.get<float>(segments.at(side).targets)[slot] = static_cast<float>(targets.at(side));
        }
        inputs.get<float>(batch_port)[slot] = static_cast<float>(batch_term(batch));
    }
    return counts;
}

Preference::LogProbs Preference::reference_of(const Row& row) const {
    const auto found = needs_.reference ? reference_.log_probs.find(hash_of(row)) : reference_.log_probs.end();
    return found != reference_.log_probs.end() ? found->second : LogProbs{};
}

std::vector<Preference::LogProbs> Preference::log_probs(std::span<const Row> rows, const Rehearsal& rehearsal,
                                                        bool of_reference) const {
    std::vector<double> found(2 * rows.size());
    std::vector<Row> asked;
    const Shard own = rows_of_rank(std::ssize(rows), rehearsal.shape.rows, *rehearsal.group);
    for (Index i = own.first; i < own.first + own.count; ++i) {
        if (of_reference && reference_.log_probs.contains(hash_of(rows[i]))) {
            std::ranges::copy(reference_of(rows[i]), &found[2 * i]);
        } else {
            asked.emplace_back(rows[i]).index = i;
        }
    }
    for (const MicroBatch& batch : micro_batches_of(asked, rehearsal.shape)) {
        const Ports outputs = rehearsal.forward(
            [&](const Ports& inputs) { return lay_out(batch.rows, rehearsal.shape.rows, inputs, !of_reference); });
        for (std::size_t i = 0; i < 2 * batch.rows.size(); ++i) {
            found[2 * batch.rows[i / 2].index + i % 2] = -outputs.get<float>(segments.at(i % 2).loss)[i / 2];
        }
    }
    rehearsal.group->sum(found);
    std::vector<LogProbs> all(rows.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        all[i / 2].at(i % 2) = static_cast<float>(found[i]);
    }
    return all;
}

/// What is not finite is not kept. The step then fails in the same way, and its diagnosis finds the first tensor.
void Preference::rehearse(std::span<const Row> rows, const Rehearsal& rehearsal) {
    if (!needs_.reference) {
        return;
    }
    for (auto row = rows.begin(); const LogProbs& each : log_probs(rows, rehearsal, true)) {
        if (std::isfinite(each[0] + each[1])) {
            reference_.log_probs.emplace(hash_of(*row), each);
        }
        ++row;
    }
}

std::span<const std::string_view> Preference::metrics() const {
    using namespace metric;
    static constexpr std::array names{
        chosen_reward, rejected_reward, accuracy, chosen_log_prob, rejected_log_prob, kl, nll};
    return names;
}

void Preference::measure(const MicroBatch& batch, const Ports& outputs, MetricSums& sums) const {
    for (std::size_t slot = 0; slot < batch.rows.size(); ++slot) {
        const Row& row = batch.rows[slot];
        const auto log_prob = [&](std::size_t segment) { return -outputs.get<float>(segments.at(segment).loss)[slot]; };
        const auto answer = [&](std::size_t side) {
            return Answer<double>{log_prob(side), reference_of(row).at(side),
                                  static_cast<double>(targets_of(row).at(side))};
        };
        measure_row({answer(0), answer(1), needs_.prompt ? log_prob(prompt_segment) : 0, batch_term(batch)}, sums);
    }
}

void Preference::measure_rewards(const Judged<double>& row, double chosen, double rejected, MetricSums& sums) {
    if (row.chosen.targets > 0) {
        sums.add(metric::chosen_log_prob, row.chosen.log_prob);
        sums.add(metric::chosen_reward, chosen);
    }
    if (row.rejected.targets > 0) {
        sums.add(metric::rejected_log_prob, row.rejected.log_prob);
        sums.add(metric::rejected_reward, rejected);
    }
    sums.add(metric::accuracy, chosen > rejected ? 1 : 0);
}

} // namespace vernier::objectives
