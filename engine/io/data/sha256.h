#pragma once

#include <memory>
#include <span>
#include <string>

struct evp_md_ctx_st;

namespace vernier {

class Sha256 {
public:
    Sha256();

    void add(std::span<const std::byte> bytes);
    /// With its length, so that no two sequences of fields give the same bytes.
    template <class Values>
    void add_field(const Values& values) {
        const std::uint64_t length = std::size(values);
        add(std::as_bytes(std::span(&length, 1)));
        add(std::as_bytes(std::span(values)));
    }

    /// 64 hexadecimal digits. Nothing may be added afterwards.
    [[nodiscard]] std::string finish();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

} // namespace vernier
