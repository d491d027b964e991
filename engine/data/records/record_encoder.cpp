#include "engine/data/records/record_encoder.h"

#include "engine/core/strings.h"
#include "engine/data/dataset.h"
#include "engine/data/records/fields.h"
#include "engine/text/chat/conversation.h"

#include <algorithm>

namespace vernier {
namespace {

std::vector<TokenId> read_ids(const JsonView& array, Index vocabulary_size, bool are_labels) {
    std::vector<TokenId> ids;
    for (const Index id : array.integers()) {
        if ((id < 0 || id >= vocabulary_size) && !(are_labels && id == no_label)) {
            throw array.error(fmt::format("id {} at position {} is outside the model's vocabulary of {}", id,
                                          ids.size(), vocabulary_size));
        }
        ids.push_back(static_cast<TokenId>(id));
    }
    return ids;
}

/// The length of a record without the padding that its attention mask marks.
Index unpadded_length(const JsonView& mask, Index tokens) {
    const std::vector<Index> values = mask.integers();
    const auto padding = std::ranges::find_if(values, [](Index value) { return value != 1; });
    if (std::ssize(values) != tokens || std::any_of(padding, values.end(), [](Index value) { return value != 0; })) {
        throw mask.error("expected a 1 for each token and then a 0 for each pad; pad on the right, or not at all");
    }
    return padding - values.begin();
}

void apply_mask(const JsonView& mask, std::vector<TokenId>& labels) {
    const std::vector<Index> values = mask.integers();
    if (values.size() != labels.size() || std::ranges::any_of(values, [](Index on) { return on != 0 && on != 1; })) {
        throw mask.error("expected a 0 or a 1 for each token");
    }
    for (std::size_t i = 0; i < labels.size(); ++i) {
        labels[i] = values[i] == 1 ? labels[i] : no_label;
    }
}

class RecordEncoder {
public:
    RecordEncoder(const RawRecord& record, const Tokenizing& how)
        : how_(&how), fields_(record, how.layout->header.names) {}

    EncodedRecord encode() {
        const RecordShape& shape = *how_->layout->mapping.shape;
        for (const Part part : shape.required) {
            fields_.require(column(part));
        }
        if (shape.kind == RecordShape::Kind::Ids) {
            return {ready_ids()};
        }
        if (shape.kind == RecordShape::Kind::Preference) {
            return pair();
        }
        const bool is_undesirable = !column(Part::Label).empty() && !is_desirable();
        if (is_undesirable && how_->form == RowForm::Examples) {
            return {.is_undesirable = true};
        }
        EncodedRecord record =
            how_->layout->has_conversations ? encode_conversation(conversation(shape)) : plain(shape);
        record.is_undesirable = is_undesirable;
        return record;
    }

    EncodedChoices encode_choices(std::span<const std::string> columns) {
        EncodedChoices all{.choices = choices_in(columns)};
        for (const std::string& choice : all.choices) {
            choice_ = choice;
            all.rows.push_back(encode().row);
        }
        all.answer = own_answer_ ? trimmed(*own_answer_)
                                 : throw bad_input("{}: the record does not end with an answer", fields_.place());
        return all;
    }

private:
    EncodedRecord encode_conversation(Conversation whole) {
        if (!whole.messages.empty() && whole.messages.back().is_target && whole.messages.back().content.is_string()) {
            whole.messages.back().content = answer_for(whole.messages.back().content);
        }
        const bool has_empty_reply =
            whole.has_empty_reply() ||
            std::ranges::any_of(how_->layout->assistant.columns(), std::bind_front(&Fields::lacks, &fields_));
        return {checked([&] { return how_->encoder->conversation(std::move(whole)); }), has_empty_reply};
    }

    EncodedRecord plain(const RecordShape& shape) {
        const Encoder& encoder = *how_->encoder;
        const bool is_empty = fields_.lacks(column(shape.required.back()));
        const std::string first = text(shape.required.front());
        if (shape.kind == RecordShape::Kind::Text) {
            return {checked([&] { return encoder.document(first); }), is_empty};
        }
        require_plain({Part::System, Part::Tools, Part::TemplateVariables});
        const std::string completion = answer_for(text(Part::Completion));
        return {checked([&] { return encoder.completion(first, completion); }), is_empty};
    }

