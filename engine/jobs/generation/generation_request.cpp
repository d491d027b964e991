#include "engine/jobs/generation/generation_request.h"

#include "engine/core/strings.h"
#include "engine/io/chat/encoder.h"
#include "engine/io/chat/template_source.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <charconv>

namespace vernier {
namespace {

constexpr Index default_max_new = 128;

void require_in_vocabulary(Index id, std::string_view flag, const Model& model) {
    if (id < 0 || id >= model.config().vocabulary_size) {
        throw bad_input("{}: token {} is outside the model's vocabulary of {}", flag, id,
                        model.config().vocabulary_size);
    }
}

std::vector<TokenId> parse_ids(std::string_view list, std::string_view flag, const Model& model) {
    std::vector<TokenId> ids;
    for (const std::string& item : comma_separated(list)) {
        Index id = 0;
        const auto [rest, error] = std::from_chars(item.data(), item.data() + item.size(), id);
        if (error != std::errc{} || rest != item.data() + item.size()) {
            throw bad_input("{}: expected ids like 1,2,3, but item {} is '{}'", flag, ids.size() + 1, excerpt(item));
        }
        require_in_vocabulary(id, flag, model);
        ids.push_back(static_cast<TokenId>(id));
    }
    return ids;
}

void require_consistent(const JobOptions& options, Monitor& monitor) {
    if (options.chat && !options.ids.empty()) {
        throw bad_input("--chat takes the user's message as --prompt, and not as --ids");
    }
    if (options.prompt.empty() == options.ids.empty()) {
        throw bad_input("generate needs something to continue: either --prompt or --ids");
    }
    if (!options.chat && !(options.system.empty() && options.chat_template.empty())) {
        throw bad_input("{} needs --chat", options.system.empty() ? "--chat-template" : "--system");
    }
    if (options.temperature == 0 && (options.top_k.value_or(0) > 0 || options.top_p.value_or(1) < 1)) {
        monitor.warn("--top-k and --top-p are not applied: --temperature 0 takes the likeliest token");
    }
}

void hint_at_chat(Model& model, Monitor& monitor) {
    try {
        if (find_model_template(model.files())) {
            monitor.warn("the model has a chat template, but the prompt is continued as it is; add --chat for a reply");
        }
    } catch (const Error&) { // A damaged template is no concern of a plain prompt's.
        monitor.throw_if_stopped();
    }
}

void read_chat_prompt(const JobOptions& options, Model& model, Monitor& monitor, GenerationRequest& request) {
    Encoder encoder(model.files(), {options.chat_template, options.system}, monitor);
    encoder.prepare_chat(monitor);
    request.prompt = encoder.prompt(nlohmann::ordered_json::array({{{"role", "user"}, {"content", options.prompt}}}));
    if (const std::optional<TokenId> stop = encoder.end_of_turn(); stop && !options.ignore_eos) {
        request.stop_ids.push_back(*stop);
    }
}

void read_text_prompt(const JobOptions& options, Model& model, Monitor& monitor, GenerationRequest& request) {
    const std::optional<fs::path> path = model.files().optional_file("tokenizer.json");
    if (!path) {
        throw bad_input("{}: there is no tokenizer.json, which --prompt needs and --ids does not",
                        model.files().name());
    }
    if (options.chat) {
        read_chat_prompt(options, model, monitor, request);
    }
    const JsonDocument tokenizer = JsonDocument::load(*path);
    if (!options.chat) {
        request.prompt = Tokenizer(tokenizer.root(), monitor).encode(options.prompt, monitor);
        hint_at_chat(model, monitor);
    }
    request.detokenizer.emplace(tokenizer.root());
    if (request.prompt.empty()) {
        throw bad_input("--prompt: {} makes no token of '{}'", path->string(), excerpt(options.prompt));
    }
    require_in_vocabulary(std::ranges::max(request.prompt), "--prompt", model);
}

std::optional<Detokenizer> detokenizer_if_any(Model& model, Monitor& monitor) {
    const std::optional<fs::path> path = model.files().optional_file("tokenizer.json");
    try {
        return path ? std::optional(Detokenizer(JsonDocument::load(*path).root())) : std::nullopt;
    } catch (const Error& error) {
        monitor.warn(fmt::format("writing ids and no text: {}", error.what()));
        return std::nullopt;
    }
}

void settle_lengths(const JobOptions& options, const DecoderConfig& config, Monitor& monitor,
                    GenerationRequest& request) {
    const Index prompt = std::ssize(request.prompt);
    const bool is_bounded = options.seq || config.has_learned_positions();
    const Index limit = options.seq.value_or(config.context_length);
    request.max_new =
        options.max_new.value_or(is_bounded ? std::clamp<Index>(limit - prompt, 1, default_max_new) : default_max_new);
    request.context = options.seq.value_or(prompt + request.max_new);
    if (prompt + request.max_new <= limit) {
        return;
    }
    const std::string excess = fmt::format("a prompt of {} tokens and {} new ones exceed {} of {}", prompt,
                                           request.max_new, options.seq ? "the --seq" : "the model's context", limit);
    if (is_bounded) {
        throw bad_input("{}; shorten the prompt or lower --max-new", excess);
    }
    monitor.warn(excess);
}

Sampling sampling_of(const JobOptions& options) {
    return {options.temperature.value_or(options.top_k || options.top_p ? 1 : 0), options.top_k.value_or(0),
            options.top_p.value_or(1), options.seed};
}

/// These would change what transformers generates.
void warn_of_unapplied(const JsonView& config, const JobOptions& options, Monitor& monitor) {
    if (config["do_sample"].boolean_or(false) && !options.temperature && !options.top_k && !options.top_p) {
        monitor.warn(config["do_sample"].error("not applied: decoding is greedy without --temperature").what());
    }
    constexpr std::array<std::pair<const char*, double>, 7> neutral{{{"repetition_penalty", 1},
                                                                     {"no_repeat_ngram_size", 0},
                                                                     {"num_beams", 1},
                                                                     {"min_length", 0},
                                                                     {"min_new_tokens", 0},
                                                                     {"min_p", 0},
                                                                     {"typical_p", 1}}};
    const auto warn = [&](const char* key) { monitor.warn(config[key].error("not applied: Vernier lacks it").what()); };
    for (const auto& [key, value] : neutral) {
        if (config[key] && config[key].number() != value) {
            warn(key);
        }
    }
    for (const char* key : {"bad_words_ids", "suppress_tokens", "begin_suppress_tokens", "stop_strings",
                            "forced_bos_token_id", "forced_eos_token_id", "sequence_bias"}) {
        if (config[key]) {
            warn(key);
        }
    }
}

std::vector<TokenId> read_eos(const JobOptions& options, Model& model, Monitor& monitor) {
    std::vector<TokenId> ids;
    add_stop_ids(model.config_json(), ids);
    add_stop_ids(model.config_json()["text_config"], ids);
    if (const std::optional<fs::path> path = model.files().optional_file("generation_config.json")) {
        const JsonDocument config = JsonDocument::load(*path);
        add_stop_ids(config.root(), ids);
        warn_of_unapplied(config.root(), options, monitor);
    }
    return ids;
}

} // namespace

GenerationRequest read_request(const JobOptions& options, Model& model, Monitor& monitor) {
    const DecoderConfig& config = model.config(); // A network is refused before all else.
    require_consistent(options, monitor);
    GenerationRequest request{.sampling = sampling_of(options),
                              .stop_ids = parse_ids(options.stop_ids, "--stop-ids", model)};
    if (options.ids.empty()) {
        read_text_prompt(options, model, monitor, request);
    } else {
        request.prompt = parse_ids(options.ids, "--ids", model);
        request.detokenizer = detokenizer_if_any(model, monitor);
    }
    settle_lengths(options, config, monitor, request);
    if (const std::vector<TokenId> eos = read_eos(options, model, monitor); !options.ignore_eos) {
        request.stop_ids.insert(request.stop_ids.end(), eos.begin(), eos.end());
    }
    return request;
}

} // namespace vernier
