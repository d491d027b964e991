#pragma once

// The one form that every shape of record is brought to, before any template sees it.

#include "engine/core/index.h"

#include <nlohmann/json.hpp>

namespace vernier {

using OrderedJson = nlohmann::ordered_json;

/// Null, or an empty string, array or object.
bool says_nothing(const OrderedJson& value);

struct Message {
    std::string role;
    /// A string, except that a tool's result may be any JSON.
    OrderedJson content = "";
    std::string reasoning; ///< If the record has it apart from the content.
    /// Each has "type" and "function", and that has "name" and an object of "arguments".
    OrderedJson calls = OrderedJson::array();
    OrderedJson others = OrderedJson::object(); ///< Its remaining keys, like "tool_call_id".
    bool is_target = false;
    Index place = -1; ///< In the record's list, if it came from there.
};

struct Conversation {
    std::vector<Message> messages;
    OrderedJson tools = OrderedJson::array(); ///< Each has "type" and "function".
    OrderedJson variables = OrderedJson::object();

    /// Appends a list of messages in any of the styles that data sets have. Throws an Error that gives the place of
    /// one which is malformed, or is more than text.
    void add_messages(const OrderedJson& list, bool may_be_targets = true);
    void add(std::string role, std::string text);
    void add_tools(const OrderedJson& list);

    /// Null if it has none.
    [[nodiscard]] const Message* system() const;
    /// Goes first, unless it is empty or there is one.
    void supply_system(const std::string& text);
    /// Whether a target says nothing, which teaches a model to stop at once.
    [[nodiscard]] bool has_empty_reply() const;
};

} // namespace vernier
