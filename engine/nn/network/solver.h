#pragma once

#include "engine/core/error.h"
#include "engine/core/index.h"

#include <functional>
#include <list>
#include <optional>
#include <variant>
#include <vector>

namespace vernier::network {

/// The size of the axis along which a batch's examples lie. Only a plan knows it, and it equals no other.
inline constexpr Index per_batch = -1;

/// An axis, whose size may not be known yet.
enum class Dim : std::int32_t {};
/// A list of axes, whose length may not be known yet.
enum class Dims : std::int32_t {};

/// What is assumed where nothing more follows for certain, from the safest.
enum class Guess : std::uint8_t { None, FromResult, FromOperands, NoInputRow };

/// Finds sizes and lengths from rules between them. A rule works in whichever direction it can, so they may come in
/// any order. Every size remembers where it came from, for the message if it meets another.
class Solver {
public:
    using Part = std::variant<Dim, Dims>;
    /// Does what it can, with the guess if it has one of that kind. Returns whether it has no more to say.
    using Rule = std::function<bool(Guess)>;

    /// `origin` is like "output axis 0 of head.weight (parameter)".
    Dim dim(std::string origin, std::optional<Index> size = {}, std::string label = "");
    Dims dims(std::string name);

    [[nodiscard]] std::optional<Index> size(Dim dim) const { return root(dim).size; }
    [[nodiscard]] const std::string& label(Dim dim) const { return root(dim).label; }
    [[nodiscard]] const std::string& origin(Dim dim) const { return root(dim).origin; }
    /// A copy, because rules add to the solver as they read it.
    [[nodiscard]] std::optional<std::vector<Dim>> axes(Dims dims) const { return list(dims).axes; }
    [[nodiscard]] const std::string& name(Dims dims) const { return list(dims).name; }

    /// What follows is on behalf of this op, whose name its errors begin with.
    void speak_for(std::string op) { op_ = std::move(op); }
    [[nodiscard]] const std::string& op() const { return op_; }

    void same(Dim a, Dim b);
    /// `whole` is the parts, one after the other.
    void joined(Dims whole, std::vector<Part> parts);
    /// As in NumPy: the operands are aligned at their ends, and an axis of size 1 stretches.
    void broadcast(Dims result, std::vector<Dims> operands);
    void add(Rule rule) { rules_.push_back({op_, std::move(rule)}); }

    /// Throws an Error at the first conflict. What nothing determines stays unknown.
    void solve();

private:
    struct Class {
        Dim parent;
        std::optional<Index> size;
        std::string label;
        std::string origin;
    };

    struct List {
        std::string name;
        std::optional<std::vector<Dim>> axes;
        std::string source; ///< Of its length.
    };

    struct Pending {
        std::string op;
        Rule rule;
    };

    [[nodiscard]] const Class& root(Dim dim) const;
    [[nodiscard]] const List& list(Dims dims) const { return lists_[static_cast<std::size_t>(dims)]; }
    void settle(Dims dims, std::vector<Dim> axes, std::string source);
    [[nodiscard]] std::string describe(Dim dim) const;
    [[nodiscard]] std::string describe(Dims dims) const;

    bool apply_joined(Dims whole, const std::vector<Part>& parts);
    [[nodiscard]] Error mismatch(Dims whole, const std::vector<Part>& parts, Index needed, bool or_more) const;
    bool apply_broadcast(Dims result, std::vector<Dims> operands, Guess guess);
    void broadcast_axes(Dims result, const std::vector<Dims>& operands);
    bool apply_stretch(Dim result, std::vector<Dim> operands, Guess guess);
    /// With a guess, it stops at the first change. Returns whether there was one.
    bool sweep(Guess guess);

    std::vector<Class> classes_;
    std::vector<List> lists_;
    std::list<Pending> rules_;
    std::string op_;
    Index changes_ = 0;
};

} // namespace vernier::network
