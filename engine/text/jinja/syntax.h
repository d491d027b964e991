#pragma once

#include "engine/text/jinja/builtins.h"
#include "engine/text/jinja/operators.h"

namespace vernier::jinja {

struct Expression {
    enum class Kind : std::uint8_t {
        Literal,     ///< `value`
        Variable,    ///< Named by `value`.
        List,        ///< [operands]
        Tuple,       ///< (operands)
        Dict,        ///< The operands are keys and values by turns.
        Slice,       ///< object[start:stop:step]
        Negative,    ///< -operand
        Not,         ///< not operand
        And,         ///< first and second
        Or,          ///< first or second
        Conditional, ///< first if second else third
        Operation,   ///< `operators[0]` on two operands.
        Comparison,  ///< A chain like a < b < c, with `operators` in between.
        Native,      ///< `builtin`, on the operands.
        Call,        ///< The macro or function that `value` names, on the operands.
        Unsupported, ///< What `value` describes. It is an Error only if a rendering comes to it.
    };

    Kind kind = Kind::Literal;
    Index line = 0;
    std::vector<Expression> operands;
    Value value;
    std::vector<Operator> operators;
    const Builtin* builtin = nullptr;
    Values keywords; ///< The names of the last operands of a call. "**" is that of a dict to spread.
};

using Block = std::vector<Statement>;

struct Statement {
    enum class Kind : std::uint8_t {
        Print,      ///< The one expression.
        If,         ///< A block for each expression, and perhaps one more for `else`.
        For,        ///< `names` over the first expression, where the second holds. The second block is for `else`.
        Set,        ///< `names` to the expression, or else to what the block prints.
        SetMember,  ///< The same, for `names[0].names[1]`.
        Macro,      ///< `names` are its own, then its parameters'. Each of those has an expression for its default.
        Generation, ///< Marks what the block prints.
        Break,
        Continue,
    };

    Kind kind;
    Index line;
    std::vector<Expression> expressions;
    std::vector<Block> blocks;
    Values names;
};

} // namespace vernier::jinja
