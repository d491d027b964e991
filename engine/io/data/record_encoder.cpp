#include "engine/io/data/record_encoder.h"

#include "engine/core/strings.h"
#include "engine/io/data/fields.h"
#include "engine/io/dataset.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

using Ordered = nlohmann::ordered_json;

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

Ordered message(std::string_view role, std::string content) {
    return {{"role", role}, {"content", std::move(content)}};
}

Ordered tool_call(const std::string& json) {
    const JsonDocument function(json, "the call");
    std::ignore = function.root()["name"].text();
    Ordered call = message("assistant", "");
    call["tool_calls"].push_back({{"type", "function"}, {"function", parse_in_order(json, function.root())}});
    return call;
}

/// ShareGPT writes {"from": "human", "value": "..."}.
Ordered from_sharegpt(const JsonView& turn) {
    static const std::map<std::string, std::string_view> roles{
        {"system", "system"},       {"human", "user"}, {"user", "user"},       {"gpt", "assistant"},
        {"assistant", "assistant"}, {"tool", "tool"},  {"observation", "tool"}};
    const std::string speaker = plain_name(turn["from"].text());
    const std::string& value = turn["value"].text();
    if (speaker == "function_call") {
        try {
            return tool_call(value);
        } catch (const Error& error) {
            throw turn["value"].error(error.what());
        }
    }
    if (!roles.contains(speaker)) {
        throw turn["from"].unexpected("system, human, gpt, function_call or observation");
    }
    return message(roles.at(speaker), value);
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
        const bool is_empty = fields_.lacks(column(shape.required.back()));
        if (shape.kind == RecordShape::Kind::Ids) {
            return {ready_ids()};
        }
        const Encoder& encoder = *how_->encoder;
        if (how_->layout->has_conversations) {
            const Ordered messages = with_system(conversation(shape));
            const Ordered offered = tools();
            return {checked([&] { return encoder.conversation(messages, offered); }), is_empty};
        }
        const std::string first = text(shape.required.front());
        if (shape.kind == RecordShape::Kind::Text) {
            return {checked([&] { return encoder.document(first); }), is_empty};
        }
        const std::string completion = text(Part::Completion);
        return {checked([&] { return encoder.completion(first, completion); }), is_empty};
    }

private:
    /// Empty for a part that is switched off.
    [[nodiscard]] std::string_view column(Part part) const {
        const Columns& columns = how_->layout->mapping.columns;
        const auto found = columns.find(part);
        return found == columns.end() ? std::string_view{} : found->second;
    }

    [[nodiscard]] bool has(Part part) const { return !fields_.lacks(column(part)); }
    [[nodiscard]] std::string text(Part part) const { return fields_.text(column(part)); }

    /// The encoder's errors do not know their place.
    Encoded checked(const std::function<Encoded()>& encode) const {
        try {
            Encoded row = encode();
            require_embeddings(row.ids, how_->vocabulary_size);
            return row;
        } catch (const Error& error) {
            throw error.at(fields_.place());
        }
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
        if (has(Part::AttentionMask)) {
            row.ids.resize(unpadded_length(fields_.list(column(Part::AttentionMask)), std::ssize(row.ids)));
            row.labels.resize(row.ids.size());
        }
        return row;
    }

    /// A list may have either style of message, whatever its column is called.
    Ordered messages_of(Part part) {
        Ordered messages = fields_.ordered_list(column(part));
        const std::vector<JsonView> turns = fields_.list(column(part)).items();
        for (std::size_t i = 0; i < turns.size(); ++i) {
            if (!turns[i]["role"] && turns[i]["from"]) {
                messages[i] = from_sharegpt(turns[i]);
            }
        }
        return messages;
    }

    Ordered conversation(const RecordShape& shape) {
        if (shape.kind == RecordShape::Kind::Instruction) {
            std::string request = text(Part::Instruction);
            if (has(Part::Input)) {
                request += (request.empty() ? "" : "\n\n") + text(Part::Input);
            }
            return Ordered::array({message("user", request), message("assistant", text(Part::Output))});
        }
        Ordered messages = messages_of(shape.required.front());
        if (shape.kind == RecordShape::Kind::Completion) {
            const Ordered reply = fields_.holds_messages(column(Part::Completion))
                                      ? messages_of(Part::Completion)
                                      : Ordered::array({message("assistant", text(Part::Completion))});
            messages.insert(messages.end(), reply.begin(), reply.end());
        }
        return messages;
    }

    [[nodiscard]] Ordered with_system(Ordered messages) const {
        const bool has_own = !messages.empty() && messages[0].contains("role") && messages[0]["role"] == "system";
        if (has(Part::System) && !has_own) {
            messages.insert(messages.begin(), message("system", text(Part::System)));
        }
        return messages;
    }

    Ordered tools() {
        Ordered tools = has(Part::Tools) ? fields_.ordered_list(column(Part::Tools)) : Ordered();
        return tools.empty() ? Ordered() : tools;
    }

    const Tokenizing* how_;
    Fields fields_;
};

} // namespace

EncodedRecord encode_record(const RawRecord& record, const Tokenizing& how) {
    return RecordEncoder(record, how).encode();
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
