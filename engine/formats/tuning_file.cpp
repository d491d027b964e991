#include "engine/formats/tuning_file.h"

#include "engine/core/strings.h"
#include "engine/formats/format_version.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr std::string_view tuning_format = "vernier-tuning";
constexpr Index tuning_version = 1;

/// Most values are numbers, and a person who edits the file will write them so.
std::string read_value(const JsonView& value) {
    return value.is_text() ? value.text() : std::to_string(value.integer());
}

} // namespace

Tuning parse_tuning(const std::string& json, const std::string& place) {
    const JsonDocument document(json, place);
    require_unique_keys(json, place);
    return read_tuning(document.root());
}

Tuning load_tuning(const Named<Tuning>& source) {
    if (source.value) {
        return *source.value;
    }
    if (source.name == "off") {
        return {};
    }
    if (!path_exists(source.name)) {
        throw bad_input("--tuning: '{}' is not auto, off or a file", excerpt(source.name));
    }
    return parse_tuning(read_text(source.name, limits::tuning_file), source.name);
}

Tuning read_tuning(const JsonView& root) {
    if (root["format"].text_or("") != tuning_format) {
        throw root["format"].unexpected(tuning_format);
    }
    refuse_newer_version(root["version"], tuning_version, "tuning");
    require_known_keys(root, {"format", "version", "kernels", "twins"});
    Tuning tuning;
    for (const auto& [form, settings] : root["kernels"].members()) {
        Settings knobs;
        for (const auto& [knob, value] : settings.members()) {
            knobs.emplace(knob, read_value(value));
        }
        if (!knobs.empty()) {
            tuning.kernels.emplace(form, std::move(knobs));
        }
    }
    if (const JsonView low_precision_copies = root["twins"]) {
        if (low_precision_copies.text() != "kept" && low_precision_copies.text() != "cast") {
            throw low_precision_copies.unexpected("kept or cast");
        }
        tuning.keeps_low_precision_copies = low_precision_copies.text() == "kept";
    }
    return tuning;
}

Named<Tuning> tuning_source(const Tuning& tuning) {
    return tuning == Tuning{} ? Named<Tuning>("off") : tuning;
}

Json tuning_json(const Tuning& tuning) {
    Json file{{"format", tuning_format}, {"version", tuning_version}, {"kernels", tuning.kernels}};
    if (tuning.keeps_low_precision_copies) {
        file["twins"] = *tuning.keeps_low_precision_copies ? "kept" : "cast";
    }
    return file;
}

void require_tuning_or_nothing(const fs::path& path) {
    require_replaceable(path, tuning_format, tuning_version, "tuning");
}

void save_tuning(const fs::path& path, const Tuning& tuning) {
    write_file(path, to_text(tuning_json(tuning), 2) + "\n");
}

} // namespace vernier
