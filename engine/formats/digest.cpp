#include "engine/formats/digest.h"

#include "engine/core/units.h"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <vector>

namespace vernier {

Digest::Digest(Kind kind) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    ensure(EVP_DigestInit_ex(context_.get(), kind == Kind::Sha1 ? EVP_sha1() : EVP_sha256(), nullptr) == 1,
           "OpenSSL can hash");
}

Digest& Digest::add(std::span<const std::byte> bytes) {
    EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
    return *this;
}

Digest& Digest::add(const File& file, Index offset, Index bytes) {
    std::vector<std::byte> block(std::min(mebibyte, bytes));
    for (Index done = 0; done < bytes; done += mebibyte) {
        const std::span part = std::span(block).first(std::min(mebibyte, bytes - done));
        file.read_at(offset + done, part);
        add(part);
    }
    return *this;
}

std::string Digest::finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned length = 0;
    EVP_DigestFinal_ex(context_.get(), digest.data(), &length);
    return fmt::format("{:02x}", fmt::join(std::span(digest).first(length), ""));
}

} // namespace vernier
