#pragma once

#include "engine/formats/json.h"

#include <functional>
#include <optional>

namespace vernier {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// Turns tokens, as the vocabulary spells them, into pieces of text.
using TokenDecoder = std::function<std::vector<std::string>(std::vector<std::string>)>;

/// From a tokenizer's "decoder", which may be null. An unknown type is refused by name.
TokenDecoder read_token_decoder(const JsonView& spec);

/// The byte that a token like "<0x0A>" stands for.
std::optional<char> fallback_byte(std::string_view token);

} // namespace vernier
