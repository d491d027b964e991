#pragma once

#include "engine/cost/card.h"
#include "engine/formats/json.h"

namespace vernier {

/// Of the built-in profiles.
std::vector<std::string_view> card_names();

/// `source` is the name of a built-in profile, a file's path, or a profile's JSON. Throws an Error that names the file,
/// the place and the cause.
Card load_card(const std::string& source);
Card read_card(const JsonView& root);

/// One line of JSON, which load_card() reads.
std::string card_text(const Card& card);

} // namespace vernier
