#include "engine/data/records/text_reader.h"

#include "engine/core/units.h"
#include "engine/formats/digest.h"
#include "engine/formats/limits.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

namespace vernier {
namespace {

constexpr Index block_bytes = 1 << 16;
constexpr Index longest_pipe_in_memory = 2 * mebibyte;

fs::file_time_type time_written(const fs::path& path) {
    std::error_code ignored;
    return fs::last_write_time(path, ignored);
}

} // namespace

DataSource::DataSource(fs::path path, Monitor& monitor) : path_(std::move(path)) {
    std::error_code ignored;
    if (is_folder(path_)) {
        throw file_error(path_, "read", EISDIR);
    }
    if (fs::is_regular_file(path_, ignored)) {
        written_ = time_written(path_);
        file_.emplace(path_, File::Mode::Read);
    } else {
        copy_pipe(monitor);
    }
    size_ = file_ ? file_->size() : std::ssize(content_);
}

void DataSource::copy_pipe(Monitor& monitor) {
    std::ifstream pipe(path_, std::ios::binary);
    if (!pipe) {
        throw file_error(path_, "open", errno);
    }
    std::optional<File> copy;
    std::string block(block_bytes, '\0');
    while (pipe) {
        monitor.throw_if_stopped();
        content_.append(block, 0, pipe.read(block.data(), block_bytes).gcount());
        if (pipe.bad()) {
            throw file_error(path_, "read", errno);
        }
        if (!copy && std::ssize(content_) > longest_pipe_in_memory) {
            const TemporaryFolder folder; // Removed at once, so that not even a killed process leaves the copy behind.
            copy.emplace(folder.path() / "pipe", File::Mode::CreateNew);
            file_.emplace(copy->path(), File::Mode::Read);
        }
        if (copy) {
            copy->write(content_);
            content_.clear();
        }
    }
}

std::string DataSource::block_at(Index offset) const {
    if (!file_) {
        return content_.substr(offset, block_bytes);
    }
    std::string block(std::min(block_bytes, size_ - offset), '\0');
    file_->read_at(offset, std::as_writable_bytes(std::span(block)));
    return block;
}

std::string DataSource::digest(Monitor& monitor) const {
    Meter meter(monitor, "read", Progress::Unit::Bytes, size_);
    Digest hash;
    for (Index offset = 0; offset < size_; offset += block_bytes) {
        monitor.throw_if_stopped();
        const std::string block = block_at(offset);
        hash.add(block);
        meter.advance(std::ssize(block));
    }
    return hash.finish();
}

void DataSource::require_unchanged() const {
    if (written_ && *written_ != time_written(path_)) {
        throw bad_input("{}: the file changed while it was read", path_.string());
    }
}

TextReader::TextReader(const DataSource& source, const std::string& encoding)
    : source_(&source), decoder_(source.path(), encoding) {}

std::string_view TextReader::peek() {
    while (taken_ == block_.size() && offset_ < source_->size()) {
        std::string bytes = source_->block_at(offset_);
        offset_ += std::ssize(bytes);
        block_ = decoder_.decode(std::move(bytes), offset_ == source_->size());
        taken_ = 0;
    }
    return std::string_view(block_).substr(taken_);
}

void TextReader::take(std::size_t bytes, std::string& text) {
    const std::string_view part = std::string_view(block_).substr(taken_, bytes);
    for (const char c : part) {
        line_ += c == '\r' || (c == '\n' && !after_return_) ? 1 : 0;
        after_return_ = c == '\r';
    }
    text += part;
    taken_ += part.size();
}

std::string TextReader::read_line() {
    const Index first = line_;
    std::string text;
    while (line_ == first && !peek().empty()) {
        const std::string_view rest = peek();
        take(std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }) - rest.begin() + 1, text);
        limit_record(text.size(), first);
    }
    if (after_return_ && peek().starts_with('\n')) {
        take(1, text);
    }
    return text;
}

void TextReader::limit_record(std::size_t bytes, Index line) const {
    if (static_cast<Index>(bytes) > limits::record) {
        throw bad_input("{}: line {}: the record that starts here has not ended after {}; is a closing quote or "
                        "bracket missing?",
                        path().string(), line, format_bytes(limits::record));
    }
}

std::string describe_stray_byte(char byte) {
    return fmt::format("byte 0x{:02X} is not UTF-8 text; save the file as UTF-8, or name its encoding, like "
                       "--encoding windows-1252",
                       static_cast<unsigned char>(byte));
}

} // namespace vernier
