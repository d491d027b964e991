#include "engine/formats/card_file.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr std::string_view card_format = "vernier-device";
constexpr Index card_version = 1;

struct Profile {
    std::string_view name;
    std::string_view json;
};

constexpr auto profiles = std::to_array<Profile>({
#include "devices.inc" // The build makes it from resources/devices/.
});

constexpr std::array rated_types{DType::F32, DType::TF32, DType::F16, DType::BF16, DType::E4M3};

double read_rate(const JsonView& value) {
    // Far beyond any card either way, and near enough that no predicted time is zero or infinite.
    if (const double rate = value.number(); rate >= 1e6 && rate <= 1e20) {
        return rate;
    }
    throw value.unexpected("a rate for one second, like 3350e9");
}

Index read_capability(const JsonView& value) {
    const std::string text = value.is_text() || !value ? value.text() : fmt::format("{:.1f}", value.number());
    for (Index capability = Card::least_capability; capability < 1000; ++capability) {
        if (text == Card{.capability = capability}.capability_name()) {
            return capability;
        }
    }
    throw value.unexpected(R"(a compute capability of "8.0" or later)");
}

std::map<DType, double> read_flops(const JsonView& rates, Index capability) {
    std::vector<std::string_view> names;
    std::ranges::transform(rated_types, std::back_inserter(names), input_name);
    require_known_keys(rates, names);
    std::map<DType, double> flops;
    for (const DType dtype : rated_types) {
        if (const JsonView rate = rates[input_name(dtype)]; rate || !is_scaled(dtype)) {
            flops[dtype] = read_rate(rate);
        }
    }
    if (flops.contains(DType::E4M3) && capability < Card::least_fp8_capability) {
        throw rates["fp8"].error("fp8 tensor cores need compute capability 8.9 or later");
    }
    return flops;
}

} // namespace

std::vector<std::string_view> card_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(profiles, std::back_inserter(names), &Profile::name);
    return names;
}

Card parse_card(const std::string& json, const std::string& place) {
    const JsonDocument document(json, place);
    require_unique_keys(json, place);
    return read_card(document.root());
}

Card load_card(const Named<Card>& source) {
    if (source.value) {
        return *source.value;
    }
    if (const auto* profile = std::ranges::find(profiles, lowercase(source.name), &Profile::name);
        profile != profiles.end()) {
        return parse_card(std::string(profile->json), source.name);
    }
    if (!path_exists(source.name)) {
        throw bad_input("--target: '{}' is neither a file nor a known card; the cards are {}", excerpt(source.name),
                        fmt::join(card_names(), ", "));
    }
    return parse_card(read_text(source.name, limits::device_file), source.name);
}

Card read_card(const JsonView& root) {
    if (root["format"].text_or("") != card_format) {
        throw root["format"].unexpected(card_format);
    }
    refuse_newer_version(root["version"], card_version, "device profile");
    require_known_keys(root, {"format", "version", "name", "source", "compute_capability", "multiprocessors",
                              "memory_bytes", "shared_bytes", "bandwidth", "flops"});
    const Index capability = read_capability(root["compute_capability"]);
    return {.name = root["name"].text(),
            .source = root["source"].text(),
            .capability = capability,
            .multiprocessors = root["multiprocessors"].integer(1),
            .memory_bytes = root["memory_bytes"].integer(mebibyte),
            .shared_bytes = root["shared_bytes"].integer(Index{48} << 10, mebibyte),
            .bandwidth = read_rate(root["bandwidth"]),
            .flops = read_flops(root["flops"], capability)};
}

std::string card_text(const Card& card) {
    Json flops;
    for (const auto& [dtype, rate] : card.flops) {
        flops[std::string(input_name(dtype))] = rate;
    }
    return to_text({{"format", card_format},
                    {"version", card_version},
                    {"name", card.name},
                    {"source", card.source},
                    {"compute_capability", card.capability_name()},
                    {"multiprocessors", card.multiprocessors},
                    {"memory_bytes", card.memory_bytes},
                    {"shared_bytes", card.shared_bytes},
                    {"bandwidth", card.bandwidth},
                    {"flops", flops}});
}

} // namespace vernier
