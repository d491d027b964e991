#include "engine/text/jinja/interpreter.h"

#include "engine/formats/limits.h"
#include "engine/text/jinja/printing.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

namespace vernier::jinja {
namespace {

struct Scope {
    Scope* outer = nullptr;
    Dict variables;
    std::optional<Index> watched_item; ///< The first that a variable here was set to.
};

/// Gives a variable another value for as long as it lives.
template <class T>
class Override {
public:
    Override(T& variable, T value) : variable_(&variable), before_(std::exchange(variable, value)) {}
    ~Override() { *variable_ = before_; }
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;

private:
    T* variable_;
    T before_;
};

class Interpreter {
public:
    Interpreter(const Dict& variables, const Values& watched, Index longest_output)
        : globals_{.variables = variables}, longest_output_(longest_output) {
        for (Index i = 0; i < std::ssize(watched); ++i) {
            watched_.emplace(&watched[i].dict(), i);
        }
    }

    Rendering render(const Block& body) && {
        try {
            run(body, globals_);
        } catch (const Error& error) {
            throw error.at(fmt::format("line {}", line_));
        }
        return std::move(result_);
    }

private:
    enum class Flow : std::uint8_t { Next, Break, Continue };

    [[nodiscard]] Override<Index> step_in() {
        spend(Allowance::step);
        if (depth_ == limits::template_evaluation_depth) {
            throw bad_input("macros and expressions nest deeper than {} levels", limits::template_evaluation_depth);
        }
        return {depth_, depth_ + 1};
    }

    // Statements.

    Flow run(const Block& block, Scope& scope) {
        const Override level = step_in();
        for (const Statement& statement : block) {
            if (const Flow flow = run(statement, scope); flow != Flow::Next) {
                return flow;
            }
        }
        return Flow::Next;
    }

    Flow run(const Statement& statement, Scope& scope) {
        using Kind = Statement::Kind;
        line_ = statement.line;
        spend(Allowance::step);
        switch (statement.kind) {
        case Kind::Print:
            print(to_string(evaluate(statement.expressions.front(), scope)));
            break;
        case Kind::If:
            return run_if(statement, scope);
        case Kind::For:
            run_for(statement, scope);
            break;
        case Kind::Set:
            assign(statement.names, value_to_set(statement, scope), scope);
            break;
        case Kind::SetMember:
            set_member(statement.names, value_to_set(statement, scope), scope);
            break;
        case Kind::Macro:
            scope.variables.set(statement.names.front(), Value::Function{&statement});
            break;
        case Kind::Generation:
            run_generation(statement, scope);
            break;
        case Kind::Break:
            return Flow::Break;
        case Kind::Continue:
            return Flow::Continue;
        }
        return Flow::Next;
    }

    void print(std::string_view text) {
        if (std::ssize(*output_) + std::ssize(text) > longest_output_) {
            throw bad_input("the template prints more than {} bytes", longest_output_);
        }
        *output_ += text;
    }

    void run_generation(const Statement& generation, Scope& scope) {
        Scope inner{&scope};
        const Index begin = std::ssize(result_.text);
        run(generation.blocks.front(), inner);
        if (output_ == &result_.text) {
            result_.generations.push_back({begin, std::ssize(result_.text)});
        }
    }

    Value capture(const Block& block, Scope scope) {
        std::string text;
        const Override redirected(output_, &text);
        run(block, scope);
        return text;
    }

    Flow run_if(const Statement& statement, Scope& scope) {
        const std::size_t branch =
            std::ranges::find_if(statement.expressions,
                                 [&](const Expression& condition) { return evaluate(condition, scope).is_true(); }) -
            statement.expressions.begin();
        return branch < statement.blocks.size() ? run(statement.blocks[branch], scope) : Flow::Next;
    }

    bool admits(const Statement& loop, const Value& item, Scope& scope) {
        if (loop.expressions.size() == 1) {
            return true;
        }
        Scope inner{&scope};
        assign(loop.names, item, inner);
        return evaluate(loop.expressions.back(), inner).is_true();
    }

