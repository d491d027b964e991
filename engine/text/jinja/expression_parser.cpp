#include "engine/text/jinja/expression_parser.h"

#include "engine/core/strings.h"

namespace vernier::jinja {
namespace {

template <class Number>
Value read_number(const std::string& text) {
    Number number{};
    if (leading_number(text, number).ec != std::errc{}) {
        throw bad_input("the number {} is out of range", excerpt(text));
    }
    return number;
}

/// Its functions go from the loosest binding to the tightest, in Jinja's order.
class ExpressionParser {
public:
    explicit ExpressionParser(TokenStream& tokens) : tokens_(&tokens) {}

    Expression expression() {
        return tokens_->nested([&] { return conditional(); });
    }

    Expression tuple(bool with_conditional) {
        const auto element = [&] { return with_conditional ? expression() : disjunction(); };
        Expression first = element();
        if (!tokens_->is_at(",")) {
            return first;
        }
        Expression result = node(Expression::Kind::Tuple, std::move(first));
        while (tokens_->skip(",") && !tokens_->is_at_any({")", "}}", "%}"})) {
            result.operands.push_back(element());
        }
        return result;
    }

private:
    template <class... Operands>
    Expression node(Expression::Kind kind, Operands... operands) const {
        Expression result{kind, tokens_->line()};
        (result.operands.push_back(std::move(operands)), ...);
        return result;
    }

    Expression operation(Operator apply, Expression left, Expression right) const {
        Expression result = node(Expression::Kind::Operation, std::move(left), std::move(right));
        result.operators = {apply};
        return result;
    }

    Expression conditional() {
        Expression result = disjunction();
        while (tokens_->skip("if")) {
            Expression condition = disjunction();
            result = node(Expression::Kind::Conditional, std::move(result), std::move(condition),
                          tokens_->skip("else") ? expression() : literal({}));
        }
        return result;
    }

    Expression disjunction() {
        Expression result = conjunction();
        while (tokens_->skip("or")) {
            result = node(Expression::Kind::Or, std::move(result), conjunction());
        }
        return result;
    }

    Expression conjunction() {
        Expression result = negation();
        while (tokens_->skip("and")) {
            result = node(Expression::Kind::And, std::move(result), negation());
        }
        return result;
    }

    Expression negation() {
        return tokens_->skip("not") ? node(Expression::Kind::Not, tokens_->nested([&] { return negation(); }))
                                    : comparison();
    }

    Expression comparison() {
        Expression chain = node(Expression::Kind::Comparison, sum());
        while (tokens_->is_at_any({"==", "!=", "<", "<=", ">", ">=", "in"}) ||
               (tokens_->is_at("not") && tokens_->is_at("in", 1))) {
            const std::string prefix = tokens_->skip("not") ? "not " : "";
            chain.operators.push_back(find_operator(prefix + tokens_->take()));
            chain.operands.push_back(sum());
        }
        return std::move(chain.operators.empty() ? chain.operands.front() : chain);
    }

    Expression left_to_right(std::initializer_list<std::string_view> symbols,
                             Expression (ExpressionParser::*operand)()) {
        Expression result = (this->*operand)();
        while (tokens_->is_at_any(symbols)) {
            const Operator apply = find_operator(tokens_->take());
            result = operation(apply, std::move(result), (this->*operand)());
        }
        return result;
    }

    Expression sum() { return left_to_right({"+", "-"}, &ExpressionParser::concatenation); }
    Expression concatenation() { return left_to_right({"~"}, &ExpressionParser::product); }
    Expression product() { return left_to_right({"*", "/", "//", "%"}, &ExpressionParser::filtered); }

    Expression filtered() {
        Expression result = signed_term();
        while (tokens_->is_at_any({"|", "is"})) {
            result = tokens_->take() == "|" ? builtin(BuiltinKind::Filter, std::move(result)) : test(std::move(result));
        }
        if (tokens_->skip("**")) {
            tokens_->nested([&] { return filtered(); });
            return unsupported("the operator '**'", tokens_->line());
        }
        return result;
    }

    Expression test(Expression subject) {
        const bool is_negated = tokens_->skip("not");
        const bool has_brackets = tokens_->is_at("(", 1);
        Expression result = builtin(BuiltinKind::Test, std::move(subject));
        const bool has_operand = tokens_->peek().kind == Token::Kind::Symbol
                                     ? tokens_->is_at_any({"[", "{"})
                                     : !tokens_->is_at_any({"else", "or", "and"});
        if (!has_brackets && has_operand) {
            result.operands.push_back(postfixed());
        }
        return is_negated ? node(Expression::Kind::Not, std::move(result)) : std::move(result);
    }

