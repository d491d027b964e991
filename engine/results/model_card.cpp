#include "engine/results/model_card.h"

#include "engine/core/units.h"
#include "engine/data/data_names.h"
#include "engine/options/option_table.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string as_markdown(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        escaped += std::string_view(R"(\`*_[]<>|&#!~$)").find(c) != std::string::npos ? R"(\)" : "";
        escaped += c == '\n' || c == '\r' ? ' ' : c;
    }
    return escaped;
}

std::string without_folder(const std::string& name) {
    return with_each_path(name, [](const fs::path& path) {
        return (path.is_absolute() ? (path / "").parent_path().filename() : path).string();
    });
}

std::string section(std::string_view title, const Facts& facts) {
    std::string text = fmt::format("\n## {}\n\n", title);
    for (const auto& [what, value] : facts) {
        text += fmt::format("- {}: {}\n", what, as_markdown(value));
    }
    return text;
}

/// Those that shape the result, and are not the defaults.
Facts options_of(const RunOptions& options) {
    Facts facts;
    for (const OptionSpec& spec : option_table()) {
        const std::string value = spec.text(options);
        const bool is_local = spec.key == "budget" || spec.key == "model" || spec.key == "data";
        if (spec.is_in({OptionGroup::Seed, OptionGroup::Job, OptionGroup::Training}) && !is_local &&
            value != spec.text({})) {
            const bool is_whole_policy = spec.key == "policy" && options.policy.value;
            facts.emplace_back("`" + spec.flag() + "`", is_whole_policy          ? "one of its own"
                                                        : spec.may_name_a_path() ? without_folder(value)
                                                                                 : value);
        }
    }
    return facts;
}

Facts results_of(const RunRecord& run, std::optional<Index> checkpoint) {
    const TrainResult result = run.result();
    const Index step = checkpoint.value_or(run.kept_step.value_or(result.steps));
    Facts facts{{"Data", without_folder(run.options.data)},
                {"Steps", fmt::format("{} of {}", format_count(step), format_count(result.steps))},
                {"Targets in the whole run", format_count(result.tokens)}};
    for (const RunEvent& event : run.events) {
        if (const auto* seen = std::get_if<EvalEvent>(&event);
            seen != nullptr && (seen->step == 0 || seen->step == step)) {
            facts.emplace_back(seen->step == 0 ? "Validation loss before" : "Validation loss after",
                               fmt::format("{:.4f}", seen->loss));
            if (const std::string rewards = describe_rewards(seen->metrics); seen->step > 0 && !rewards.empty()) {
                facts.emplace_back("Preferences, on the validation rows", rewards);
            }
        } else if (const auto* taken = std::get_if<StepEvent>(&event);
                   taken != nullptr && taken->step == step && !taken->skipped()) {
            facts.emplace_back("Training loss at that step", fmt::format("{:.4f}", taken->loss));
        }
    }
    return facts;
}

} // namespace

std::string ModelCard::text() const {
    std::string card = "---\n";
    if (fs::path(base).is_relative()) {
        card += fmt::format("base_model: {}\n", to_text(base.substr(0, base.find(':'))));
    }
    card += fmt::format("tags: [vernier{}]\n---\n\n# {}\n\n{} {}, made with Vernier.\n", is_adapter ? ", lora" : "",
                        as_markdown(name), is_adapter ? "LoRA adapters for" : (run ? "A fine-tune of" : "An export of"),
                        as_markdown(without_folder(base)));
    if (run) {
        card += section("Training (measured)", results_of(*run, step)) + section("Options", options_of(run->options));
    }
    return card + section("This export (measured)", facts);
}

} // namespace vernier