    void require_plain(std::initializer_list<Part> needing_a_template) const {
        for (const Part part : needing_a_template) {
            if (has(part)) {
                throw fields_[column(part)].error(
                    fmt::format("the first records have none, so the file is read with no chat template; move this "
                                "record to the top, or give --columns {}=",
                                name_of(part)));
            }
        }
    }

    EncodedRecord pair() {
        if (!how_->layout->has_conversations) {
            return plain_pair();
        }
        std::array sides{side(Part::Chosen), side(Part::Rejected)};
        const auto is_same = [](const Message& a, const Message& b) {
            return a.role == b.role && a.content == b.content && a.reasoning == b.reasoning && a.calls == b.calls;
        };
        // What both have is the prompt. The last message is an answer even so.
        const auto shared =
            std::ranges::mismatch(sides[0].messages, sides[1].messages, is_same).in1 - sides[0].messages.begin();
        for (Conversation& each : sides) {
            std::for_each_n(each.messages.begin(), std::min(shared, std::ssize(each.messages) - 1),
                            [](Message& message) { message.is_target = false; });
        }
        EncodedRecord record = encode_conversation(std::move(sides[0]));
        if (how_->form != RowForm::Examples) {
            record.rejected = encode_conversation(std::move(sides[1])).row;
        }
        return record;
    }

    /// Some data sets have the prompt both in a column of its own and at the start of each answer.
    EncodedRecord plain_pair() {
        require_plain({Part::System, Part::Tools, Part::TemplateVariables, Part::Instruction, Part::Input,
                       Part::History, Part::Messages, Part::Conversations});
        const std::string prompt = has(Part::Prompt) ? text(Part::Prompt) : "";
        const std::array answers{text(Part::Chosen), text(Part::Rejected)};
        if (prompt.empty()) {
            return whole_texts(answers);
        }
        const auto repeats = [&](const std::string& answer) {
            const auto is_in_word = [](unsigned char byte) { return std::isalnum(byte) != 0; };
            return answer.starts_with(prompt) && !(is_in_word(prompt.back()) && is_in_word(answer[prompt.size()]));
        };
        const std::size_t start = std::ranges::all_of(answers, repeats) ? prompt.size() : 0;
        const auto after_prompt = [&](const std::string& answer) {
            return checked([&] { return how_->encoder->completion(prompt, answer); });
        };
        return {.row = after_prompt(answer_for(answers[0].substr(start))),
                .has_empty_answer = is_blank(answers[0].substr(start)),
                .rejected = after_prompt(answers[1].substr(start))};
    }

    /// Their prompt is the tokens that they share.
    [[nodiscard]] EncodedRecord whole_texts(const std::array<std::string, 2>& texts) const {
        EncodedRecord record{.row = checked([&] { return how_->encoder->document(texts[0]); }),
                             .rejected = checked([&] { return how_->encoder->document(texts[1]); })};
        const Index shared = std::ranges::mismatch(record.row.ids, record.rejected.ids).in1 - record.row.ids.begin();
        if (shared <= std::ssize(how_->encoder->tokenizer().prefix())) {
            throw bad_input("{}: there is no prompt, and the answers do not begin with one; name its column, like "
                            "--columns prompt=query",
                            fields_.place());
        }
        for (std::vector<TokenId>* labels : {&record.row.labels, &record.rejected.labels}) {
            std::fill_n(labels->begin(), std::min(shared, std::ssize(*labels) - 1), no_label);
        }
        return record;
    }

    /// One answer of a pair, after its prompt. A prompt that the answer's own messages repeat counts once.
    Conversation side(Part answer) {
        Conversation own;
        add_turn(answer, "assistant", own);
        Conversation whole;
        for (const Part part : prompt_parts) {
            Conversation prompt = prompt_in(part);
            drop_repeated(prompt.messages, own.messages);
            if (prompt.messages.empty()) {
                continue;
            }
            if (!whole.messages.empty()) {
                throw fields_[column(part)].error(
                    fmt::format("another column has the prompt too; give --columns {}=", name_of(part)));
            }
            whole = std::move(prompt);
        }
        if (whole.messages.empty() && own.messages.front().role == "assistant") {
            throw bad_input("{}: there is no prompt; name its column, like --columns prompt=query", fields_.place());
        }
        std::ranges::move(own.messages, std::back_inserter(whole.messages));
        return with_settings(std::move(whole));
    }

