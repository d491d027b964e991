#include "engine/text/chat/for_gguf.h"

#include "engine/formats/gguf_tokenizer.h"
#include "engine/text/chat/conversation.h"
#include "engine/text/chat/encoder.h"
#include "engine/text/chat/template_source.h"

#include <fmt/format.h>

namespace vernier {
namespace {

/// What a template prints around the messages, found by giving it some that no template has.
std::vector<std::string> text_around(const Encoder& encoder, const std::vector<std::string>& roles) {
    const auto words = [](std::size_t i) { return fmt::format("73059{}18264", i); };
    Conversation conversation;
    for (std::size_t i = 0; i < roles.size(); ++i) {
        conversation.add(roles[i], words(i));
    }
    std::string rest = encoder.prompt_text(conversation);
    for (const TokenId id : encoder.tokenizer().prefix()) { // Ollama adds it by itself.
        rest.erase(0, rest.starts_with(encoder.tokenizer().spelling(id)) ? encoder.tokenizer().spelling(id).size() : 0);
    }
    std::vector<std::string> pieces;
    for (std::size_t i = 0; i < roles.size(); ++i) {
        const std::size_t at = rest.find(words(i));
        if (at == std::string::npos) {
            throw bad_input("the chat template leaves out a message of the {}", roles[i]);
        }
        pieces.push_back(rest.substr(0, at));
        rest.erase(0, at + words(i).size());
    }
    pieces.push_back(rest);
    return pieces;
}

/// As a string of Go's, no text can end the template or act in it.
std::string go_literal(std::string_view text) {
    std::string quoted;
    for (const char c : text) {
        const bool is_plain = static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\';
        quoted += is_plain ? std::string(1, c) : (c == '\n' ? R"(\n)" : fmt::format(R"(\x{:02x})", c));
    }
    return fmt::format(R"({{{{ "{}" }}}})", quoted);
}

/// Ollama's templates are Go's. This one has the system prompt, the user's turns and the assistant's.
std::string go_template(const Encoder& encoder) {
    const std::vector<std::string> asked = text_around(encoder, {"user"});
    const std::vector<std::string> talk = text_around(encoder, {"user", "assistant", "user"});
    std::vector<std::string> instructed{asked[0], "\n\n"};
    try {
        instructed = text_around(encoder, {"system", "user"});
    } catch (const Error& /*has_no_such_role*/) { // NOLINT(bugprone-empty-catch): it then opens the user's turn
    }
    return fmt::format(R"({{{{- if .System }}}}{}{{{{ .System }}}}{}
{{{{- else }}}}{}{{{{ end }}}}
{{{{- range $i, $_ := .Messages }}}}{{{{ $last := eq (len (slice $.Messages $i)) 1 }}}}
{{{{- if eq .Role "user" }}}}{{{{ .Content }}}}{{{{ if $last }}}}{}{{{{ else }}}}{}{{{{ end }}}}
{{{{- else if eq .Role "assistant" }}}}{{{{ .Content }}}}{{{{ if not $last }}}}{}{{{{ end }}}}
{{{{- end }}}}{{{{ end }}}})",
                       go_literal(instructed[0]), go_literal(instructed[1]), go_literal(asked[0]), go_literal(asked[1]),
                       go_literal(talk[1]), go_literal(talk[2]));
}

/// As `generate` samples. Ollama's own defaults would add a penalty and a temperature.
std::string sampling_parameters(const JsonView& own) {
    const bool samples = own["do_sample"].boolean_or(false);
    const auto line = [&](const char* name, const char* key, double usual) {
        return fmt::format("PARAMETER {} {}\n", name, own[key] ? own[key].number() : usual);
    };
    return (samples ? line("temperature", "temperature", 1) + line("top_k", "top_k", 50) + line("top_p", "top_p", 1)
                    : "PARAMETER temperature 0\n") +
           line("repeat_penalty", "repetition_penalty", 1);
}

GgufVocabulary vocabulary_of(const TokenizerFile& file, const Encoder& encoder, bool has_template, Index rows,
                             bool is_gemma4) {
    const Tokenizer& tokenizer = encoder.tokenizer();
    GgufVocabulary vocabulary{.tokenizer = file.json.root(),
                              .rows = rows,
                              .is_gemma4 = is_gemma4,
                              .prefix = {tokenizer.prefix().begin(), tokenizer.prefix().end()},
                              .suffix = {tokenizer.suffix().begin(), tokenizer.suffix().end()}};
    for (const auto& [name, token] : encoder.special().by_name) {
        if (const std::optional<TokenId> id = tokenizer.find(token)) {
            vocabulary.named[name] = *id;
        }
    }
    if (const std::optional<TokenId> stop = has_template ? encoder.end_of_turn() : std::nullopt) {
        vocabulary.stop_ids.push_back(*stop);
    }
    std::ranges::copy(encoder.special().stop_ids, std::back_inserter(vocabulary.stop_ids));
    return vocabulary;
}

/// The keys are read back as llama.cpp takes them.
void require_same_tokens(const Json& keys, const Encoder& encoder, bool has_template, Monitor& monitor) {
    constexpr std::string_view sample = "It's 2024, and we'll pay $1,234.50!\n\n  Why?\tnaïve 世界 (a_b)";
    Monitor quiet;
    const JsonDocument spec(tokenizer_files_of(JsonDocument::of(keys, "GGUF").root()).at("tokenizer.json"),
                            "the tokenizer, as GGUF");
    const Tokenizer theirs(spec.root(), quiet);
    const auto agree_on = [&](std::string_view text) {
        return theirs.encode(text, quiet) == encoder.tokenizer().encode(text, quiet);
    };
    if (!agree_on(sample)) {
        throw bad_input(
            "tokenizer.json: GGUF cannot describe this tokenizer, and llama.cpp would make other tokens of a text");
    }
    Conversation question;
    question.add("user", "Hello");
    if (has_template && !agree_on(encoder.prompt_text(question))) {
        monitor.warn("llama.cpp treats the white space beside this tokenizer's special tokens otherwise than "
                     "transformers, so a chat's tokens will differ a little from those in training");
    }
}

} // namespace

