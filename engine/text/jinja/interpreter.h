#pragma once

#include "engine/text/jinja/syntax.h"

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

/// An Error begins with the line.
Rendering interpret(const Block& body, const Dict& variables, const Values& watched, Index longest_output);

} // namespace vernier::jinja
