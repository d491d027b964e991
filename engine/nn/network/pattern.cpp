#include "engine/nn/network/pattern.h"

#include "engine/core/error.h"
#include "engine/core/strings.h"

#include <algorithm>

namespace vernier::network {
namespace {

constexpr Index largest_number = Index{1} << 30;
constexpr Index longest_text = 1000;

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {
        if (std::ssize(text) > longest_text) {
            throw bad_input("'{}' is longer than {} characters", excerpt(text), longest_text);
        }
    }

    Pattern pattern() {
        Pattern shape;
        std::vector<Item> items = row();
        shape.has_batch = take("|");
        if (shape.has_batch) {
            shape.rows[Batch] = std::exchange(items, row());
        }
        if (take("->")) {
            shape.rows[Input] = std::exchange(items, row());
        }
        shape.rows[Output] = std::move(items);
        for (const RowKind kind : all_rows) {
            for (Item& item : shape.rows.at(kind)) {
                if (item.kind == Item::Kind::Axes && item.name.empty()) {
                    item.name = fmt::format("... of the {} row", row_names.at(kind));
                }
            }
        }
        return shape;
    }

    Spec spec() {
        Spec spec{{pattern()}};
        while (take(";")) {
            spec.operands.push_back(pattern());
        }
        expect("=>");
        spec.result = pattern();
        for (bool more = take("where "); more; more = take(",")) {
            const std::string variable = name();
            expect("=");
            if (!spec.sizes.emplace(variable, size()).second) {
                throw error(fmt::format("{} has a size already", variable));
            }
        }
        return spec;
    }

    void finish() {
        if (!rest().empty()) {
            throw error("expected a comma, or the end");
        }
    }

private:
    std::string_view rest() {
        at_ = std::min(text_.find_first_not_of(" \t\n", at_), text_.size());
        return text_.substr(at_);
    }

    [[nodiscard]] Error error(std::string_view cause) const {
        return bad_input("in '{}', column {}: {}", excerpt(text_), at_ + 1, cause);
    }

    bool take(std::string_view token) {
        const bool is_next = rest().starts_with(token);
        at_ += is_next ? token.size() : 0;
        return is_next;
    }

    void expect(std::string_view token) {
        if (!take(token)) {
            throw error(fmt::format("expected {}", token));
        }
    }

    static bool is_digit(char c) { return c >= '0' && c <= '9'; }
    static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
    bool at_number() { return !rest().empty() && is_digit(rest()[0]); }
    bool at_name() { return !rest().empty() && is_letter(rest()[0]) && !rest().starts_with("where "); }

    std::string_view word() {
        const std::string_view from = rest();
        const auto length =
            std::ranges::find_if(from, [](char c) { return !is_letter(c) && !is_digit(c); }) - from.begin();
        at_ += length;
        return from.substr(0, length);
    }

    std::string name() {
        if (!at_name()) {
            throw error("expected a name");
        }
        return std::string(word());
    }

    Index number() {
        const std::optional<Index> value = whole_number(word());
        if (!value || *value > largest_number) {
            throw error(fmt::format("expected a whole number of at most {}", largest_number));
        }
        return *value;
    }

    Index size() {
        const Index value = number();
        if (value == 0) {
            throw error("a size or a stride is at least 1");
        }
        return value;
    }

    std::vector<Item> row() {
        std::vector<Item> items;
        if (rest().starts_with('-') && !rest().starts_with("->")) {
            throw error("nothing counts from the end here: an unknown size is ?, and slice() takes negative places");
        }
        if (at_name() || at_number() || rest().starts_with('.') || rest().starts_with('?')) {
            items.push_back(item());
            while (take(",")) {
                items.push_back(item());
            }
        }
        return items;
    }

    Item item() {
        if (take("...")) {
            return {Item::Kind::Axes};
        }
        if (take("..")) {
            Item axes{Item::Kind::Axes, fmt::format("..{}..", name())};
            expect("..");
            return axes;
        }
        if (take("?")) {
            return {};
        }
        Item sum = index();
        if (sum.terms.size() != 1 || sum.terms[0].times != 1 || sum.offset != 0) {
            return sum;
        }
        const bool has_size = !rest().starts_with("=>") && take("=");
        return {Item::Kind::Axis, sum.terms[0].name, has_size ? std::optional(size()) : std::nullopt};
    }

    Item index() {
        Item sum{Item::Kind::Index};
        add_term(sum);
        while (!rest().starts_with("->")) {
            if (take("-")) {
                if (at_name()) {
                    throw error("only a number can be subtracted");
                }
                sum.offset -= number();
            } else if (take("+")) {
                add_term(sum);
            } else {
                break;
            }
        }
        return sum;
    }

    void add_term(Item& sum) {
        if (!at_number()) {
            return sum.terms.push_back({name()});
        }
        const Index value = number();
        if (!take("*")) {
            sum.offset += value;
        } else if (value > 0) {
            sum.terms.push_back({name(), value});
        } else {
            throw error("a size or a stride is at least 1");
        }
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

} // namespace

Pattern parse_shape(std::string_view text) {
    Parser parser(text);
    Pattern shape = parser.pattern();
    parser.finish();
    for (std::vector<Item>& row : shape.rows) {
        for (Item& item : row) {
            if (item.kind == Item::Kind::Index && (!item.terms.empty() || item.offset < 1)) {
                throw bad_input("in '{}': an axis is a size of at least 1, a label, label=size or ?", excerpt(text));
            }
            if (item.kind == Item::Kind::Index) {
                item = {.size = item.offset};
            }
        }
    }
    return shape;
}

Spec parse_spec(std::string_view text) {
    Parser parser(text);
    Spec spec = parser.spec();
    parser.finish();
    return spec;
}

} // namespace vernier::network
