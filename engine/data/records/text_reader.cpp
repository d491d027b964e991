#include "engine/data/records/text_reader.h"

#include "engine/core/units.h"
#include "engine/formats/limits.h"

#include <algorithm>

namespace vernier {

TextReader::TextReader(const DataSource& source, const std::string& encoding)
    : source_(&source), decoder_(source.path(), encoding), next_(source.open()) {}

std::string_view TextReader::peek() {
    while (taken_ == block_.size() && !has_ended_) {
        StreamBlock next = next_();
        share_ = next.share;
        has_ended_ = next.bytes.empty();
        block_ = decoder_.decode(std::move(next.bytes), has_ended_);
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
