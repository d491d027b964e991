#include "engine/formats/compression.h"

#include <memory>

#include <zlib.h>
#include <zstd.h>

namespace vernier {
namespace {

constexpr std::string_view gzip_magic = "\x1F\x8B";
constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";
constexpr std::string_view zstd_skippable_magic = "\x50\x2A\x4D\x18"; // pzstd starts with such a frame.

/// Moves both past what it has read and written. Returns whether a member has just ended.
using Inflate = std::function<bool(std::span<char>& from, std::span<char>& to)>;

Inflate gzip_inflater() {
    const std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* ended) {
        inflateEnd(ended);
        std::default_delete<z_stream>()(ended);
    });
    constexpr int with_gzip_header = 16;
    ensure(inflateInit2(stream.get(), MAX_WBITS + with_gzip_header) == Z_OK, "zlib starts");
    return [stream](std::span<char>& from, std::span<char>& to) {
        stream->next_in = reinterpret_cast<Bytef*>(from.data());
        stream->avail_in = static_cast<uInt>(from.size());
        stream->next_out = reinterpret_cast<Bytef*>(to.data());
        stream->avail_out = static_cast<uInt>(to.size());
        const int status = inflate(stream.get(), Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            throw bad_input("gzip: {}", stream->msg != nullptr ? stream->msg : zError(status));
        }
        from = from.last(stream->avail_in);
        to = to.last(stream->avail_out);
        return status == Z_STREAM_END && inflateReset(stream.get()) == Z_OK;
    };
}

Inflate zstd_inflater() {
    return [stream = std::shared_ptr<ZSTD_DCtx>(ZSTD_createDCtx(), ZSTD_freeDCtx)](std::span<char>& from,
                                                                                   std::span<char>& to) {
        ZSTD_inBuffer input{from.data(), from.size(), 0};
        ZSTD_outBuffer output{to.data(), to.size(), 0};
        const std::size_t status = ZSTD_decompressStream(stream.get(), &output, &input);
        if (ZSTD_isError(status) != 0) {
            throw bad_input("zstd: {}", ZSTD_getErrorName(status));
        }
        from = from.subspan(input.pos);
        to = to.subspan(output.pos);
        return status == 0;
    };
}

class Decompressor {
public:
    Decompressor(BlockReader file, fs::path path)
        : file_(std::move(file)),
          path_(std::move(path)),
          input_(file_()),
          inflate_(input_.bytes.starts_with(gzip_magic) ? gzip_inflater() : zstd_inflater()) {}

    StreamBlock operator()() {
        std::string bytes(stream_block_bytes, '\0');
        std::span<char> room = bytes;
        try {
            while (!room.empty() && inflate_into(room)) {
            }
        } catch (const Error& error) {
            throw error.at(fmt::format("{}: the file cannot be unpacked", path_.string()));
        }
        bytes.resize(bytes.size() - room.size());
        return {std::move(bytes), input_.share};
    }

private:
    /// Returns false at the end.
    bool inflate_into(std::span<char>& room) {
        if (taken_ == input_.bytes.size()) {
            input_ = file_();
            taken_ = 0;
        }
        if (input_.bytes.empty() && is_whole_) {
            return false;
        }
        std::span<char> from = std::span(input_.bytes).subspan(taken_);
        const std::size_t before = room.size();
        is_whole_ = inflate_(from, room);
        taken_ = input_.bytes.size() - from.size();
        if (input_.bytes.empty() && room.size() == before && !is_whole_) {
            throw bad_input("it is cut short");
        }
        return true;
    }

    BlockReader file_;
    fs::path path_;
    StreamBlock input_;
    Inflate inflate_;
    std::size_t taken_ = 0;
    bool is_whole_ = false;
};

} // namespace

bool is_compressed(std::string_view start) {
    return start.starts_with(gzip_magic) || start.starts_with(zstd_magic) || start.starts_with(zstd_skippable_magic);
}

BlockReader decompressed(BlockReader file, const fs::path& path) {
    return Decompressor(std::move(file), path);
}

} // namespace vernier
