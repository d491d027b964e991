#pragma once

#include "engine/formats/json.h"

#include <functional>
#include <memory>

namespace vernier {

/// A range of a text, and whether a pattern matched it or skipped it.
struct Segment {
    std::size_t begin;
    std::size_t end;
    bool matched;
};

/// A PCRE2 pattern over well-formed UTF-8, with Unicode classes. Copies share the compiled code.
class Regex {
public:
    /// Throws an Error if the pattern is malformed. `name` begins every Error, from here or from a search.
    explicit Regex(std::string_view pattern, std::string name = "the tokenizer's pattern");
    static Regex literal(std::string_view text);
    /// From a tokenizer's {"String": ...} or {"Regex": ...}.
    static Regex from_json(const JsonView& pattern);

    /// Visits the matches, and what lies between them, in order.
    void for_each_segment(std::string_view text, const std::function<void(const Segment&)>& visit) const;
    [[nodiscard]] bool matches_whole(std::string_view text) const;
    /// Throws an Error if the text would grow beyond limits::rewritten_text().
    [[nodiscard]] std::string replace_all(std::string_view text, std::string_view replacement) const;

private:
    struct Code;
    std::shared_ptr<const Code> code_;
};

} // namespace vernier
