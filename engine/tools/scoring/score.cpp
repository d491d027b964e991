#include "engine/tools/scoring/score.h"

#include "engine/core/strings.h"
#include "engine/formats/run_layout.h"
#include "engine/models/language_model.h"
#include "engine/options/option_subsets.h"
#include "engine/tools/generation/generation_request.h"
#include "engine/tools/scoring/forgetting.h"
#include "engine/tools/scoring/questions.h"
#include "engine/train/resume.h"

#include <algorithm>

namespace vernier {
namespace {

/// Puts the same questions to any model with the tokenizer of the first.
class Examiner {
public:
    Examiner(std::vector<Question> questions, const RunOptions& options, Model& model, Monitor& monitor)
        : questions_(std::move(questions)),
          monitor_(&monitor),
          detokenizer_(TokenizerFile(model.files()).json.root()),
          stop_ids_(stop_ids_of(model)) {
        constexpr Index spare_tokens = 16;
        Index longest_answer = 0;
        for (const Question& question : questions_) {
            longest_answer = std::max(longest_answer, std::ssize(question.expected));
            // A base need not know the token that ends a reply in the template.
            for (TokenId id : std::span(question.expected).last(std::min<std::size_t>(question.expected.size(), 2))) {
                if (detokenizer_.spelling(id).empty() && !is_stop(id)) {
                    stop_ids_.push_back(id);
                }
            }
        }
        max_new_ = options.max_new.value_or(2 * longest_answer + spare_tokens);
        const DecoderConfig& config = language_model(model).config();
        for (const Question& question : questions_) {
            context_ = std::max(context_, std::ssize(question.prompt) + (question.choices.empty() ? max_new_ : 0));
            for (const Question::Choice& choice : question.choices) {
                context_ = std::max(context_, std::ssize(choice.prompt) + std::ssize(choice.ids));
                choices_.emplace_back(&question - questions_.data(), &choice - question.choices.data());
            }
        }
        context_ =
            config.has_learned_positions && choices_.empty() ? std::min(context_, config.context_length) : context_;
    }

    [[nodiscard]] Index context() const { return context_; }
    [[nodiscard]] Index max_new() const { return max_new_; }
    [[nodiscard]] Index sequences() const { return std::max(std::ssize(questions_), std::ssize(choices_)); }

    [[nodiscard]] std::vector<Prediction> unanswered() const {
        std::vector<Prediction> all;
        all.reserve(questions_.size());
        for (const Question& question : questions_) {
            all.push_back(
                {question.row, detokenizer_.decode(question.prompt),
                 question.choices.empty() ? text_of(question.expected) : question.choices[question.right].text});
        }
        return all;
    }

    [[nodiscard]] std::vector<Answer> ask(Batcher& model, std::string_view stage) const {
        Meter meter(*monitor_, stage, Progress::Unit::Rows, sequences());
        return choices_.empty() ? generate(model, meter) : choose(model, meter);
    }

private:
    [[nodiscard]] bool is_stop(TokenId id) const { return std::ranges::count(stop_ids_, id) > 0; }

    [[nodiscard]] std::string text_of(std::vector<TokenId> ids) const {
        while (!ids.empty() && is_stop(ids.back())) {
            ids.pop_back();
        }
        return trimmed(detokenizer_.decode(ids));
    }

    [[nodiscard]] std::vector<Answer> generate(Batcher& model, Meter& meter) const {
        std::vector<Answer> answers(questions_.size());
        model.run(std::ssize(questions_), [&](Index i) {
            const Index most = std::min(max_new_, context_ - std::ssize(questions_[i].prompt));
            return Sequence{questions_[i].prompt,
                            [&, i, most, ids = std::vector<TokenId>()](
                                std::span<const float> logits) mutable -> std::optional<TokenId> {
                                const TokenId id = ids.emplace_back(
                                    static_cast<TokenId>(std::ranges::max_element(logits) - logits.begin()));
                                if (!is_stop(id) && std::ssize(ids) < most) {
                                    return id;
                                }
                                answers[i] = {text_of(ids), !is_stop(id)};
                                meter.advance(1);
                                return std::nullopt;
                            }};
        });
        return answers;
    }

    [[nodiscard]] std::vector<Answer> choose(Batcher& model, Meter& meter) const {
        std::vector<Answer> answers(questions_.size());
        model.run(std::ssize(choices_), [&](Index i) {
            const auto [question, number] = choices_[i];
            answers[question].log_likelihoods.resize(questions_[question].choices.size());
            const Question::Choice& choice = questions_[question].choices[number];
            return Sequence{choice.prompt, [&meter, sum = &answers[question].log_likelihoods[number],
                                            rest = std::span(choice.ids)](std::span<const float> logits) mutable {
                                const TokenId id = std::exchange(rest, rest.subspan(1)).front();
                                *sum += logits[id] - log_normalizer(logits);
                                meter.advance(rest.empty() ? 1 : 0);
                                return rest.empty() ? std::nullopt : std::optional(id);
                            }};
        });
        for (std::size_t i = 0; i < answers.size(); ++i) {
            const std::vector<Question::Choice>& choices = questions_[i].choices;
            const auto total = [&](const Question::Choice& choice) {
                return answers[i].log_likelihoods[&choice - choices.data()];
            };
            answers[i].text = std::ranges::max_element(choices, {}, total)->text;
            answers[i].by_mean = std::ranges::max_element(choices, {}, [&](const Question::Choice& choice) {
                                     return total(choice) / static_cast<double>(choice.ids.size());
                                 })->text;
        }
        return answers;
    }

