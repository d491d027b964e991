#include "engine/text/jinja/template.h"

#include "engine/formats/limits.h"
#include "engine/text/jinja/interpreter.h"
#include "engine/text/jinja/parser.h"

namespace vernier::jinja {
namespace {

/// About its length as JSON.
Index size_of(const Value& value);

Index size_of(const Dict& dict) {
    Index size = 0;
    for (const auto& [key, value] : dict.entries()) {
        size += size_of(key) + size_of(value);
    }
    return size;
}

Index size_of(const Value& value) {
    Index size = 4;
    if (value.is_text()) {
        size += std::ssize(value.text());
    } else if (value.is_dict()) {
        size += size_of(value.dict());
    } else if (value.is_sequence()) {
        for (const Value& item : value.sequence().items) {
            size += size_of(item);
        }
    }
    return size;
}

} // namespace

Template::Template(std::string_view source, std::string name) : name_(std::move(name)) {
    if (std::ssize(source) > limits::template_source) {
        throw bad_input("{}: the template is longer than {} bytes", name_, limits::template_source);
    }
    try {
        const std::vector<Token> tokens = tokenize(source);
        body_ = std::make_shared<Block>(parse(tokens));
        for (const Token& token : tokens) {
            if (token.kind == Token::Kind::Name) {
                words_.insert(token.text);
            }
        }
    } catch (const Error& error) {
        throw error.at(name_);
    }
}

Rendering Template::render(const Dict& variables, const Values& watched) const {
    const Index input = size_of(variables);
    const Allowance allowance(limits::template_work(input));
    try {
        return interpret(*body_, variables, watched, limits::template_output(input));
    } catch (const Error& error) {
        throw error.at(name_);
    }
}

} // namespace vernier::jinja
