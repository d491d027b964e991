#include "engine/tools/generation/generation_request.h"

#include "engine/core/strings.h"
#include "engine/data/data_reader.h"
#include "engine/models/open_model.h"
#include "engine/options/option_subsets.h"
#include "engine/planner/resolve.h"
#include "engine/text/chat/encoder.h"
#include "engine/text/chat/template_source.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace vernier {
namespace {

constexpr Index default_max_new = 128;

void require_in_vocabulary(Index id, std::string_view flag, const Model& model) {
    if (id < 0 || id >= language_model(model).config().vocabulary_size) {
        throw bad_input("{}: token {} is outside the model's vocabulary of {}", flag, id,
                        language_model(model).config().vocabulary_size);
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

/// The first flag that asks for a chat, or empty.
std::string chat_flag(const RunOptions& options) {
    for (const char* key : {"chat", "system", "chat_template", "template_var", "date"}) {
        if (const OptionSpec& spec = option_spec(key); spec.text(options) != spec.text({})) {
            return spec.flag();
        }
    }
    return "";
}

void require_consistent(const RunOptions& options) {
    if (const std::string flag = chat_flag(options); !flag.empty() && (options.raw || !options.ids.empty())) {
        throw bad_input("{} takes the user's message as --prompt, and does not go with {}", flag,
                        options.raw ? "--raw" : "--ids");
    }
    if (options.prompt.empty() == options.ids.empty()) {
        throw bad_input("generate needs something to continue: either --prompt or --ids");
    }
}

/// Base models often come with a template too, but do not stop where it ends a reply.
bool was_tuned_on_chats(Model& model, Encoder& encoder, Monitor& monitor) {
    if (const std::string data = tuned_on(model.files()); !data.empty()) {
        return data == "chats";
    }
    if (!find_model_template(model.files())) {
        model.files().require_known(chat_template_file);
        return false;
    }
    try {
        encoder.prepare_chat(monitor);
    } catch (const Error& error) {
        throw Error(error.kind(), fmt::format("{}; --raw continues the prompt with no template", error.what()));
    }
    if (!encoder.stops_at_end_of_turn()) {
        monitor.warn("the model has a chat template, but does not stop where that ends a reply, so the prompt is "
                     "continued as it is; add --chat for a reply");
    }
    return encoder.stops_at_end_of_turn();
}

/// Whether the user has written out the template's own markup, like "<|im_start|>user".
bool is_formatted(const std::string& prompt, const Tokenizer& tokenizer) {
    std::vector<TokenId> ids;
    tokenizer.encode_part(prompt, true, ids);
    return prompt.starts_with('<') && !ids.empty() && tokenizer.is_added(ids.front());
}

void encode_prompt(const RunOptions& options, Model& model, const TokenizerFile& file, Monitor& monitor,
                   GenerationRequest& request) {
    Encoder encoder(file, model.files(), chat_options(with_runs_chat(options)), monitor);
    const bool is_chat =
        !chat_flag(options).empty() || (!options.raw && !is_formatted(options.prompt, encoder.tokenizer()) &&
                                        was_tuned_on_chats(model, encoder, monitor));
    if (!is_chat) {
        request.prompt = encoder.tokenizer().encode(options.prompt, monitor);
        return;
    }
    encoder.prepare_chat(monitor);
    request.prompt = encoder.prompt(options.prompt);
    if (const std::optional<TokenId> stop = encoder.end_of_turn(); stop && !options.ignore_eos) {
        request.stop_ids.push_back(*stop);
    }
}

void read_text_prompt(const RunOptions& options, Model& model, Monitor& monitor, GenerationRequest& request) {
    if (!model.files().has("tokenizer.json")) {
        model.files().require_known("tokenizer.json");
        throw bad_input("{}: there is no tokenizer.json, which --prompt needs and --ids does not",
                        model.files().name());
    }
    const TokenizerFile file(model.files());
    encode_prompt(options, model, file, monitor, request);
    request.detokenizer.emplace(file.json.root());
    if (request.prompt.empty()) {
        throw bad_input("--prompt: {} makes no token of '{}'", file.name, excerpt(options.prompt));
    }
    require_in_vocabulary(std::ranges::max(request.prompt), "--prompt", model);
}

std::optional<Detokenizer> detokenizer_if_any(Model& model, Monitor& monitor) {
    try {
        return model.files().has("tokenizer.json")
                   ? std::optional(Detokenizer(TokenizerFile(model.files()).json.root()))
                   : std::nullopt;
    } catch (const Error& error) {
        monitor.warn(fmt::format("writing ids and no text: {}", error.what()));
        return std::nullopt;
    }
}

void settle_lengths(const RunOptions& options, const DecoderConfig& config, Monitor& monitor,
                    GenerationRequest& request) {
    const Index prompt = std::ssize(request.prompt);
    const bool is_bounded = options.seq || config.has_learned_positions;
    const Index limit = options.seq.value_or(config.context_length);
    const Index usual = request.max_new > 0 ? request.max_new : default_max_new;
    request.max_new = options.max_new.value_or(is_bounded ? std::clamp<Index>(limit - prompt, 1, usual) : usual);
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

/// `own` is the model's generation_config.json, over which the flags win.
Sampling sampling_of(const RunOptions& options, const JsonView& own) {
    RunOptions settled = options;
    for (const char* key : {"temperature", "top_k", "top_p", "min_p", "repetition_penalty"}) {
        try {
            if (own[key] && option_spec(key).text(options).empty()) {
                option_spec(key).set(settled, own[key].dump());
            }
        } catch (const Error& error) {
            throw own[key].error(error.what());
        }
    }
    constexpr Index top_k_of_transformers = 50;
    const bool model_samples = own["do_sample"].boolean_or(false);
    const bool samples = model_samples || options.temperature || options.top_k || options.top_p || options.min_p;
    return {.temperature = samples ? settled.temperature.value_or(1) : 0,
            .top_k = settled.top_k.value_or(model_samples && !own["top_k"].exists() ? top_k_of_transformers : 0),
            .top_p = settled.top_p.value_or(1),
            .seed = options.seed,
            .min_p = settled.min_p.value_or(0),
            .repetition_penalty = settled.repetition_penalty.value_or(1)};
}

/// These would change what transformers generates.
void warn_of_unapplied(const JsonView& config, Monitor& monitor) {
    constexpr std::array<std::pair<const char*, double>, 5> neutral{
        {{"no_repeat_ngram_size", 0}, {"num_beams", 1}, {"min_length", 0}, {"min_new_tokens", 0}, {"typical_p", 1}}};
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

} // namespace

std::vector<TokenId> stop_ids_of(Model& model) {
    const JsonDocument own = optional_json(model.files(), generation_config_file);
    std::vector<TokenId> ids;
    for (const JsonView& source : {model.config_json(), model.config_json()["text_config"], own.root()}) {
        add_stop_ids(source, ids);
    }
    return ids;
}

GenerationRequest read_settings(const RunOptions& options, Model& model, Monitor& monitor) {
    if (options.temperature == 0 &&
        (options.top_k.value_or(0) > 0 || options.top_p.value_or(1) < 1 || options.min_p > 0)) {
        monitor.warn("--top-k, --top-p and --min-p are not applied: --temperature 0 takes the likeliest token");
    }
    const JsonDocument document = optional_json(model.files(), generation_config_file);
    const JsonView own = document.root();
    warn_of_unapplied(own, monitor);
    GenerationRequest request{
        .max_new = options.max_new.value_or(own["max_new_tokens"] ? own["max_new_tokens"].integer(1, 1 << 24) : 0),
        .sampling = sampling_of(options, own),
        .stop_ids = parse_ids(options.stop_ids, "--stop-ids", model)};
    if (!options.ignore_eos) {
        std::ranges::copy(stop_ids_of(model), std::back_inserter(request.stop_ids));
    }
    return request;
}

bool takes_chats(const RunOptions& options, Monitor& monitor) {
    const std::unique_ptr<Model> model = open_model(options.model, monitor, options.adapter);
    if (!model->files().has("tokenizer.json")) {
        return false;
    }
    Encoder encoder(model->files(), chat_options(with_runs_chat(options)), monitor);
    return was_tuned_on_chats(*model, encoder, monitor);
}

GenerationRequest read_request(const RunOptions& options, Model& model, Monitor& monitor) {
    const DecoderConfig& config = language_model(model).config(); // A network is refused before all else.
    require_consistent(options);
    GenerationRequest request = read_settings(options, model, monitor);
    if (options.ids.empty()) {
        read_text_prompt(options, model, monitor, request);
    } else {
        request.prompt = parse_ids(options.ids, "--ids", model);
        request.detokenizer = detokenizer_if_any(model, monitor);
    }
    settle_lengths(options, config, monitor, request);
    return request;
}

} // namespace vernier
