#pragma once

// A tokenized file on disk, in this machine's byte order:
//   a magic word with the version; the tokens; a RecordPlace for each record; the remarks as JSON;
//   the sizes of those three; and the SHA-256 of all that.

#include "engine/data/records/tokenize_file.h"
#include "engine/formats/digest.h"

namespace vernier {

/// Raise the number if the layout changes, or if any data file would now give other tokens.
inline constexpr std::string_view token_file_magic = "vernier-tokens-1";

/// The file appears whole or not at all.
class TokenFileWriter {
public:
    explicit TokenFileWriter(const fs::path& path);

    void add(const Tokenized& stretch);
    /// Returns what it has written, mapped.
    Tokenized commit();

private:
    void write(std::span<const std::byte> bytes);

    Staged staged_;
    File file_;
    Staged staged_places_; ///< They wait here, since they go after the last token.
    File places_;
    Digest hash_;
    Index tokens_ = 0;
    Remarks remarks_;
};

/// Maps a token file. Empty if it is damaged, of another version, or cannot be read.
std::optional<Tokenized> open_token_file(const fs::path& path, Monitor& monitor);

/// Tokenizes a file, and hands each stretch to its argument. It may be run more than once.
using Tokenize = std::function<void(const std::function<void(const Tokenized&)>&)>;

Tokenized tokenize_in_memory(const Tokenize& tokenize);

/// Maps the tokens that the user's cache has for `key`, which are made first if it lacks them or they are damaged.
/// If the cache cannot be written, that is a warning, and they go to a temporary file or, failing that, to memory.
Tokenized tokenize_once(const std::string& key, const Tokenize& tokenize, Monitor& monitor);

} // namespace vernier