    std::vector<Question> questions_;
    std::vector<std::pair<Index, Index>> choices_; ///< Each one's question, and its place there.
    Monitor* monitor_;
    Detokenizer detokenizer_;
    std::vector<TokenId> stop_ids_;
    Index max_new_ = 0;
    Index context_ = 1;
};

void check_scoring(const RunOptions& options, const fs::path& to, bool of_run) {
    const auto refuse_if = [](bool is_wrong, std::string_view cause) {
        if (is_wrong) {
            throw bad_input("{}", cause);
        }
    };
    const bool has_questions = options.generate || !options.choices.empty();
    refuse_if(options.generate && !options.choices.empty(),
              "--generate and --choices are two ways to answer; give one of them");
    refuse_if(options.max_new && (!options.generate || options.max_new == 0),
              "--max-new applies only with --generate, and is at least 1");
    refuse_if(!options.general.empty() && !of_run,
              "--general compares a run with its base, so MODEL must be a run's folder");
    refuse_if(!has_questions && (!options.data.empty() || !to.empty()),
              "with --general, --data and --to need --generate or --choices");
    refuse_if(options.pack || options.batch != RunOptions{}.batch,
              "--pack and --batch apply only to the loss; --sequences says how many prompts are worked on at once");
    refuse_if(!options.choices.empty() && (options.seq || options.truncate),
              "--choices takes each record whole; leave out --seq and --truncate");
    if (has_questions && !(of_run && options.generate)) {
        require_data(options);
    }
    for (const OptionSpec& spec : option_table()) {
        if (options.data.empty() && spec.is_in({OptionGroup::Data}) && spec.text(options) != spec.text({})) {
            throw bad_input("{} applies only with --data; without that, the rows are those that the run read",
                            spec.flag());
        }
    }
    if (!to.empty() && is_taken(to)) {
        throw bad_input("{}: this exists, and predictions replace nothing; choose another --to", to.string());
    }
    if (!to.empty() && lowercase(to.extension().string()) != ".jsonl") {
        throw bad_input("{}: predictions are JSONL; name a file that ends in .jsonl", to.string());
    }
    if (!to.empty()) {
        require_folder_of(to);
    }
}

std::vector<Question> questions_for(const RunOptions& options, const Workload& workload, Monitor& monitor) {
    if (!options.choices.empty()) {
        return multiple_choice_questions(options, *workload.model, monitor);
    }
    if (options.data.empty()) {
        return options.generate ? held_out_questions(options.model, monitor) : std::vector<Question>{};
    }
    RowList rows = workload.data.list(workload.data.rows, all_records(workload.data.rows));
    return questions_in(rows, options.data, monitor);
}

/// The model that a run began with, held as the run's result is.
RunOptions base_options(RunOptions options) {
    const RunOptions run = options_to_resume(options.model);
    options.model = run.model;
    options.adapter = run.adapter;
    options.add_tokens = run.add_tokens;
    options.seed = run.seed;
    return without_data(std::move(options));
}

} // namespace

Scoring score(const RunOptions& options, const fs::path& to, Monitor& monitor) {
    const bool of_run = !options.model.empty() && is_run(options.model);
    check_scoring(options, to, of_run);
    const RunOptions own = with_runs_chat(with_runs_blocks(options, monitor));
    const Workload workload = open_workload(options.choices.empty() ? own : without_data(own), monitor);
    const Examiner examiner(questions_for(own, workload, monitor), options, *workload.model, monitor);
    const Index passage =
        of_run ? std::min(ForgettingGauge::most_tokens, language_model(*workload.model).config().context_length) : 1;
    const Index context = std::max(examiner.context(), passage);
    const Index sequences =
        std::min(options.sequences, std::max(examiner.sequences(), of_run ? ForgettingGauge::most_passages : 1));
    Scoring result{.is_multiple_choice = !options.choices.empty(),
                   .predictions = examiner.unanswered(),
                   .max_new = examiner.max_new()};

    std::optional<ForgettingGauge> gauge;
    if (of_run) {
        const Workload base = open_workload(base_options(own), monitor);
        gauge.emplace(options.general, base, monitor);
        Batcher batcher(base, sequences, context, monitor);
        for (Index i = 0; Answer & answer : examiner.ask(batcher, "the base answers")) {
            result.predictions[i++].base = std::move(answer);
        }
        gauge->record(batcher);
    }
    Batcher batcher(workload, sequences, context, monitor);
    const Stopwatch answering;
    for (Index i = 0; Answer & answer : examiner.ask(batcher, "answer")) {
        result.predictions[i++].answer = std::move(answer);
    }
    result.seconds = answering.seconds();
    result.emulated = batcher.report().plan->is_emulated();
    if (gauge) {
        result.divergence = gauge->divergence(batcher);
        result.divergence_tokens = gauge->tokens();
    }
    if (!to.empty()) {
        write_file(to, predictions_text(result));
    }
    return result;
}

} // namespace vernier
