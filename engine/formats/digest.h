#pragma once

#include "engine/formats/files.h"

#include <memory>

struct evp_md_ctx_st;

namespace vernier {

/// A cryptographic hash of bytes that come in pieces.
class Digest {
public:
    enum class Kind : std::uint8_t { Sha256, Sha1 };

    explicit Digest(Kind kind = Kind::Sha256);

    Digest& add(std::span<const std::byte> bytes);
    Digest& add(std::string_view text) { return add(std::as_bytes(std::span(text))); }
    /// `bytes` of a file from `offset` on.
    Digest& add(const File& file, Index offset, Index bytes);
    Digest& add(const File& file) { return add(file, 0, file.size()); }

    /// In lower-case hexadecimal. Nothing may be added after this.
    [[nodiscard]] std::string finish();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

} // namespace vernier
