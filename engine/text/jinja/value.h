#pragma once

#include "engine/core/error.h"
#include "engine/text/jinja/allowance.h"

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace vernier::jinja {

class Value;
class Dict;
struct Sequence;
struct Statement;
using Values = std::vector<Value>;

/// The Python types that hold items in order. They differ in how they print and compare.
enum class SequenceKind : std::uint8_t { List, Tuple, View, Generator };

/// A Python value, as Jinja sees one. Copies share their content, of which only a namespace's can change.
class Value {
public:
    using Text = std::shared_ptr<const std::string>;
    struct Undefined {
        Text name; ///< What was asked for. May be null.
    };
    struct None {};
    struct Namespace {
        std::shared_ptr<Dict> members;
    };
    struct Loop {
        std::shared_ptr<const Sequence> sequence;
        Index index;
    };
    struct Function {
        const Statement* macro; ///< Null for one of Python's or Jinja's own.
    };

    Value() = default;
    Value(None none) : content_(none) {}
    template <std::same_as<bool> Bool> // So that no pointer is taken for one.
    Value(Bool truth) : content_(truth) {}
    Value(Index number) : content_(number) {}
    Value(double number) : content_(number) {}
    Value(std::string text);
    Value(std::string_view text) : Value(std::string(text)) {}
    Value(const char* text) : Value(std::string(text)) {}
    Value(Values items, SequenceKind kind = SequenceKind::List);
    Value(Dict entries);
    Value(Namespace space) : content_(std::move(space)) {}
    Value(Loop loop) : content_(std::move(loop)) {}
    Value(Function function) : content_(function) {}

    static Value undefined(const Value& name);
    /// Keeps the order of keys.
    static Value from_json(const nlohmann::ordered_json& json);

    template <class T>
    [[nodiscard]] const T* get_if() const {
        return std::get_if<T>(&content_);
    }
    [[nodiscard]] bool is_undefined() const { return get_if<Undefined>() != nullptr; }
    [[nodiscard]] bool is_none() const { return get_if<None>() != nullptr; }
    /// As in Python, a bool is an integer.
    [[nodiscard]] bool is_integer() const { return get_if<Index>() != nullptr || get_if<bool>() != nullptr; }
    [[nodiscard]] bool is_number() const { return is_integer() || get_if<double>() != nullptr; }
    [[nodiscard]] bool is_text() const { return get_if<Text>() != nullptr; }
    [[nodiscard]] bool is_sequence() const { return get_if<std::shared_ptr<const Sequence>>() != nullptr; }
    [[nodiscard]] bool is(SequenceKind kind) const;
    [[nodiscard]] bool is_dict() const { return get_if<std::shared_ptr<const Dict>>() != nullptr; }
    [[nodiscard]] bool is_true() const;

    /// These throw an Error for a value of another type.
    [[nodiscard]] Index integer() const;
    [[nodiscard]] double number() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const Sequence& sequence() const;
    [[nodiscard]] const Dict& dict() const;
    /// What a loop over it yields.
    [[nodiscard]] std::shared_ptr<const Sequence> iterate() const;

    /// "a string", "'name', which is undefined"
    [[nodiscard]] std::string describe() const;
    [[nodiscard]] Error unexpected(std::string_view expected) const;
    /// The levels of containers in it. Throws an Error if it may not be put in another.
    [[nodiscard]] Index depth_as_item() const;

private:
    std::variant<Undefined, None, bool, Index, double, Text, std::shared_ptr<const Sequence>,
                 std::shared_ptr<const Dict>, Namespace, Loop, Function>
        content_;
};

inline const Value none{Value::None{}};

struct Sequence {
    Values items;
    SequenceKind kind;
    Index depth;
    mutable bool was_read = false; ///< Of a generator, which only the rendering that made it can see.
};

/// Keys are strings, in the order in which they came.
class Dict {
public:
    using Entry = std::pair<Value, Value>;

    Dict() = default;
    /// The keys must differ.
    explicit Dict(std::vector<Entry> entries) : entries_(std::move(entries)) {}

    [[nodiscard]] const Value* find(std::string_view key) const;
    void set(const Value& key, Value value);
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

private:
    friend Value;

    [[nodiscard]] std::size_t position_of(std::string_view key) const;

    std::vector<Entry> entries_;
    Index depth_ = 0; ///< Known once it is a Value.
};

} // namespace vernier::jinja
