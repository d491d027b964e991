#include "engine/text/tokenizer/normalizer.h"

#include "engine/text/tokenizer/characters.h"
#include "engine/text/tokenizer/regex.h"
#include "engine/text/tokenizer/steps.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

namespace vernier {
namespace {

Normalizer unicode_form(int options) {
    return [options](std::string text, bool /*goes_on*/) {
        if (std::ranges::all_of(text, is_ascii)) {
            return text;
        }
        utf8proc_uint8_t* mapped = nullptr;
        const utf8proc_ssize_t length =
            utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
                         static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
        const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
        if (length < 0) {
            throw unmet("the text cannot be normalised: {}", utf8proc_errmsg(length));
        }
        return text.assign(reinterpret_cast<const char*>(mapped), length);
    };
}

Normalizer read_step(const JsonView& spec) {
    const std::string& type = spec["type"].text();
    if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
        return unicode_form((type.ends_with('C') ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE) |
                            (type[2] == 'K' ? UTF8PROC_COMPAT : 0));
    }
    if (type == "Replace") {
        return [pattern = Regex::from_json(spec["pattern"]), content = spec["content"].text()](
                   const std::string& text, bool /*goes_on*/) { return pattern.replace_all(text, content); };
    }
    if (type == "Prepend") {
        return [prefix = spec["prepend"].text()](const std::string& text, bool goes_on) {
            return text.empty() || goes_on ? text : prefix + text;
        };
    }
    throw spec["type"].unexpected("Sequence, NFC, NFD, NFKC, NFKD, Replace or Prepend");
}

} // namespace

Normalizer read_normalizer(const JsonView& spec) {
    std::vector<Normalizer> steps;
    std::ranges::transform(steps_of(spec, "normalizers"), std::back_inserter(steps), read_step);
    return [steps, growth = GrowthLimit(spec)](std::string text, bool goes_on) {
        const std::size_t given = text.size();
        for (const Normalizer& step : steps) {
            text = step(std::move(text), goes_on);
            growth.check(given, text.size());
        }
        return text;
    };
}

} // namespace vernier
