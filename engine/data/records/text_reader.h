#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/files.h"
#include "engine/formats/text.h"

#include <optional>

namespace vernier {

/// The bytes of a data file, which can be read more than once. A pipe is therefore copied first: to memory if it is
/// short, and otherwise to a temporary file.
class DataSource {
public:
    DataSource(fs::path path, Monitor& monitor);

    [[nodiscard]] const fs::path& path() const { return path_; }
    [[nodiscard]] Index size() const { return size_; }

    /// The block that starts at `offset`. Empty at the end.
    [[nodiscard]] std::string block_at(Index offset) const;
    /// The SHA-256 of all of it.
    [[nodiscard]] std::string digest(Monitor& monitor) const;
    /// Throws an Error if the file has been written to since it was opened.
    void require_unchanged() const;

private:
    void copy_pipe(Monitor& monitor);

    fs::path path_;
    std::optional<File> file_;
    std::string content_; ///< If there is no file.
    Index size_ = 0;
    std::optional<fs::file_time_type> written_;
};

/// Reads a source as UTF-8 from its start, in bounded memory. Lines end with LF, CRLF or CR.
class TextReader {
public:
    TextReader(const DataSource& source, const std::string& encoding);

    [[nodiscard]] const fs::path& path() const { return source_->path(); }
    /// Of the next character, from 1.
    [[nodiscard]] Index line() const { return line_; }
    [[nodiscard]] Index bytes_read() const { return offset_; }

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
    Index offset_ = 0;
    std::string block_;
    std::size_t taken_ = 0;
    Index line_ = 1;
    bool after_return_ = false;
};

/// Why text cannot have this byte, and what to do about it.
std::string describe_stray_byte(char byte);

} // namespace vernier
