#include "engine/text/jinja/printing.h"

#include "engine/text/jinja/python_string.h"

#include <algorithm>
#include <cmath>

namespace vernier::jinja {
namespace {

std::string number_text(const Value& number) {
    if (number.is_integer()) {
        return std::to_string(number.integer());
    }
    const std::string text = fmt::format("{}", number.number());
    return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

/// Python's repr() and JSON lay containers out alike, and differ in their words.
class Printer {
public:
    Printer(const JsonStyle& style, bool is_json) : style_(&style), is_json_(is_json) {}

    std::string print(const Value& value) && {
        write_value(value, 0);
        return std::move(text_);
    }

private:
    void write(std::string_view text) {
        spend(Allowance::step / 4 + std::ssize(text));
        text_ += text;
    }

    void break_line(Index level) {
        if (style_->indent) {
            write("\n");
            for (Index i = 0; i < level; ++i) {
                write(*style_->indent);
            }
        }
    }

    template <class Items, class WriteItem>
    void write_all(std::string_view open, const Items& items, std::string_view close, Index level,
                   WriteItem write_item) {
        write(open);
        for (const auto& item : items) {
            write(&item == &items.front() ? std::string_view() : style_->item_separator);
            break_line(level + 1);
            write_item(item);
        }
        if (!items.empty()) {
            break_line(level);
        }
        write(close);
    }

    void write_dict(std::vector<Dict::Entry> entries, Index level) {
        if (style_->sort_keys) {
            std::ranges::sort(entries, {},
                              [](const Dict::Entry& entry) { return std::string_view(entry.first.text()); });
        }
        write_all("{", entries, "}", level, [&](const Dict::Entry& entry) {
            write_value(entry.first, level);
            write(style_->key_separator);
            write_value(entry.second, level + 1);
        });
    }

    void write_value(const Value& value, Index level) {
        const auto write_item = [&](const Value& item) { write_value(item, level + 1); };
        if (value.is_dict()) {
            write_dict(value.dict().entries(), level);
        } else if (value.is(SequenceKind::List) || (is_json_ && value.is(SequenceKind::Tuple))) {
            write_all("[", value.sequence().items, "]", level, write_item);
        } else if (value.is(SequenceKind::Tuple)) {
            write_all("(", value.sequence().items, value.sequence().items.size() == 1 ? ",)" : ")", level, write_item);
        } else {
            write(is_json_ ? json_word(value) : python_word(value));
        }
    }

    [[nodiscard]] std::string json_word(const Value& value) const {
        if (value.is_text()) {
            return quote_for_json(value.text(), style_->ascii_only);
        }
        if (value.get_if<bool>() != nullptr) {
            return value.is_true() ? "true" : "false";
        }
        if (value.is_number() && std::isfinite(value.number())) {
            return number_text(value);
        }
        return value.is_none() ? "null" : throw value.unexpected("what JSON can hold");
    }

    static std::string python_word(const Value& value) {
        if (value.is_text()) {
            return quote_for_python(value.text());
        }
        if (value.get_if<bool>() != nullptr) {
            return value.is_true() ? "True" : "False";
        }
        if (value.is_number()) {
            return number_text(value);
        }
        if (value.is_undefined()) {
            return "Undefined";
        }
        return value.is_none() ? "None" : throw bad_input("printing {} is not supported", value.describe());
    }

    const JsonStyle* style_;
    bool is_json_;
    std::string text_;
};

} // namespace

std::string to_string(const Value& value) {
    if (value.is_text()) {
        spend(std::ssize(value.text()));
        return value.text();
    }
    const JsonStyle one_line;
    return value.is_undefined() ? "" : Printer(one_line, false).print(value);
}

std::string to_json(const Value& value, const JsonStyle& style) {
    return Printer(style, true).print(value);
}

} // namespace vernier::jinja