    void run_for(const Statement& loop, Scope& scope) {
        const std::shared_ptr<const Sequence> all = evaluate(loop.expressions.front(), scope).iterate();
        std::vector<bool> admitted;
        Values kept;
        for (const Value& item : all->items) {
            admitted.push_back(admits(loop, item, scope));
            if (admitted.back()) {
                kept.push_back(item);
            }
        }
        Value::Loop place{Value(std::move(kept)).iterate(), 0};
        Flow flow = Flow::Next;
        bool completed_a_pass = false; // To Jinja's `else`, one that was cut short does not count.
        for (std::size_t i = 0; i < admitted.size() && flow != Flow::Break; ++i) {
            // Jinja tests an item as late as it can, which depends on what the body asks of `loop`.
            if (admits(loop, all->items[i], scope) != admitted[i]) {
                throw bad_input("a loop whose body changes its condition is not supported");
            }
            if (admitted[i]) {
                flow = run_pass(loop, place, scope);
                completed_a_pass = completed_a_pass || flow == Flow::Next;
                ++place.index;
            }
        }
        if (Scope inner{&scope}; !completed_a_pass && loop.blocks.size() > 1) {
            run(loop.blocks.back(), inner);
        }
    }

    Flow run_pass(const Statement& loop, const Value::Loop& place, Scope& scope) {
        Scope inner{&scope};
        assign(loop.names, place.sequence->items[place.index], inner);
        inner.variables.set(loop_name_, place);
        const Index begin = std::ssize(result_.text);
        const Flow flow = run(loop.blocks.front(), inner);
        if (inner.watched_item && std::ssize(result_.text) > begin) {
            result_.passes.push_back({{begin, std::ssize(result_.text)}, *inner.watched_item});
        }
        return flow;
    }

    Value value_to_set(const Statement& set, Scope& scope) {
        return set.blocks.empty() ? evaluate(set.expressions.front(), scope) : capture(set.blocks.front(), {&scope});
    }

    void assign(std::span<const Value> names, const Value& value, Scope& scope) {
        if (names.size() > 1) {
            const std::shared_ptr<const Sequence> parts = value.iterate();
            if (parts->items.size() != names.size()) {
                throw bad_input("expected {} values to unpack, found {}", names.size(), parts->items.size());
            }
            for (std::size_t i = 0; i < names.size(); ++i) {
                assign(names.subspan(i, 1), parts->items[i], scope);
            }
            return;
        }
        scope.variables.set(names.front(), value);
        if (!scope.watched_item && value.is_dict() && watched_.contains(&value.dict())) {
            scope.watched_item = watched_.at(&value.dict());
        }
    }

    static void set_member(const Values& names, const Value& value, const Scope& scope) {
        const Value object = look_up(names.front(), scope);
        const auto* space = object.get_if<Value::Namespace>();
        if (space == nullptr) {
            throw object.unexpected("a namespace");
        }
        std::ignore = value.depth_as_item();
        space->members->set(names.back(), value);
    }

    // Expressions.

    static Value look_up(const Value& name, const Scope& innermost) {
        for (const Scope* scope = &innermost; scope != nullptr; scope = scope->outer) {
            if (const Value* value = scope->variables.find(name.text())) {
                return *value;
            }
        }
        return find_builtin(BuiltinKind::Function, name.text()) != nullptr ? Value::Function{} : Value::undefined(name);
    }

    Value evaluate(const Expression& expression, Scope& scope) {
        using Kind = Expression::Kind;
        const Override level = step_in();
        const auto operand = [&](std::size_t i) { return evaluate(expression.operands[i], scope); };
        switch (expression.kind) {
        case Kind::Literal:
            return expression.value;
        case Kind::Variable:
            return look_up(expression.value, scope);
        case Kind::Not:
            return !operand(0).is_true();
        case Kind::And:
        case Kind::Or: {
            const Value first = operand(0);
            return first.is_true() == (expression.kind == Kind::And) ? operand(1) : first;
        }
        case Kind::Conditional:
            return operand(operand(1).is_true() ? 0 : 2);
        case Kind::Comparison:
            return holds(expression, scope);
        case Kind::Unsupported:
            line_ = expression.line;
            throw bad_input("{} is not supported", expression.value.text());
        default:
            return apply(expression, operands_of(expression, scope), scope);
        }
    }

