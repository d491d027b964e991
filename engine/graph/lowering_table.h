#pragma once

#include "engine/graph/op.h"

#include <functional>
#include <map>
#include <typeindex>

namespace vernier {

/// A backend's kernel builder for each op that has one: a function of the op, as its own type, and of further
/// arguments.
template <class Result, class... Arguments>
class BasicLoweringTable {
public:
    using Entry = std::function<Result(const Op&, Arguments...)>;

    template <class ConcreteOp>
    void add(Result (*builder)(const ConcreteOp&, Arguments...)) {
        add_family<ConcreteOp>(builder);
    }

    /// One kernel builder for several ops that derive from `Base`.
    template <class... ConcreteOps, class Base>
    void add_family(Result (*builder)(const Base&, Arguments...)) {
        const Entry entry = [builder](const Op& op, Arguments... arguments) {
            return builder(static_cast<const Base&>(op), arguments...);
        };
        ((entries_[typeid(ConcreteOps)] = entry), ...);
    }

    [[nodiscard]] const Entry* find(const Op& op) const {
        const auto entry = entries_.find(typeid(op));
        return entry == entries_.end() ? nullptr : &entry->second;
    }

private:
    std::map<std::type_index, Entry> entries_;
};

} // namespace vernier
