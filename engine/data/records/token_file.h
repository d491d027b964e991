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

} // namespace vernier
