#pragma once

// What the stages of a tokenizer.json have in common.

#include "engine/formats/json.h"

namespace vernier {

/// A stage's steps in order: itself, or what its Sequences list under `key`. An absent stage has none.
std::vector<JsonView> steps_of(const JsonView& stage, std::string_view key);

/// The one character that a Metaspace step writes for a space.
const std::string& metaspace_mark(const JsonView& step);

/// Steps that each double a text would soon fill any memory. This may outlive the document.
class GrowthLimit {
public:
    explicit GrowthLimit(const JsonView& stage);

    /// Throws an Error that names the stage, if a text of `given` bytes may not grow to `made`.
    void check(std::size_t given, std::size_t made) const;

private:
    std::string stage_;
};

} // namespace vernier
