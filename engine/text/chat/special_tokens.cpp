#include "engine/text/chat/special_tokens.h"

#include <algorithm>

namespace vernier {
namespace {

/// A template that prints `eos_token` needs one, or its replies would never end.
void name_stop_token(SpecialTokens& tokens, const Tokenizer& tokenizer) {
    if (tokens.end_of_text) {
        tokens.by_name.emplace("eos_token", tokenizer.spelling(*tokens.end_of_text));
    }
}

std::optional<TokenId> end_of_text(const SpecialTokens& tokens, const Tokenizer& tokenizer) {
    const auto named = tokens.by_name.find("eos_token");
    const std::optional<TokenId> eos = named == tokens.by_name.end() ? std::nullopt : tokenizer.find(named->second);
    if (eos && std::ranges::count(tokens.stop_ids, *eos) > 0) {
        return eos;
    }
    const auto known =
        std::ranges::find_if(tokens.stop_ids, [&](TokenId id) { return !tokenizer.spelling(id).empty(); });
    return known == tokens.stop_ids.end() ? eos : *known;
}

} // namespace

void add_stop_ids(const JsonView& config, std::vector<TokenId>& stop_ids) {
    const JsonView eos = config["eos_token_id"];
    if (!eos) {
        return;
    }
    for (const JsonView& item : eos.is_array() ? eos.items() : std::vector{eos}) {
        if (const TokenId id = read_token_id(item); std::ranges::count(stop_ids, id) == 0) {
            stop_ids.push_back(id);
        }
    }
}

SpecialTokens read_special_tokens(ModelFiles& files, const TokenizerFile& file, const Tokenizer& tokenizer) {
    SpecialTokens tokens{file.named_tokens};
    add_stop_ids(optional_json(files, generation_config_file).root(), tokens.stop_ids);
    const JsonDocument config = model_config(files);
    add_stop_ids(config.root(), tokens.stop_ids);
    add_stop_ids(config.root()["text_config"], tokens.stop_ids);
    tokens.end_of_text = end_of_text(tokens, tokenizer);
    name_stop_token(tokens, tokenizer);
    return tokens;
}

} // namespace vernier
