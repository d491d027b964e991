#pragma once

#include "engine/cost/device_spec.h"
#include "engine/formats/json.h"
#include "engine/formats/named.h"

namespace vernier {

/// Of the built-in profiles.
std::vector<std::string_view> card_names();

/// These throw an Error that names the file, the place and the cause.
Card load_card(const Named<Card>& source);
Card parse_card(const std::string& json, const std::string& place = "the target");
Card read_card(const JsonView& root);

/// One line of JSON, which parse_card() reads.
std::string card_text(const Card& card);

} // namespace vernier
