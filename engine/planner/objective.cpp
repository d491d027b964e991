#include "engine/planner/objective.h"

#include "engine/core/strings.h"
#include "engine/options/option_table.h"

#include <fmt/format.h>

namespace vernier {
namespace {

using Kinds = std::vector<const ObjectiveKind*>;

std::string names_of(const Kinds& kinds) {
    std::string text;
    for (const ObjectiveKind* kind : kinds) {
        text += fmt::format("{}{}", text.empty() ? "" : kind == kinds.back() ? " or " : ", ", kind->name);
    }
    return text;
}

/// Those that take an option. None if it is not set, or if it is for all.
Kinds owners_if_set(const Kinds& kinds, const OptionSpec& spec, const RunOptions& options) {
    Kinds owners;
    std::ranges::copy_if(kinds, std::back_inserter(owners), [&](const ObjectiveKind* kind) {
        return std::ranges::count(kind->options, spec.key) > 0 && !spec.text(options).empty();
    });
    return owners;
}

} // namespace

const ObjectiveKind* Objectives::asked_for(const RunOptions& options) const {
    if (!options.objective.empty()) {
        const auto named = std::ranges::find(kinds, options.objective, &ObjectiveKind::name);
        return named != kinds.end() ? *named
                                    : throw bad_input("--objective: expected {}, found '{}'", names_of(kinds),
                                                      excerpt(options.objective));
    }
    for (const OptionSpec& spec : option_table()) {
        if (const Kinds owners = owners_if_set(kinds, spec, options); owners.size() == 1) {
            return owners.front();
        }
    }
    return nullptr;
}

const ObjectiveKind& Objectives::choose(const RunOptions& options, RowForm form) const {
    const ObjectiveKind* asked = asked_for(options);
    const ObjectiveKind* kind = asked != nullptr ? asked : *std::ranges::find(kinds, form, &ObjectiveKind::form);
    for (const OptionSpec& spec : option_table()) {
        if (const Kinds owners = owners_if_set(kinds, spec, options);
            !owners.empty() && std::ranges::count(owners, kind) == 0) {
            throw bad_input("{} applies only with --objective {}, and this run's is {}", spec.flag(), names_of(owners),
                            kind->name);
        }
    }
    return *kind;
}

/// Pairs can be taken apart into verdicts, and the good answers of either are examples.
std::vector<std::string> Objectives::names_for(RowForm records) const {
    std::vector<std::string> names;
    for (const RowForm form : {RowForm::Pairs, RowForm::Verdicts, RowForm::Examples}) {
        for (const ObjectiveKind* kind : kinds) {
            if (kind->form == form && (form == records || !names.empty())) {
                names.emplace_back(kind->name);
            }
        }
    }
    return names;
}

} // namespace vernier
