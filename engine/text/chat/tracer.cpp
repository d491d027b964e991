#include "engine/text/chat/tracer.h"

#include "engine/core/strings.h"
#include "engine/formats/text.h"

namespace vernier {
namespace {

/// Digits, which no escaping and no change of case alters.
constexpr std::string_view number_start = "90817263549";
constexpr std::size_t number_digits = 9;

using Kind = Tracer::Piece::Kind;

bool says_something(std::string_view reasoning) {
    return !is_blank(reasoning) && trimmed(reasoning) != "<think>";
}

} // namespace

Tracer::Tracer(Conversation conversation, const ChatDialect& dialect) : conversation_(std::move(conversation)) {
    for (Index i = 0; i < std::ssize(conversation_.messages); ++i) {
        number_message(i, dialect);
    }
    for (OrderedJson& tool : conversation_.tools) {
        if (tool.contains("function")) {
            number_value(tool["function"]["name"], Kind::Tool, -1);
        }
    }
}

std::string Tracer::number(Kind kind, Index message) {
    pieces_.push_back({kind, message});
    return fmt::format("{}{:0{}}", number_start, pieces_.size() - 1, number_digits);
}

void Tracer::number_value(OrderedJson& value, Kind kind, Index message) {
    if (value.is_string() && !is_blank(value.get_ref<std::string&>())) {
        auto& text = value.get_ref<std::string&>();
        text.insert(0, number(kind, message));
        text += number(kind, message);
    } else if (value.is_structured() && !value.empty()) {
        number_value(value.front(), kind, message);
    } else if (value.is_number() || value.is_boolean()) {
        value = number(kind, message);
    }
}

void Tracer::number_message(Index index, const ChatDialect& dialect) {
    Message& message = conversation_.messages[index];
    std::string reasoning;
    if (message.role == "assistant") {
        auto& content = message.content.get_ref<std::string&>();
        const std::string_view tag = dialect.end_of_reasoning(content);
        reasoning = content.substr(0, tag.data() - content.data());
        const std::size_t length = reasoning.size() + tag.size();
        reasoning += (says_something(reasoning) ? number(Kind::Reasoning, index) : "") + std::string(tag);
        content.erase(0, length);
    }
    number_value(message.content, message.role == "tool" ? Kind::Result : Kind::Content, index);
    if (!reasoning.empty()) {
        message.content.get_ref<std::string&>().insert(0, reasoning);
    }
    if (!is_blank(message.reasoning)) {
        message.reasoning += number(Kind::Reasoning, index);
    }
    for (OrderedJson& call : message.calls) {
        number_value(call["function"]["name"], Kind::Call, index);
        number_value(call["function"]["arguments"], Kind::Call, index);
    }
    if (const auto results = message.others.find("tool_responses"); results != message.others.end()) {
        for (OrderedJson& result : *results) {
            number_value(result.contains("response") ? result["response"] : result, Kind::Result, index);
        }
    }
}

std::vector<Tracer::Piece> Tracer::find_in(std::string_view rendering) const {
    std::vector<Piece> found = pieces_;
    for (std::size_t at = rendering.find(number_start); at != std::string_view::npos;
         at = rendering.find(number_start, at + 1)) {
        const std::optional<Index> piece = whole_number(rendering.substr(at + number_start.size(), number_digits));
        if (piece && *piece < std::ssize(found)) {
            found[*piece].seen.push_back(static_cast<Index>(at));
        }
    }
    return found;
}

} // namespace vernier