GgufText text_for_gguf(const Companions& companions, const JsonView& config, Index vocabulary_size, bool is_gemma4,
                       Monitor& monitor) {
    if (!companions.contains("tokenizer.json")) {
        monitor.warn("the model has no tokenizer.json, so llama.cpp and Ollama can give it no text");
        return {JsonDocument::of({{"tokenizer.ggml.model", "none"}}, "")};
    }
    const TemporaryFolder folder;
    write_file(folder.path() / "config.json", config.dump());
    for (const auto& [name, content] : companions) {
        write_file(folder.path() / name, content);
    }
    QuietMonitor quiet(monitor); // The model has given the same warnings.
    ModelFiles files(folder.path(), quiet);
    const TokenizerFile file(files);
    Encoder encoder(file, files, {}, quiet);
    const std::string data = tuned_on(files);
    const std::optional<TemplateSource> chat = find_model_template(files);
    if (chat) {
        encoder.prepare_chat(quiet);
    }
    const GgufVocabulary vocabulary = vocabulary_of(file, encoder, chat.has_value(), vocabulary_size, is_gemma4);
    Json keys = tokenizer_keys(vocabulary);
    require_same_tokens(keys, encoder, chat.has_value(), monitor);
    if (chat) {
        keys[gguf_template_key] = chat->text;
    }
    if (!data.empty()) {
        keys[gguf_tuned_on_key] = data;
    }
    std::string modelfile =
        fmt::format("TEMPLATE \"\"\"{}\"\"\"\n", chat && data != "text" ? go_template(encoder) : "{{ .Prompt }}");
    for (const Index id : std::set(vocabulary.stop_ids.begin(), vocabulary.stop_ids.end())) {
        const std::string_view stop = encoder.tokenizer().spelling(static_cast<TokenId>(id));
        if (encoder.tokenizer().is_added(static_cast<TokenId>(id)) &&
            stop.find_first_of("\"\r\n") == std::string::npos) {
            modelfile += fmt::format("PARAMETER stop \"{}\"\n", stop);
        }
    }
    return {JsonDocument::of(std::move(keys), ""),
            modelfile + sampling_parameters(optional_json(files, generation_config_file).root())};
}

} // namespace vernier