    Expression builtin(BuiltinKind kind, Expression subject) {
        Expression result = node(Expression::Kind::Native, std::move(subject));
        const std::string& name = tokens_->take_name();
        result.builtin = find_builtin(kind, name);
        if (result.builtin == nullptr) {
            result = unsupported(describe_builtin(kind, name), result.line);
        }
        if (tokens_->skip("(")) {
            read_arguments(result);
        }
        return result;
    }

    Expression signed_term() {
        if (tokens_->skip("-")) {
            return node(Expression::Kind::Negative, tokens_->nested([&] { return signed_term(); }));
        }
        return postfixed();
    }

    Expression postfixed() {
        Expression result = primary();
        while (tokens_->is_at_any({".", "["})) {
            result = tokens_->take() == "." ? member(std::move(result)) : subscript(std::move(result));
        }
        return result;
    }

    Expression member(Expression object) {
        if (tokens_->peek().kind == Token::Kind::Number) {
            return operation(item_of, std::move(object), primary());
        }
        if (tokens_->is_at("(", 1)) {
            return builtin(BuiltinKind::Method, std::move(object));
        }
        return operation(attribute_of, std::move(object), literal(tokens_->take_name()));
    }

    Expression subscript(Expression object) {
        if (tokens_->is_at("]")) {
            throw tokens_->unexpected("an index");
        }
        const auto bound = [&] { return tokens_->is_at_any({":", "]"}) ? literal(none) : expression(); };
        Expression start = bound();
        if (tokens_->skip("]")) {
            return operation(item_of, std::move(object), std::move(start));
        }
        tokens_->expect(":");
        Expression result = node(Expression::Kind::Slice, std::move(object), std::move(start), bound());
        result.operands.push_back(tokens_->skip(":") ? bound() : literal(none));
        tokens_->expect("]");
        return result;
    }

    Expression primary() {
        switch (tokens_->peek().kind) {
        case Token::Kind::Name:
            return name();
        case Token::Kind::String: {
            std::string text;
            while (tokens_->peek().kind == Token::Kind::String) {
                text += tokens_->take();
            }
            return literal(std::move(text), tokens_->line());
        }
        case Token::Kind::Number: {
            const std::string& text = tokens_->take();
            const bool is_whole = text.find_first_of(".eE") == std::string::npos;
            return literal(is_whole ? read_number<Index>(text) : read_number<double>(text), tokens_->line());
        }
        default:
            return bracketed();
        }
    }

    Expression name() {
        if (tokens_->is_at_any({"true", "True", "false", "False"})) {
            return literal(lowercase(tokens_->take()) == "true", tokens_->line());
        }
        if (tokens_->skip("none") || tokens_->skip("None")) {
            return literal(none, tokens_->line());
        }
        if (tokens_->is_at_any({"varargs", "kwargs", "caller"})) {
            return unsupported(fmt::format("the variable '{}'", tokens_->take()), tokens_->line());
        }
        Expression result = node(Expression::Kind::Variable);
        result.value = tokens_->take();
        if (tokens_->skip("(")) {
            result.kind = Expression::Kind::Call;
            read_arguments(result);
        }
        return result;
    }

    Expression bracketed() {
        Expression result = node(Expression::Kind::Tuple);
        if (tokens_->skip("[")) {
            result.kind = Expression::Kind::List;
            tokens_->read_until("]", [&] { result.operands.push_back(expression()); });
        } else if (tokens_->skip("{")) {
            result.kind = Expression::Kind::Dict;
            tokens_->read_until("}", [&] {
                result.operands.push_back(expression());
                tokens_->expect(":");
                result.operands.push_back(expression());
            });
        } else if (!tokens_->skip("(")) {
            throw tokens_->unexpected("an expression");
        } else if (!tokens_->skip(")")) {
            result = tuple(true);
            tokens_->expect(")");
        }
        return result;
    }

    void read_arguments(Expression& call) {
        tokens_->read_until(")", [&] {
            if (tokens_->skip("**")) {
                call.keywords.emplace_back("**");
            } else if (tokens_->is_at("=", 1) || !call.keywords.empty()) {
                call.keywords.emplace_back(tokens_->take_name());
                tokens_->expect("=");
            }
            call.operands.push_back(expression());
        });
    }

    TokenStream* tokens_;
};

} // namespace

Expression parse_expression(TokenStream& tokens) {
    return ExpressionParser(tokens).expression();
}

Expression parse_bare_tuple(TokenStream& tokens, bool with_conditional) {
    return ExpressionParser(tokens).tuple(with_conditional);
}

Expression unsupported(const std::string& what, Index line) {
    return {.kind = Expression::Kind::Unsupported, .line = line, .value = what};
}

Expression literal(Value value, Index line) {
    return {.line = line, .value = std::move(value)};
}

} // namespace vernier::jinja
