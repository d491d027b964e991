#pragma once

#include "engine/data/records/tokenize_file.h"

namespace vernier {

/// Tokenizes a file, and hands each stretch to its argument. It may be run more than once.
using Tokenize = std::function<void(const std::function<void(const Tokenized&)>&)>;

Tokenized tokenize_in_memory(const Tokenize& tokenize);

/// Maps the tokens that the user's cache has for `key`, which are made first if it lacks them or they are damaged.
/// If the cache cannot be written, that is a warning, and they go to a temporary file or, failing that, to memory.
Tokenized tokenize_once(const std::string& key, const Tokenize& tokenize, Monitor& monitor);

} // namespace vernier
