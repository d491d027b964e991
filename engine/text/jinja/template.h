#pragma once

#include "engine/text/jinja/value.h"

#include <set>

namespace vernier::jinja {

/// The variable with the day that `strftime_now` takes for today. No template can spell its name.
inline constexpr const char* date_variable = "the date";

/// Offsets in bytes.
struct Span {
    Index begin;
    Index end;
};

struct Rendering {
    /// What one pass of a loop printed, and the item that the pass took up.
    struct Pass {
        Span span;
        Index item; ///< A position in the list that was watched.
    };

    std::string text;
    /// These two leave out what was printed into a macro's result or a variable.
    std::vector<Span> generations; ///< Of {% generation %}.
    std::vector<Pass> passes;      ///< In the order of their ends.
};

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
