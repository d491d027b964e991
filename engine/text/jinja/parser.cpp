#include "engine/text/jinja/parser.h"

#include "engine/text/jinja/expression_parser.h"

#include <utility>

namespace vernier::jinja {
namespace {

class Parser {
public:
    explicit Parser(const std::vector<Token>& tokens) : tokens_(tokens) {}

    Block run() {
        try {
            return statements({});
        } catch (const Error& error) {
            throw error.at(fmt::format("line {}", tokens_.line()));
        }
    }

private:
    /// What the innermost scope belongs to.
    enum class Scope : std::uint8_t { Template, Loop, Other };
    using Words = std::initializer_list<std::string_view>;

    /// Stops at the name of a tag among `enders`, or without those at the end.
    Block statements(Words enders) {
        Block block;
        while (tokens_.peek().kind != Token::Kind::End) {
            Statement statement{Statement::Kind::Print, tokens_.line()};
            if (tokens_.peek().kind == Token::Kind::Data) {
                statement.expressions.push_back(literal(tokens_.take(), statement.line));
            } else if (tokens_.take() == "{{") {
                statement.expressions.push_back(parse_bare_tuple(tokens_));
                tokens_.expect("}}");
            } else if (tokens_.is_at_any(enders)) {
                return block;
            } else {
                read_tag(statement);
                tokens_.expect("%}");
            }
            block.push_back(std::move(statement));
        }
        return std::empty(enders) ? std::move(block)
                                  : throw tokens_.unexpected(fmt::format("'{}'", *std::rbegin(enders)));
    }

    /// From the end of the opening tag.
    void read_block(Statement& statement, Words enders, Scope scope) {
        tokens_.expect("%}");
        const Scope outer = std::exchange(scope_, scope);
        statement.blocks.push_back(tokens_.nested([&] { return statements(enders); }));
        scope_ = outer;
    }

    void read_tag(Statement& statement) {
        if (tokens_.skip("if")) {
            read_if(statement);
        } else if (tokens_.skip("for")) {
            read_for(statement);
        } else if (tokens_.skip("set")) {
            read_set(statement);
        } else if (tokens_.skip("macro")) {
            read_macro(statement);
        } else if (tokens_.skip("generation")) {
            statement.kind = Statement::Kind::Generation;
            read_block(statement, {"endgeneration"}, Scope::Other);
            tokens_.take();
        } else if (scope_ == Scope::Loop && tokens_.is_at_any({"break", "continue"})) {
            statement.kind = tokens_.take() == "break" ? Statement::Kind::Break : Statement::Kind::Continue;
        } else {
            pass_over_tag(statement);
        }
    }

    /// It fails only a rendering that comes to it.
    void pass_over_tag(Statement& statement) {
        const std::string name = excerpt(tokens_.peek().text);
        if (tokens_.is_at_any(
                {"elif", "else", "break", "continue", "endif", "endfor", "endset", "endmacro", "endgeneration"})) {
            throw bad_input("the tag '{}' is out of place", name);
        }
        while (tokens_.peek().kind != Token::Kind::End && !tokens_.is_at("%}")) {
            tokens_.take();
        }
        statement.expressions.push_back(unsupported(fmt::format("the tag '{}'", name), statement.line));
    }

    void read_if(Statement& statement) {
        statement.kind = Statement::Kind::If;
        do {
            statement.expressions.push_back(parse_bare_tuple(tokens_, false));
            read_block(statement, {"elif", "else", "endif"}, scope_);
        } while (tokens_.skip("elif"));
        if (tokens_.skip("else")) {
            read_block(statement, {"endif"}, scope_);
        }
        tokens_.take();
    }

    void read_targets(Statement& statement) {
        const bool has_brackets = tokens_.skip("(");
        do {
            statement.names.emplace_back(tokens_.take_name());
        } while (tokens_.skip(","));
        if (has_brackets) {
            tokens_.expect(")");
        }
    }

    void read_for(Statement& statement) {
        statement.kind = Statement::Kind::For;
        read_targets(statement);
        tokens_.expect("in");
        statement.expressions.push_back(parse_bare_tuple(tokens_, false));
        if (tokens_.skip("if")) {
            statement.expressions.push_back(parse_expression(tokens_));
        }
        if (tokens_.skip("recursive")) {
            statement.expressions.front() = unsupported("a 'recursive' loop", statement.line);
        }
        read_block(statement, {"else", "endfor"}, Scope::Loop);
        if (tokens_.skip("else")) {
            read_block(statement, {"endfor"}, Scope::Other);
        }
        tokens_.take();
    }

    void read_set(Statement& statement) {
        statement.kind = Statement::Kind::Set;
        read_targets(statement);
        if (statement.names.size() == 1 && tokens_.skip(".")) {
            statement.kind = Statement::Kind::SetMember;
            statement.names.emplace_back(tokens_.take_name());
        }
        if (tokens_.skip("=")) {
            statement.expressions.push_back(parse_bare_tuple(tokens_));
        } else {
            read_block(statement, {"endset"}, Scope::Other);
            tokens_.take();
        }
    }

    void read_macro(Statement& statement) {
        statement.kind = Statement::Kind::Macro;
        statement.names.emplace_back(tokens_.take_name());
        tokens_.expect("(");
        tokens_.read_until(")", [&] {
            const Value& name = statement.names.emplace_back(tokens_.take_name());
            statement.expressions.push_back(tokens_.skip("=") ? parse_expression(tokens_)
                                                              : literal(Value::undefined(name), statement.line));
        });
        read_block(statement, {"endmacro"}, Scope::Other);
        tokens_.take();
        if (scope_ != Scope::Template) { // It would be a closure.
            statement = {Statement::Kind::Print,
                         statement.line,
                         {unsupported("a 'macro' inside a loop or another block", statement.line)}};
        }
    }

    TokenStream tokens_;
    Scope scope_ = Scope::Template;
};

} // namespace

Block parse(const std::vector<Token>& tokens) {
    return Parser(tokens).run();
}

} // namespace vernier::jinja
