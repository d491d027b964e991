#pragma once

#include "engine/formats/json.h"

#include <functional>

namespace vernier {

/// Takes a piece of text, and whether it starts the whole input.
using PieceSink = std::function<void(std::string_view piece, bool is_first)>;

/// Cuts a piece into the words within which BPE merges, and hands them on. None is empty.
using PreTokenizer = std::function<void(std::string_view piece, bool is_first, const PieceSink& next)>;

/// From a tokenizer's "pre_tokenizer", which may be null. An unknown type is refused by name.
PreTokenizer read_pre_tokenizer(const JsonView& spec);

} // namespace vernier