    Conversation prompt_in(Part part) {
        Conversation prompt;
        if (part == Part::Instruction && (has(part) || has(Part::Input))) {
            add_request(prompt);
        } else if (has(part)) {
            add_turn(part, "user", prompt);
        }
        // Some data sets have the chosen conversation a second time, as `messages`.
        if (!prompt.messages.empty() && prompt.messages.back().role == "assistant") {
            Conversation chosen;
            add_turn(Part::Chosen, "assistant", chosen);
            drop_repeated(prompt.messages, chosen.messages);
        }
        return prompt;
    }

    /// Takes from a prompt the last messages, as far as an answer that begins with a prompt has them too.
    static void drop_repeated(std::vector<Message>& prompt, const std::vector<Message>& answer) {
        const auto is_last = [&](const Message& message) {
            return !prompt.empty() && message.role == prompt.back().role && message.content == prompt.back().content;
        };
        auto repeat = std::find_if(answer.rbegin(), answer.rend(), is_last);
        for (; answer.front().role != "assistant" && repeat != answer.rend() && is_last(*repeat); ++repeat) {
            prompt.pop_back();
        }
    }

    [[nodiscard]] std::vector<std::string> choices_in(std::span<const std::string> columns) {
        std::vector<std::string> choices;
        for (const std::string& name : columns) {
            fields_.require(name);
            const JsonView list = columns.size() > 1          ? fields_[name]
                                  : fields_[name].is_object() ? fields_[name]["text"]
                                                              : fields_.list(name);
            for (const JsonView& choice : columns.size() > 1 ? std::vector{list} : list.items()) {
                choices.push_back(choice.is_text() ? trimmed(choice.text()) : choice ? choice.dump() : "");
            }
        }
        while (!choices.empty() && choices.back().empty()) { // A table has as many columns as its longest question.
            choices.pop_back();
        }
        return choices.size() > 1 ? choices : throw bad_input("{}: there are fewer than two choices", fields_.place());
    }

    /// A choice takes the place of the record's own answer, after the same spaces.
    std::string answer_for(std::string own) {
        if (!choice_) {
            return own;
        }
        own_answer_ = own;
        return own.substr(0, own.find_first_not_of(" \n")) + *choice_;
    }

    /// Empty for a part that is switched off.
    [[nodiscard]] std::string_view column(Part part) const {
        const Columns& columns = how_->layout->mapping.columns;
        const auto found = columns.find(part);
        return found == columns.end() ? std::string_view{} : found->second;
    }

    [[nodiscard]] bool has(Part part) const { return !fields_.lacks(column(part)); }
    [[nodiscard]] std::string text(Part part) const { return fields_.text(column(part)); }

    /// For the errors that do not know their place.
    void placed(const std::function<void()>& action) const {
        try {
            action();
        } catch (const Error& error) {
            throw error.at(fields_.place());
        }
    }

    Encoded checked(const std::function<Encoded()>& encode) const {
        Encoded row;
        placed([&] {
            row = encode();
            require_embeddings(row.ids, how_->vocabulary_size);
        });
        return row;
    }

    [[nodiscard]] bool is_desirable() const {
        const std::optional<bool> verdict = fields_.truth(column(Part::Label));
        return verdict ? *verdict
                       : throw fields_[column(Part::Label)].unexpected(
                             "true or false; if this is no verdict on the reply, give --columns label=");
    }

    Encoded ready_ids() {
        Encoded row;
        row.ids = row.labels = read_ids(fields_.list(column(Part::InputIds)), how_->vocabulary_size, false);
        if (has(Part::Labels)) {
            const JsonView labels = fields_.list(column(Part::Labels));
            row.labels = read_ids(labels, how_->vocabulary_size, true);
            if (row.labels.size() != row.ids.size()) {
                throw labels.error(
                    fmt::format("there are {} labels for {} input_ids", row.labels.size(), row.ids.size()));
            }
        }
        for (const Part mask : {Part::AssistantMasks, Part::CompletionMask}) {
            if (has(mask)) {
                apply_mask(fields_.list(column(mask)), row.labels);
            }
        }
        if (has(Part::AttentionMask)) {
            row.ids.resize(unpadded_length(fields_.list(column(Part::AttentionMask)), std::ssize(row.ids)));
            row.labels.resize(row.ids.size());
        }
        return row;
    }

