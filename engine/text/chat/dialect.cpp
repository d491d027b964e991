#include "engine/text/chat/dialect.h"

#include "engine/core/strings.h"
#include "engine/formats/text.h"
#include "engine/text/jinja/printing.h"

#include <algorithm>

namespace vernier {
namespace {

constexpr std::string_view trial_reasoning = "8264730591";

OrderedJson trial_tool() {
    return OrderedJson::parse(R"({"type": "function", "function": {"name": "find", "description": "Find a place.",
        "parameters": {"type": "object", "properties": {"place": {"type": "string", "description": "Its name"}},
                       "required": ["place"]}}})");
}

/// With the reply's words in the arguments of a call.
Conversation calling(Conversation trial) {
    const OrderedJson function{{"name", "find"}, {"arguments", {{"place", ChatDialect::trial_reply}}}};
    trial.tools = OrderedJson::array({trial_tool()});
    trial.messages.back().content = "";
    trial.messages.back().calls.push_back({{"id", "abcdef123"}, {"type", "function"}, {"function", function}});
    return trial;
}

Conversation with_reasoning(Conversation trial) {
    trial.messages.back().reasoning = trial_reasoning;
    return trial;
}

} // namespace

ChatDialect::ChatDialect(jinja::Template source, jinja::Dict constants, std::string system)
    : template_(std::move(source)), constants_(std::move(constants)), system_(std::move(system)) {
    try_replies();
    try_calls();
    try_reasoning();
}

Conversation ChatDialect::trial() const {
    Conversation conversation;
    conversation.add("user", "Hello");
    conversation.add("assistant", trial_reply);
    conversation.supply_system(system_);
    if (needs_tools_) {
        conversation.tools.push_back(trial_tool());
    }
    return conversation;
}

std::string ChatDialect::try_to_print(const Conversation& conversation) const {
    try {
        return render(spell(conversation)).text;
    } catch (const Error& /*is_not_its_way*/) {
        return "";
    }
}

void ChatDialect::try_replies() {
    for (const auto& way : {std::pair{false, false}, {true, false}, {false, true}}) {
        std::tie(needs_tools_, takes_parts_) = way;
        if (try_to_print(trial()).find(trial_reply) != std::string::npos) {
            return;
        }
    }
    takes_parts_ = false;
    std::ignore = render(spell(trial())); // For the template's own error.
    throw bad_input("{}: the template does not print what the assistant says", template_.name());
}

void ChatDialect::try_calls() {
    for (const auto& way : {std::pair{false, false}, {true, false}, {false, true}, {true, true}}) {
        std::tie(takes_argument_text_, call_lacks_content_) = way;
        // One that expects JSON text prints an object as Python does.
        if (const std::string text = try_to_print(calling(trial()));
            text.find(trial_reply) != std::string::npos && text.find("{'place'") == std::string::npos) {
            return;
        }
    }
    takes_argument_text_ = call_lacks_content_ = false;
}

/// Some print reasoning only before a call. What they put around it there then serves for any reply.
void ChatDialect::try_reasoning() {
    takes_reasoning_ = true;
    if (try_to_print(with_reasoning(trial())).find(trial_reasoning) != std::string::npos) {
        return;
    }
    const std::string with = try_to_print(with_reasoning(calling(trial())));
    const std::string without = try_to_print(calling(trial()));
    const std::size_t at = with.find(trial_reasoning);
    takes_reasoning_ = at != std::string::npos;
    if (!takes_reasoning_ || with.size() < without.size()) {
        return;
    }
    // The two may also share the start of a tag.
    const std::string_view shared(with.begin(), std::ranges::mismatch(with, without).in1);
    const std::size_t begin = shared.find_last_of("\n>") + 1;
    const std::size_t end = begin + with.size() - without.size();
    if (const std::size_t after = at + trial_reasoning.size();
        begin < at && after < end && with.substr(end) == without.substr(begin)) {
        before_reasoning_ = with.substr(begin, at - begin);
        after_reasoning_ = with.substr(after, end - after);
    }
}

std::string ChatDialect::enclose(std::string_view reasoning) const {
    return before_reasoning_ + trimmed(reasoning, "\n") + after_reasoning_;
}

std::string_view ChatDialect::end_of_reasoning(std::string_view content) const {
    for (const std::string& tag : {std::string("</think>"), trimmed(after_reasoning_)}) {
        if (const std::size_t at = content.rfind(tag); at != std::string::npos && !tag.empty()) {
            return content.substr(at, tag.size());
        }
    }
    return content.substr(0, 0);
}

OrderedJson ChatDialect::spell(const Message& message) const {
    OrderedJson spelled{{"role", message.role}, {"content", message.content}};
    if (!is_blank(message.reasoning) && takes_reasoning_) {
        for (const char* key : {"reasoning_content", "thinking", "reasoning"}) {
            spelled[key] = message.reasoning;
        }
    } else if (!is_blank(message.reasoning) && message.content.is_string()) {
        spelled["content"] = enclose(message.reasoning) + message.content.get<std::string>();
    }
    if (!message.calls.empty() && call_lacks_content_ && says_nothing(spelled["content"])) {
        spelled["content"] = nullptr;
    } else if (takes_parts_ && message.content.is_string()) {
        spelled["content"] = OrderedJson::array({{{"type", "text"}, {"text", spelled["content"]}}});
    }
    for (OrderedJson call : message.calls) {
        if (OrderedJson& arguments = call["function"]["arguments"]; takes_argument_text_) {
            arguments = jinja::to_json(jinja::Value::from_json(arguments), {});
        }
        spelled["tool_calls"].push_back(std::move(call));
    }
    spelled.update(message.others);
    return spelled;
}

Spelled ChatDialect::spell(const Conversation& conversation) const {
    Spelled spelled{.variables = constants_};
    for (const auto& [name, value] : conversation.variables.items()) {
        spelled.variables.set(name, jinja::Value::from_json(value));
    }
    spelled.variables.set("tools",
                          conversation.tools.empty() ? jinja::none : jinja::Value::from_json(conversation.tools));
    for (const Message& message : conversation.messages) {
        spelled.messages.push_back(jinja::Value::from_json(spell(message)));
    }
    spelled.watched = spelled.messages;
    for (const jinja::Value& message : spelled.messages) {
        if (const jinja::Value* results = message.dict().find("tool_responses");
            results != nullptr && results->is_sequence()) {
            std::ranges::copy_if(results->sequence().items, std::back_inserter(spelled.watched),
                                 &jinja::Value::is_dict);
        }
    }
    return spelled;
}

jinja::Rendering ChatDialect::render(const Spelled& spelled, Index count, bool for_reply) const {
    jinja::Dict variables = spelled.variables;
    variables.set("messages", jinja::Values(spelled.messages.begin(), spelled.messages.begin() + count));
    variables.set("add_generation_prompt", for_reply);
    return template_.render(variables, spelled.watched);
}

} // namespace vernier
