#include "engine/io/chat/conversation.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

using jinja::Dict;
using jinja::Value;

/// Templates know a reply's reasoning by several names.
Dict with_reasoning_aliases(Dict message) {
    for (const char* key : {"reasoning_content", "thinking", "reasoning"}) {
        if (const Value* reasoning = message.find(key)) {
            Dict aliased({{"thinking", *reasoning}});
            for (const auto& [name, value] : message.entries()) {
                aliased.set(name, value);
            }
            aliased.set("reasoning_content", *reasoning);
            return aliased;
        }
    }
    return message;
}

Value read_message(const Value& given) {
    if (!given.is_dict()) {
        throw given.unexpected(R"(an object with a "role" and a "content")");
    }
    std::vector<Dict::Entry> entries = given.dict().entries();
    std::erase_if(entries, [](const Dict::Entry& entry) { return entry.second.is_none(); });
    const Dict message(std::move(entries));

    if (const Value* role = message.find("role"); role == nullptr || !role->is_text()) {
        throw bad_input(R"("role" is missing, or is not a string)");
    }
    const Value* content = message.find("content");
    if (content == nullptr ? message.find("tool_calls") == nullptr
                           : !content->is_text() && !content->is_sequence() && !content->is_dict()) {
        throw bad_input(R"("content" is missing, or is not a string)");
    }
    return with_reasoning_aliases(message);
}

} // namespace

jinja::Values read_messages(const nlohmann::ordered_json& messages, const std::string& system) {
    if (!messages.is_array() || messages.empty()) {
        throw bad_input("messages: expected an array of at least one message");
    }
    jinja::Values result;
    for (const nlohmann::ordered_json& message : messages) {
        try {
            result.push_back(read_message(Value::from_json(message)));
        } catch (const Error& error) {
            throw error.at(fmt::format("messages[{}]", result.size()));
        }
    }
    if (!system.empty() &&
        std::ranges::none_of(result, [](const Value& message) { return has_role(message, "system"); })) {
        result.insert(result.begin(), make_message("system", system));
    }
    return result;
}

Value read_tools(const nlohmann::ordered_json& tools) {
    if (!tools.is_null() && !(tools.is_array() && std::ranges::all_of(tools, &nlohmann::ordered_json::is_object))) {
        throw bad_input("tools: expected an array of objects");
    }
    return Value::from_json(tools);
}

Value make_message(std::string_view role, std::string_view content) {
    return Dict({{"role", role}, {"content", content}});
}

Value with_other_content(const Value& message) {
    constexpr std::string_view text = "Some other words";
    const Value& content = *message.dict().find("content");
    const Value part = Dict({{"type", std::string_view("text")}, {"text", text}});
    Dict changed = message.dict();
    if (content.is_text()) {
        changed.set("content", text);
    } else {
        changed.set("content", content.is_dict() ? part : Value(jinja::Values{part}));
    }
    return changed;
}

bool has_role(const Value& message, std::string_view role) {
    return message.dict().find("role")->text() == role;
}

} // namespace vernier
