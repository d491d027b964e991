#pragma once

#include "engine/data/records/data_source.h"
#include "engine/formats/text.h"

namespace vernier {

/// Reads a source as UTF-8 from its start, in bounded memory. Lines end with LF, CRLF or CR.
class TextReader {
public:
    TextReader(const DataSource& source, const std::string& encoding);

    [[nodiscard]] const fs::path& path() const { return source_->path(); }
    /// Of the next character, from 1.
    [[nodiscard]] Index line() const { return line_; }
    [[nodiscard]] double share_read() const { return share_; }

    /// What has been decoded and not yet taken, which is empty only at the end. Valid until the next call.
    [[nodiscard]] std::string_view peek();
    /// Moves past the start of what peek() gave, and appends it to `text`.
    void take(std::size_t bytes, std::string& text);
    /// With its line end. Empty at the end.
    std::string read_line();

    /// Throws an Error once a record that started on `line` is so long that its end must be missing.
    void limit_record(std::size_t bytes, Index line) const;

private:
    const DataSource* source_;
    TextDecoder decoder_;
    BlockReader next_;
    double share_ = 0;
    bool has_ended_ = false;
    std::string block_;
    std::size_t taken_ = 0;
    Index line_ = 1;
    bool after_return_ = false;
};

/// Why text cannot have this byte, and what to do about it.
std::string describe_stray_byte(char byte);

} // namespace vernier
