#include "engine/text/chat/conversation.h"

#include "engine/core/strings.h"
#include "engine/formats/json.h"
#include "engine/formats/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace vernier {
namespace {

using Keys = std::initializer_list<const char*>;

/// Removes these names for one thing from an object, and returns its value. Data sets that were merged have them all,
/// with all but one empty.
OrderedJson take(OrderedJson& object, Keys keys) {
    OrderedJson first;
    for (const char* key : keys) {
        const auto found = object.find(key);
        if (found == object.end()) {
            continue;
        }
        if (!says_nothing(first) && !says_nothing(*found) && first != *found) {
            throw bad_input(R"(these name the same thing, but differ: "{}")",
                            fmt::join(keys.begin(), keys.end(), R"(", ")"));
        }
        first = says_nothing(first) && !found->is_null() ? std::move(*found) : std::move(first);
        object.erase(found);
    }
    return first;
}

std::string text_of(const OrderedJson& value, std::string_view what) {
    return value.is_string() ? value.get<std::string>() : throw bad_input("{} is missing, or is not a string", what);
}

/// JSON may be written inside a string.
OrderedJson unquoted(const OrderedJson& value, const char* what) {
    if (!value.is_string()) {
        return value;
    }
    const auto& text = value.get_ref<const std::string&>();
    return is_blank(text) ? OrderedJson() : parse_in_order(text, JsonDocument(text, what).root());
}

/// A call or a tool, which may be given as its function alone.
OrderedJson as_function(OrderedJson given, std::string_view what) {
    if (!given.is_object()) {
        throw bad_input("{}: expected an object", what);
    }
    if (!given["function"].is_object()) {
        OrderedJson id = take(given, {"id"});
        given.erase("function");
        given.erase("type");
        given = {{"type", "function"}, {"function", std::move(given)}};
        if (!id.is_null()) {
            given["id"] = std::move(id);
        }
    }
    given.emplace("type", "function");
    text_of(given["function"]["name"], fmt::format("the name of {}", what));
    return given;
}

/// Takes one call, or a list of parallel ones.
void add_calls(Message& message, const OrderedJson& given) {
    const OrderedJson calls = unquoted(given, "the call");
    for (const OrderedJson& each : calls.is_array() || calls.is_null() ? calls : OrderedJson::array({calls})) {
        OrderedJson call = as_function(unquoted(each, "the call"), "the call");
        OrderedJson& function = call["function"];
        const OrderedJson aliased = take(function, {"parameters", "input"});
        OrderedJson& arguments = function["arguments"];
        arguments = unquoted(arguments.is_null() ? aliased : arguments, "the call's arguments");
        if (!arguments.is_object() && !arguments.is_null()) {
            throw bad_input("the call's arguments: expected an object");
        }
        arguments = arguments.is_null() ? OrderedJson::object() : arguments;
        message.calls.push_back(std::move(call));
    }
}

/// The keys by which OpenAI, LLaMA-Factory, Axolotl, ms-swift and torchtune keep a reply from being learned.
bool takes_loss(OrderedJson& message) {
    bool all_agree = true;
    for (const char* key : {"weight", "loss_weight", "train", "training", "loss", "masked"}) {
        const OrderedJson value = take(message, {key});
        if (!value.is_null() && !value.is_boolean() && value != 0 && value != 1) {
            throw bad_input(R"("{}" must be 0 or 1: a reply is learned or it is not)", key);
        }
        const bool is_on = value == true || value == 1;
        all_agree = all_agree && (value.is_null() || is_on != (key == std::string_view("masked")));
    }
    return all_agree;
}

void add_part(Message& message, OrderedJson part) {
    auto& text = message.content.get_ref<std::string&>();
    const std::string type = part.is_object() ? text_of(part["type"], "the type of a part") : "";
    if (!part.is_object()) {
        text += text_of(part, "a part");
    } else if (!takes_loss(part)) {
        throw bad_input("a part is marked as not learned, but a reply is learned whole; mark its message instead");
    } else if (type == "text" || type == "input_text" || type == "output_text") {
        text += text_of(take(part, {"text", "value", "content"}), "the text of a part");
    } else if (type == "reasoning" || type == "thinking") {
        message.reasoning += text_of(take(part, {"text", "value", "thinking", "reasoning"}), "the text of a part");
    } else if (type == "tool_call" || type == "tool_use") {
        const OrderedJson inner = take(part, {"value", "tool_call"});
        add_calls(message, inner.is_null() ? part : inner);
    } else {
        throw bad_input("a part has the type '{}', and Vernier learns only from text, reasoning and calls",
                        excerpt(type));
    }
}

void read_content(Message& message, const OrderedJson& content) {
    const OrderedJson parts = content.is_array() ? content : OrderedJson::array({content});
    const auto is_text_part = [](const OrderedJson& part) { return part.contains("type") && part["type"] == "text"; };
    if (content.is_string() ||
        (message.role == "tool" && (parts.empty() || !std::ranges::all_of(parts, is_text_part)))) {
        message.content = content;
    } else if (content.is_structured()) {
        for (const OrderedJson& part : parts) {
            add_part(message, part);
        }
    } else {
        throw bad_input(R"("content" is missing, or is not a string)");
    }
}

/// Any other role is the template's to know.
std::string usual_role(const std::string& given) {
    static const std::map<std::string, std::string> roles{{"system", "system"},
                                                          {"user", "user"},
                                                          {"human", "user"},
                                                          {"assistant", "assistant"},
                                                          {"gpt", "assistant"},
                                                          {"bot", "assistant"},
                                                          {"model", "assistant"},
                                                          {"function_call", "assistant"},
                                                          {"tool_call", "assistant"},
                                                          {"tool", "tool"},
                                                          {"observation", "tool"},
                                                          {"function", "tool"},
                                                          {"function_response", "tool"},
                                                          {"tool_response", "tool"}};
    const auto found = roles.find(lowercase(trimmed(given)));
    return found == roles.end() ? "" : found->second;
}

/// {"role", "content"}, or ShareGPT's {"from", "value"}.
Message read_message(OrderedJson given) {
    if (!given.is_object()) {
        throw bad_input(R"(expected an object with a "role" and a "content")");
    }
    const bool is_sharegpt = given["role"].is_null() && given.contains("from");
    const std::string speaker = text_of(take(given, {"role", "from"}), is_sharegpt ? R"("from")" : R"("role")");
    Message message{.role = usual_role(speaker)};
    if (message.role.empty() && is_sharegpt) {
        throw bad_input("from: expected system, human, gpt, function_call or observation, found '{}'",
                        excerpt(speaker));
    }
    message.role = message.role.empty() ? speaker : message.role;
    message.is_target = takes_loss(given) && message.role == "assistant";
    if (const OrderedJson reasoning = take(given, {"reasoning_content", "thinking", "reasoning"});
        !reasoning.is_null()) {
        message.reasoning = text_of(reasoning, "the reasoning");
    }
    const OrderedJson calls = take(given, {"tool_calls", "function_call"});
    const OrderedJson content = take(given, {"content", "value"});
    if (lowercase(trimmed(speaker)).ends_with("_call") && message.role == "assistant") {
        add_calls(message, content);
    } else if (!content.is_null() || (calls.is_null() && !given.contains("tool_responses"))) {
        read_content(message, content);
    }
    add_calls(message, calls);
    for (const auto& [key, value] : given.items()) {
        if (!value.is_null()) {
            message.others[key] = value;
        }
    }
    return message;
}

} // namespace

