#pragma once

#include "engine/io/jinja/value.h"

namespace vernier {

/// Checks messages, and prepares them as transformers does for a template. A `system` that is not empty goes first,
/// unless there is a system message.
jinja::Values read_messages(const nlohmann::ordered_json& messages, const std::string& system);
/// Null becomes none.
jinja::Value read_tools(const nlohmann::ordered_json& tools);

jinja::Value make_message(std::string_view role, std::string_view content);
bool has_role(const jinja::Value& message, std::string_view role);
/// The same kind of content, with other words. The message must have some.
jinja::Value with_other_content(const jinja::Value& message);

} // namespace vernier
