#include "engine/text/tokenizer/steps.h"

#include "engine/formats/limits.h"
#include "engine/text/tokenizer/characters.h"

namespace vernier {
namespace {

void add_steps(const JsonView& spec, std::string_view key, std::vector<JsonView>& steps) {
    if (!spec) {
        return;
    }
    if (spec["type"].text() != "Sequence") {
        steps.push_back(spec);
        return;
    }
    for (const JsonView& item : spec[key].items()) {
        add_steps(item, key, steps);
        if (std::ssize(steps) > limits::tokenizer_steps) {
            throw item.error(fmt::format("there are more than {} steps", limits::tokenizer_steps));
        }
    }
}

} // namespace

std::vector<JsonView> steps_of(const JsonView& stage, std::string_view key) {
    std::vector<JsonView> steps;
    add_steps(stage, key, steps);
    return steps;
}

const std::string& metaspace_mark(const JsonView& step) {
    const std::string& mark = step["replacement"].text();
    if (first_character(mark) != mark) {
        throw step["replacement"].unexpected("one character");
    }
    return mark;
}

GrowthLimit::GrowthLimit(const JsonView& stage) : stage_(stage.error("it").what()) {}

void GrowthLimit::check(std::size_t given, std::size_t made) const {
    if (const Index most = limits::rewritten_text(static_cast<Index>(given)); static_cast<Index>(made) > most) {
        throw bad_input("{} makes a text of {} bytes longer than the limit of {}", stage_, given, most);
    }
}

} // namespace vernier
