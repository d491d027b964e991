#include "engine/tools/scoring/questions.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/data/answers.h"
#include "engine/models/language_model.h"
#include "engine/train/open_workload.h"
#include "engine/train/resume.h"
#include "engine/train/run_inputs.h"

#include <algorithm>

namespace vernier {
namespace {

struct ChoiceRecord {
    std::string place;
    std::string answer;
    Question question;
};

ChoiceRecord choice_record(const EncodedChoices& encoded, std::string place, Index row) {
    ChoiceRecord record{std::move(place), encoded.answer, {row}};
    for (std::size_t i = 0; i < encoded.rows.size(); ++i) {
        const std::optional<Exchange> exchange = last_exchange({encoded.rows[i].ids, encoded.rows[i].labels});
        if (!exchange) {
            throw bad_input("{}: the record has no prompt", record.place);
        }
        const auto [prompt, answer] = *exchange;
        record.question.choices.push_back(
            {encoded.choices[i], {prompt.begin(), prompt.end()}, {answer.begin(), answer.end()}});
    }
    record.question.prompt = record.question.choices.front().prompt;
    return record;
}

struct AnswerReading {
    std::string_view name;
    std::function<Index(const ChoiceRecord&)> place_of; ///< Outside the choices, if the answer cannot be read so.

    [[nodiscard]] bool fits(const ChoiceRecord& record) const {
        return place_of(record) >= 0 && place_of(record) < std::ssize(record.question.choices);
    }
};

/// One reading must fit every record, since "2" may be a choice's text in one and its number in all.
void find_right_choices(std::vector<ChoiceRecord>& records, Monitor& monitor) {
    const std::vector<AnswerReading> readings{
        {"text",
         [](const ChoiceRecord& record) {
             return std::ranges::find(record.question.choices, record.answer, &Question::Choice::text) -
                    record.question.choices.begin();
         }},
        {"letter",
         [](const ChoiceRecord& record) { return record.answer.size() == 1 ? lowercase(record.answer)[0] - 'a' : -1; }},
        {"number, from 0", [](const ChoiceRecord& record) { return whole_number(record.answer).value_or(-1); }},
        {"number, from 1", [](const ChoiceRecord& record) { return whole_number(record.answer).value_or(0) - 1; }}};
    const auto misfit = [&](const AnswerReading& reading) {
        return std::ranges::find_if_not(records, std::bind_front(&AnswerReading::fits, &reading));
    };
    const AnswerReading& best = *std::ranges::max_element(readings, {}, misfit);
    if (const auto stray = misfit(best); stray != records.end()) {
        throw bad_input("{}: the answer '{}' does not name one of its {} choices by {}", stray->place,
                        excerpt(stray->answer), stray->question.choices.size(), best.name);
    }
    monitor.note(fmt::format("each record's answer names the right choice by its {}", best.name));
    for (ChoiceRecord& record : records) {
        record.question.right = best.place_of(record);
    }
}

} // namespace

std::vector<Question> questions_in(RowList& rows, const std::string& source, Monitor& monitor) {
    std::vector<Question> questions;
    for (Index i = 0; i < rows.size(); ++i) {
        const Row& row = rows.take(i, 1).front();
        if (const std::optional<Exchange> exchange = last_exchange(row)) {
            const auto [prompt, answer] = *exchange;
            questions.push_back({row.index + 1, {prompt.begin(), prompt.end()}, {answer.begin(), answer.end()}});
        }
    }
    if (questions.empty()) {
        throw bad_input("{}: no row has a prompt and an answer, as a conversation or a completion does", source);
    }
    if (std::ssize(questions) < rows.size()) {
        monitor.warn(fmt::format("{}: {} rows are not scored, since they have no prompt or no answer", source,
                                 format_count(rows.size() - std::ssize(questions))));
    }
    return questions;
}

std::vector<Question> held_out_questions(const fs::path& run, Monitor& monitor) {
    RunOptions options = options_to_resume(run);
    options.pack = false; // Records are held out before they are packed.
    options.device = "cpu";
    options.isa = options.gemm = "";
    options.streams.reset();
    QuietMonitor quiet(monitor); // The run has given the warnings.
    const Workload workload = open_workload(options, quiet, {.trains = true});
    if (const std::optional<RunInputs> inputs = RunInputs::load(run);
        inputs && inputs->data_digest != workload.data.digest) {
        throw bad_input("{}: the data has changed since the run began, so its held-out rows are not known; give --data",
                        options.data);
    }
    Sampler sampler(workload.data, workload.config.sampling);
    if (sampler.validation().empty()) {
        throw bad_input("{}: the run held no rows out; give --data", run.string());
    }
    return questions_in(sampler.validation(), options.val_data.empty() ? options.data : options.val_data, monitor);
}

std::vector<Question> multiple_choice_questions(const RunOptions& options, Model& model, Monitor& monitor) {
    const DataConfig config = data_config(options, language_model(model).config());
    const std::vector<std::string> columns = comma_separated(options.choices);
    DataReader reader(config, model.files(), monitor);
    std::vector<ChoiceRecord> records;
    Index row = 0;
    for (DataFile& file : reader.find_files(false)) {
        reader.for_each_record(file, [&](const RawRecord& record, const Tokenizing& how) {
            try {
                records.push_back(choice_record(encode_choices(record, how, columns), record.place(), ++row));
                records.back().place.insert(0, file.path + ": ");
            } catch (const Error& error) {
                if (!options.skip_bad_rows) {
                    throw error.at(file.path);
                }
                monitor.warn(fmt::format("{}; it is skipped", error.at(file.path).what()));
            }
        });
    }
    reader.review_options();
    if (records.empty()) {
        throw bad_input("{}: every record is bad", options.data);
    }
    find_right_choices(records, monitor);
    std::vector<Question> questions;
    std::ranges::transform(records, std::back_inserter(questions),
                           [](ChoiceRecord& record) { return std::move(record.question); });
    return questions;
}

} // namespace vernier
