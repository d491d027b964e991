#include "engine/data/records/columns.h"

#include "engine/core/error.h"
#include "engine/core/strings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace vernier {
namespace {

constexpr auto part_names = std::to_array<std::string_view>(
    {"input_ids", "labels",        "attention_mask", "assistant_masks", "completion_mask",
     "messages",  "conversations", "system",         "tools",           "chat_template_kwargs",
     "label",     "instruction",   "input",          "output",          "history",
     "prompt",    "completion",    "text",           "chosen",          "rejected"});

Part part_named(std::string_view name) {
    const auto* found = std::ranges::find(part_names, plain_name(name));
    if (found == part_names.end()) {
        throw bad_input("--columns: '{}' is not a part; write part=column, where the parts are {}", excerpt(name),
                        fmt::join(part_names, ", "));
    }
    return static_cast<Part>(found - part_names.begin());
}

/// Splits at the last comma before each `=`, so that a column's name may have commas.
std::vector<std::string_view> split_pairs(std::string_view text) {
    std::vector<std::string_view> pairs;
    while (!text.empty()) {
        const std::size_t next_sign = text.find('=', text.find(',', text.find('=')));
        const std::size_t end = next_sign == std::string_view::npos ? text.size() : text.rfind(',', next_sign);
        pairs.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return pairs;
}

bool takes_all(const RecordShape& shape, const Columns& given) {
    const std::vector<Part> parts = shape.parts();
    return std::ranges::all_of(given, [&](const auto& pair) { return std::ranges::count(parts, pair.first) > 0; });
}

/// The column that a part has unless the user has given it, or has given the part, another.
std::string column_for(Part part, const Columns& given) {
    if (const auto found = given.find(part); found != given.end()) {
        return found->second;
    }
    const bool is_taken =
        std::ranges::any_of(given, [&](const auto& pair) { return plain_name(pair.second) == name_of(part); });
    return std::string(is_taken || part == Part::Label ? "" : name_of(part));
}

} // namespace

std::string_view name_of(Part part) {
    return part_names.at(static_cast<std::size_t>(part));
}

std::vector<Part> RecordShape::parts() const {
    std::vector<Part> all = required;
    all.insert(all.end(), optional.begin(), optional.end());
    return all;
}

std::span<const RecordShape> record_shapes() {
    using enum Part;
    using Kind = RecordShape::Kind;
    static const std::vector<RecordShape> shapes{
        {Kind::Ids, "input_ids", {InputIds}, {Labels, AttentionMask, AssistantMasks, CompletionMask}},
        {Kind::Preference,
         "preference",
         {Chosen, Rejected},
         {Prompt, Conversations, Messages, Instruction, Input, History, System, Tools, TemplateVariables}},
        {Kind::Messages, "messages", {Messages}, {System, Tools, TemplateVariables, Label}},
        {Kind::ShareGpt, "conversations", {Conversations}, {System, Tools, TemplateVariables, Label}},
        {Kind::Instruction,
         "instruction",
         {Instruction, Output},
         {Input, History, System, Tools, TemplateVariables, Label}},
        {Kind::Completion, "prompt", {Prompt, Completion}, {System, Tools, TemplateVariables, Label}},
        {Kind::Text, "text", {Text}, {}}};
    return shapes;
}

const RecordShape& turns_shape() {
    static const RecordShape shape{
        RecordShape::Kind::Turns, "turns", {}, {Part::System, Part::Tools, Part::TemplateVariables, Part::Label}};
    return shape;
}

Mapping turns_mapping(const Columns& given) {
    if (!takes_all(turns_shape(), given)) {
        throw bad_input(
            "--columns: with --user and --assistant, it takes only system, tools, chat_template_kwargs and label");
    }
    // A table of tickets may well have a column named "system", so none has a part by its name alone.
    return {&turns_shape(), given};
}

Columns parse_columns(std::string_view text) {
    Columns given;
    for (const std::string_view pair : split_pairs(text)) {
        const std::size_t sign = pair.find('=');
        if (sign == std::string_view::npos) {
            throw bad_input("--columns: expected part=column, like prompt=question,completion=answer, found '{}'",
                            excerpt(pair));
        }
        const Part part = part_named(pair.substr(0, sign));
        if (!given.emplace(part, trimmed(pair.substr(sign + 1))).second) {
            throw bad_input("--columns: {} is given twice", name_of(part));
        }
    }
    if (std::ranges::none_of(record_shapes(), [&](const RecordShape& shape) { return takes_all(shape, given); })) {
        throw bad_input("--columns: no kind of record has all the parts of '{}'; prompt goes with completion or with "
                        "chosen and rejected, and "
                        "instruction with input and output",
                        excerpt(text));
    }
    return given;
}

std::string to_string(const Columns& columns) {
    std::string text;
    for (const auto& [part, column] : columns) {
        text += fmt::format("{}{}={}", text.empty() ? "" : ",", name_of(part), column);
    }
    return text;
}

std::string plain_name(std::string_view name) {
    return lowercase(trimmed(name));
}

std::optional<std::string> find_column(std::span<const std::string> names, std::string_view wanted) {
    auto found = std::ranges::find(names, wanted);
    if (found == names.end()) {
        found = std::ranges::find(names, plain_name(wanted), plain_name);
    }
    return wanted.empty() || found == names.end() ? std::nullopt : std::optional(*found);
}

std::vector<Mapping> find_mappings(std::span<const std::string> names, const Columns& given) {
    std::vector<Mapping> mappings;
    for (const RecordShape& shape : record_shapes()) {
        Mapping mapping{&shape};
        for (const Part part : shape.parts()) {
            if (const std::string column = column_for(part, given); !column.empty()) {
                mapping.columns[part] = find_column(names, column).value_or(column);
            }
        }
        const auto is_there = [&](Part part) { return find_column(names, column_for(part, given)).has_value(); };
        if (shape.kind == RecordShape::Kind::Preference && std::ranges::none_of(prompt_parts, is_there)) {
            if (const std::optional<std::string> question = find_column(names, "question")) {
                mapping.columns[Part::Instruction] = *question;
            }
        }
        if (takes_all(shape, given) && std::ranges::all_of(shape.required, is_there)) {
            mappings.push_back(std::move(mapping));
        }
    }
    return mappings;
}

} // namespace vernier