    void add_messages(Part part, bool may_be_targets, Conversation& to) {
        const OrderedJson list = fields_[column(part)].is_object()
                                     ? OrderedJson::array({fields_.ordered_object(column(part))})
                                     : fields_.ordered_list(column(part));
        placed([&] { to.add_messages(list, may_be_targets); });
    }

    void add_request(Conversation& to) {
        for (const JsonView& pair :
             has(Part::History) ? fields_.list(column(Part::History)).items() : std::vector<JsonView>{}) {
            const std::vector<JsonView> texts = pair.items();
            if (texts.size() != 2) {
                throw pair.unexpected("a question and its answer");
            }
            to.add("user", texts[0].text());
            to.add("assistant", texts[1].text());
        }
        std::string request = has(Part::Instruction) || !has(Part::Input) ? text(Part::Instruction) : "";
        if (has(Part::Input)) {
            request += (request.empty() ? "" : "\n\n") + text(Part::Input);
        }
        to.add("user", request);
    }

    /// Messages, or a text that `role` says.
    void add_turn(Part part, const std::string& role, Conversation& to) {
        if (fields_.holds_messages(column(part))) {
            add_messages(part, role == "assistant", to);
        } else {
            to.add(role, text(part));
        }
    }

    void add_system(Conversation& to) const {
        const std::string system = has(Part::System) ? text(Part::System) : "";
        if (!system.empty() && to.system() != nullptr && to.system()->content != system) {
            throw fields_[column(Part::System)].error(
                "the messages have another system message; keep one of the two, or give --columns system=");
        }
        to.supply_system(system);
    }

    Conversation conversation(const RecordShape& shape) {
        Conversation whole;
        if (shape.kind == RecordShape::Kind::Turns) {
            whole.add("user", how_->layout->user.fill(fields_));
            whole.add("assistant", how_->layout->assistant.fill(fields_));
        } else if (shape.kind == RecordShape::Kind::Instruction) {
            add_request(whole);
            whole.add("assistant", text(Part::Output));
        } else if (shape.kind == RecordShape::Kind::Completion) {
            add_turn(Part::Prompt, "user", whole);
            add_turn(Part::Completion, "assistant", whole);
        } else {
            add_messages(shape.required.front(), true, whole);
        }
        if (how_->form == RowForm::Verdicts && shape.kind != RecordShape::Kind::Completion) {
            const auto question =
                std::ranges::find(whole.messages.rbegin(), whole.messages.rend(), "user", &Message::role);
            std::for_each(question, whole.messages.rend(), [](Message& earlier) { earlier.is_target = false; });
        }
        return with_settings(std::move(whole));
    }

    Conversation with_settings(Conversation whole) {
        add_system(whole);
        if (has(Part::Tools)) {
            const OrderedJson tools = fields_.ordered_list(column(Part::Tools));
            placed([&] { whole.add_tools(tools); });
        }
        if (has(Part::TemplateVariables)) {
            const OrderedJson variables = fields_.ordered_object(column(Part::TemplateVariables));
            for (const auto& [name, value] : variables.items()) {
                if (!value.is_null()) { // Arrow gives every record every key.
                    whole.variables[name] = value;
                }
            }
        }
        return whole;
    }

    const Tokenizing* how_;
    Fields fields_;
    std::optional<std::string> choice_, own_answer_;
};

} // namespace

EncodedRecord encode_record(const RawRecord& record, const Tokenizing& how) {
    return RecordEncoder(record, how).encode();
}

EncodedChoices encode_choices(const RawRecord& record, const Tokenizing& how, std::span<const std::string> columns) {
    return RecordEncoder(record, how).encode_choices(columns);
}

void require_embeddings(std::span<const TokenId> ids, Index vocabulary_size, Index first) {
    const auto stray = std::ranges::find_if(ids, [&](TokenId id) { return id >= vocabulary_size; });
    if (stray != ids.end()) {
        throw bad_input(
            "token {} has id {}, which is outside the model's vocabulary of {}; is this the model's own tokenizer?",
            first + (stray - ids.begin()) + 1, *stray, vocabulary_size);
    }
}

} // namespace vernier
