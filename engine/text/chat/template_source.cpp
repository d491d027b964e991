#include "engine/text/chat/template_source.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/text/chat/tokenizer_files.h"
#include "engine/text/jinja/python_string.h"

namespace vernier {
namespace {

/// A prompt ends at the colon, since most tokenizers join a space to the word after it.
constexpr std::string_view plain_body = R"({{- start }}
{%- for message in messages %}
    {%- if message.role not in speakers or message.content is not string or message.tool_calls %}
        {{- raise_exception('The plain format has only text, from the roles system, user and assistant') }}
    {%- endif %}
    {{- speakers[message.role] + ':' + (' ' + message.content if message.content else '') }}
    {{- stop if message.role == 'assistant' else '\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- speakers.assistant + ':' }}
{%- endif %}
)";

} // namespace

std::optional<TemplateSource> template_in(const JsonDocument& config, std::string_view name) {
    const JsonView value = config.root()["chat_template"];
    if (!value) {
        return std::nullopt;
    }
    TemplateSource source{.name = fmt::format("{}: chat_template", name)};
    if (!value.is_array()) {
        source.text = value.text();
        return source;
    }
    for (const JsonView& entry : value.items()) {
        if (entry["name"].text() == "default") {
            source.text = entry["template"].text();
        } else if (entry["name"].text() == "tool_use") {
            source.has_rival_for_tools = true;
        }
    }
    return source.text.empty() ? throw value.error("none is named \"default\"; give one with --chat-template") : source;
}

TemplateSource read_template_file(const fs::path& path) {
    if (lowercase(path.extension().string()) != ".json") {
        return {path.string(), read_text(path, limits::template_source)};
    }
    std::optional<TemplateSource> source = template_in(JsonDocument::load(path), path.string());
    if (!source) {
        throw bad_input("{}: there is no chat_template in it", path.string());
    }
    return std::move(*source);
}

std::optional<TemplateSource> find_model_template(ModelFiles& files) {
    const auto listed_in = [&](const std::string& file) {
        return template_in(optional_json(files, file), fmt::format("{}: {}", files.name(), file));
    };
    std::optional<TemplateSource> source;
    if (const std::optional<ModelText> file = files.optional_file(chat_template_file, limits::template_source)) {
        source = {file->name, file->text, files.has("additional_chat_templates/tool_use.jinja")};
    } else {
        source = listed_in(tokenizer_config_file);
    }
    if (!source) {
        return listed_in("chat_template.json"); // A processor's.
    }
    source->travels = true;
    return source;
}

TemplateSource plain_template(const Tokenizer& tokenizer, TokenId stop) {
    std::string start;
    for (const TokenId id : tokenizer.prefix()) {
        start += tokenizer.spelling(id);
    }
    std::string text = "{%- set speakers = {'system': 'System', 'user': 'User', 'assistant': 'Assistant'} %}\n";
    text += "{%- set start = " + jinja::quote_for_python(start) + " %}\n";
    text += "{%- set stop = " + jinja::quote_for_python(tokenizer.spelling(stop)) + " %}\n";
    return {"the plain chat template", text.append(plain_body)};
}

} // namespace vernier