    bool holds(const Expression& chain, Scope& scope) {
        Value left = evaluate(chain.operands.front(), scope);
        for (std::size_t i = 0; i < chain.operators.size(); ++i) {
            Value right = evaluate(chain.operands[i + 1], scope);
            line_ = chain.line;
            if (!chain.operators[i](left, right).is_true()) {
                return false;
            }
            left = std::move(right);
        }
        return true;
    }

    Values operands_of(const Expression& expression, Scope& scope) {
        Values values;
        values.reserve(expression.operands.size());
        for (const Expression& operand : expression.operands) {
            values.push_back(evaluate(operand, scope));
        }
        return values;
    }

    /// For the expressions that need all of their operands.
    Value apply(const Expression& expression, Values operands, const Scope& scope) {
        using Kind = Expression::Kind;
        line_ = expression.line;
        switch (expression.kind) {
        case Kind::List:
            return operands;
        case Kind::Tuple:
            return {std::move(operands), SequenceKind::Tuple};
        case Kind::Dict: {
            Dict dict;
            for (std::size_t i = 0; i < operands.size(); i += 2) {
                dict.set(operands[i], operands[i + 1]);
            }
            return dict;
        }
        case Kind::Slice:
            return slice_of(operands[0], operands[1], operands[2], operands[3]);
        case Kind::Negative:
            return negate(operands[0]);
        case Kind::Operation:
            return expression.operators.front()(operands[0], operands[1]);
        case Kind::Native:
            return (*expression.builtin)(arguments_of(expression, std::move(operands)));
        default:
            return call(expression.value, arguments_of(expression, std::move(operands)), scope);
        }
    }

    static Arguments arguments_of(const Expression& call, Values operands) {
        Dict named;
        const std::size_t positional = operands.size() - call.keywords.size();
        for (std::size_t i = 0; i < call.keywords.size(); ++i) {
            const Value& operand = operands[positional + i];
            if (call.keywords[i].text() == "**") {
                for (const auto& [name, value] : operand.dict().entries()) {
                    named.set(name, value);
                }
            } else {
                named.set(call.keywords[i], operand);
            }
        }
        operands.resize(positional);
        return {std::move(operands), std::move(named)};
    }

    Value call(const Value& name, Arguments arguments, const Scope& scope) {
        const Value callee = look_up(name, scope);
        const auto* function = callee.get_if<Value::Function>();
        if (function == nullptr && !callee.is_undefined()) {
            throw callee.unexpected("a macro");
        }
        if (function == nullptr || function->macro == nullptr) {
            if (name.text() == "strftime_now") {
                arguments.named.set("date", look_up(date_variable, globals_));
            }
            return require_builtin(BuiltinKind::Function, name.text())(std::move(arguments));
        }
        return call_macro(*function->macro, std::move(arguments));
    }

    Value call_macro(const Statement& macro, Arguments arguments) {
        const std::span parameters = std::span(macro.names).subspan(1);
        std::vector<std::string_view> names;
        std::ranges::transform(parameters, std::back_inserter(names), &Value::text);
        Scope inner{&globals_};
        std::size_t i = 0;
        for (const std::optional<Value>& given : match_arguments(std::move(arguments), names)) {
            inner.variables.set(parameters[i], given ? *given : evaluate(macro.expressions[i], inner));
            ++i;
        }
        return capture(macro.blocks.front(), std::move(inner));
    }

    Scope globals_;
    std::unordered_map<const Dict*, Index> watched_;
    Index longest_output_;
    Value loop_name_{"loop"};
    Rendering result_;
    std::string* output_ = &result_.text;
    Index line_ = 1;
    Index depth_ = 0;
};

} // namespace

Rendering interpret(const Block& body, const Dict& variables, const Values& watched, Index longest_output) {
    return Interpreter(variables, watched, longest_output).render(body);
}

} // namespace vernier::jinja