bool says_nothing(const OrderedJson& value) {
    return value.is_string() ? value.get_ref<const std::string&>().empty() : value.empty();
}

void Conversation::add_messages(const OrderedJson& list, bool may_be_targets) {
    if (!list.is_array() || list.empty()) {
        throw bad_input("messages: expected an array of at least one message");
    }
    for (const OrderedJson& given : list) {
        const Index place = messages.empty() ? 0 : messages.back().place + 1;
        try {
            messages.push_back(read_message(given));
        } catch (const Error& error) {
            throw error.at(fmt::format("messages[{}]", place));
        }
        messages.back().place = place;
        messages.back().is_target = messages.back().is_target && may_be_targets;
    }
}

void Conversation::add(std::string role, std::string text) {
    const bool is_target = role == "assistant";
    messages.push_back({.role = std::move(role), .content = std::move(text), .is_target = is_target});
}

void Conversation::add_tools(const OrderedJson& list) {
    for (const OrderedJson& given : list) {
        const OrderedJson tool = unquoted(given, "tools");
        if (!tool.is_object()) {
            throw bad_input("tools: expected an array of objects");
        }
        const bool is_built_in = tool.contains("type") && tool["type"] != "function" && !tool.contains("name");
        tools.push_back(is_built_in ? tool : as_function(tool, "a tool"));
    }
}

const Message* Conversation::system() const {
    const auto found = std::ranges::find(messages, "system", &Message::role);
    return found == messages.end() ? nullptr : &*found;
}

void Conversation::supply_system(const std::string& text) {
    if (!text.empty() && system() == nullptr) {
        messages.insert(messages.begin(), {.role = "system", .content = text});
    }
}

bool Conversation::has_empty_reply() const {
    return std::ranges::any_of(messages, [](const Message& message) {
        return message.is_target && message.calls.empty() && is_blank(message.reasoning) &&
               is_blank(message.content.get_ref<const std::string&>());
    });
}

} // namespace vernier
