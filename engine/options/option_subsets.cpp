#include "engine/options/option_subsets.h"

#include "engine/formats/run_layout.h"

namespace vernier {

RunOptions only(const RunOptions& options, const OptionGroups& groups) {
    RunOptions chosen;
    for (const OptionSpec& spec : option_table()) {
        if (spec.is_in(groups)) {
            spec.copy(options, chosen);
        }
    }
    return chosen;
}

void require_only(const RunOptions& options, const OptionGroups& groups, std::string_view needs) {
    for (const OptionSpec& spec : option_table()) {
        if (!spec.is_in(groups) && spec.text(options) != spec.text({})) {
            throw bad_input("{} applies only with {}", spec.flag(), needs);
        }
    }
}

bool is_for_reading(const OptionSpec& spec) {
    return (spec.is_in({OptionGroup::Data}) && spec.key != "seq" && spec.key != "pack") || spec.key == "val_data" ||
           spec.key == "data_weights";
}

bool shapes_adapter(const OptionSpec& spec) {
    return spec.key.starts_with("lora") || spec.key == "dora" || spec.key == "modules_to_save" ||
           spec.key == "add_tokens";
}

bool shapes_objective(const OptionSpec& spec) {
    constexpr std::array keys{"beta",    "desirable_weight",    "undesirable_weight",
                              "teacher", "distill_temperature", "label_weight"};
    return std::ranges::count(keys, spec.key) > 0;
}

bool is_for_text(const OptionSpec& spec) {
    return (spec.is_in({OptionGroup::Data, OptionGroup::Adapter}) && spec.key != "data") || shapes_adapter(spec) ||
           spec.key == "data_weights" || spec.key.starts_with("spars") || spec.key == "chunk" ||
           spec.key == "objective" || shapes_objective(spec);
}

RunOptions with_runs_chat(RunOptions options) {
    if (!options.model.empty() && is_run(options.model)) {
        const RunOptions run = read_run_options(fs::path(options.model) / run_options_file);
        options.system = options.system.empty() ? run.system : options.system;
        options.date = options.date.empty() ? run.date : options.date;
    }
    return options;
}

RunOptions with_runs_blocks(RunOptions options, Monitor& monitor) {
    if (options.model.empty() || !is_run(options.model) || !options.frozen_dtype.empty() ||
        (!is_default(options.policy) && options.policy != "fp32")) {
        return options;
    }
    const RunOptions run = read_run_options(fs::path(options.model) / run_options_file);
    const bool by_option = is_block(dtype_named(run.frozen_dtype).value_or(DType::F32));
    const bool by_policy = run.policy.value && run.policy.value->names_blocks();
    if (run.lora && (by_option || by_policy)) {
        options.frozen_dtype = run.frozen_dtype;
        options.policy = by_policy ? run.policy : options.policy;
        monitor.note("the base is held in blocks, as it was in training; --frozen-dtype gives it another type");
    }
    return options;
}

RunOptions without_data(RunOptions options) {
    for (const OptionSpec& spec : option_table()) {
        if (is_for_reading(spec)) {
            spec.copy({}, options);
        }
    }
    return options;
}

} // namespace vernier
