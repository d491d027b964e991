#pragma once

#include "engine/text/jinja/interpreter.h"
#include "engine/text/jinja/value.h"

#include <set>

namespace vernier::jinja {

/// A template in the part of Jinja that chat templates use, evaluated as transformers does it. Many threads may render
/// one at once.
class Template {
public:
    /// `name` and a line begin every Error, from here or from render().
    Template(std::string_view source, std::string name);

    /// Time, memory and output are bounded by the size of the variables. A pass of a loop takes up a dict of `watched`
    /// by having it as its item, or else by being the first to `set` a variable to one.
    [[nodiscard]] Rendering render(const Dict& variables, const Values& watched = {}) const;

    [[nodiscard]] const std::string& name() const { return name_; }
    /// Whether this word is in any tag, other than in a string.
    [[nodiscard]] bool mentions(const std::string& word) const { return words_.contains(word); }

private:
    std::string name_;
    std::set<std::string> words_;
    std::shared_ptr<const std::vector<Statement>> body_;
};

} // namespace vernier::jinja
