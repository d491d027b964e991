#include "app/cli/commands.h"
#include "engine/core/units.h"
#include "engine/formats/policy_file.h"
#include "engine/options/option_table.h"
#include "engine/results/run_folder.h"
#include "engine/tools/plan.h"
#include "engine/tools/tuning/tune_precision.h"
#include "engine/train/diagnosis.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier::cli {
namespace {

std::string describe_findings(const SearchResult& result) {
    std::vector<Sensitivity> worst = result.sensitivities;
    std::ranges::sort(worst, std::greater{}, &Sensitivity::error);
    worst.resize(std::min<std::size_t>(worst.size(), 5));
    std::string text =
        fmt::format("The most sensitive {}, each alone in {}:\n", result.is_of_bits ? "matrices" : "modules",
                    name_of(result.is_of_bits ? DType::Q4_0 : result.half));
    for (const auto& [module, error] : worst) {
        text += fmt::format("  {:<40} {:.2e}\n", module, error);
    }
    text += fmt::format("\nThe frontier, where it was measured:\n  {:>12} {:>10}\n",
                        result.is_of_bits ? "size" : "arenas", result.is_of_bits ? "KL" : "error");
    for (const Candidate& each : result.frontier) {
        if (each.measured) {
            text += fmt::format("  {:>12} {:>10.2e}{}\n", format_bytes(each.total_bytes), each.error,
                                each.seconds > 0 ? fmt::format("   {:.3g} s a step", each.seconds) : "");
        }
    }
    return text;
}

std::string describe_bits(const SearchResult& result, const RunOptions& options) {
    std::map<DType, Index> counts;
    for (const auto& [name, dtype] : result.winner.policy.pins) {
        ++counts[dtype];
    }
    std::string types;
    for (const auto& [dtype, count] : counts) {
        types += fmt::format("{}{} in {}", types.empty() ? "" : ", ", count, name_of(dtype));
    }
    return describe_findings(result) +
           fmt::format("\nThe winner takes {} {} (predicted). Of its matrices, there are {}.\nIts KL divergence from "
                       "the model is "
                       "{:.2e} on the search's rows and {:.2e} on unseen ones (measured).\nThe policy is in {}\n",
                       format_bytes(result.winner.total_bytes), options.file_size ? "as a GGUF file" : "of memory",
                       types, result.winner.error, result.confirmed_error, options.out);
}

std::string describe(const SearchResult& result, const fs::path& path) {
    return describe_findings(result) +
           fmt::format("\nThe winner takes {} of arenas, and {} in all (predicted).\n"
                       "Its gradient's error is {:.2e} on the search's rows and {:.2e} on unseen ones{}.\nThe "
                       "policy is in {}\n",
                       format_bytes(result.winner.total_bytes), format_bytes(result.winner.process_bytes),
                       result.winner.error, result.confirmed_error, result.emulated ? ", in emulated arithmetic" : "",
                       path.string());
}

std::string percent(double share) {
    return share == 0 ? "-" : fmt::format("{:.3g}%", 100 * share);
}

std::string describe(const NumericsRecord& record) {
    std::size_t width = 0;
    for (const TensorNumerics& tensor : record.tensors) {
        width = std::max(width, tensor.name.size());
    }
    constexpr std::string_view row = "{:<{}}  {:<5} {:>9} {:>12} {:>11} {:>11} {:>13}\n";
    std::string text =
        fmt::format("Measured at step {}, with a loss scale of {:g}:\n", record.step, record.loss_scale) +
        fmt::format(row, "tensor", width, "type", "largest", "underflowed", "overflowed", "non-finite", "updates lost");
    for (const TensorNumerics& tensor : record.tensors) {
        text += fmt::format(row, tensor.name, width, name_of(tensor.dtype), fmt::format("{:.3g}", tensor.largest),
                            percent(tensor.share(tensor.losses.underflowed)),
                            percent(tensor.share(tensor.losses.overflowed)), percent(tensor.share(tensor.non_finite)),
                            percent(tensor.share_rounded_away().value_or(0)));
    }
    return text;
}

/// The last, unless a step is named.
std::optional<NumericsRecord> find_record(const RunRecord& run, const Arguments& arguments) {
    const NumericsLog numerics_log(arguments.subject);
    if (!arguments.step) {
        return numerics_log.size() > 0 ? std::optional(numerics_log[numerics_log.size() - 1]) : std::nullopt;
    }
    std::optional<NumericsRecord> record = numerics_log.of_step(*arguments.step);
    if (!record) {
        throw bad_input("{}: step {} was not probed; the run has --numerics-every {}", arguments.subject,
                        *arguments.step, run.options.numerics_every);
    }
    return record;
}

} // namespace

Report policy_command(const Arguments& arguments) {
    if (!arguments.subject.empty()) {
        RunOptions options;
        option_spec("policy").set(options, arguments.subject);
        const std::string text = policy_text(load_policy(with_settled_policy(options).policy));
        return {Json::parse(text), text};
    }
    std::string text;
    for (const std::string_view name : preset_names()) {
        text += fmt::format("{}\n", name);
    }
    return {{{"presets", preset_names()}}, text};
}

Report tune_precision_command(const Arguments& arguments, Monitor& monitor) {
    const fs::path path = arguments.options.out;
    if (path.empty()) {
        throw bad_input("--out is required: name a file for the policy");
    }
    require_policy_or_nothing(path);
    // A search takes minutes, so this finds out first whether its result can be written.
    make_folders(absolute_path(path).parent_path());
    write_file(Staged(path).path(), "");

    const SearchResult result = tune_precision(arguments.options, monitor);
    save_policy(path, result.winner.policy);
    Json object = json_of(result);
    object["path"] = path.string();
    return {object, result.is_of_bits ? describe_bits(result, arguments.options) : describe(result, path)};
}

Report numerics_command(const Arguments& arguments) {
    if (!is_run(arguments.subject)) {
        throw bad_input("{}: this is no run's folder", arguments.subject);
    }
    const RunRecord run = read_run(arguments.subject);
    const std::optional<NumericsRecord> record = find_record(run, arguments);
    Json object = record ? json_of(*record) : Json{{"tensors", Json::array()}};
    std::string text = record ? describe(*record) : "The run has probed no step.\n";
    for (const RunEvent& event : run.events) {
        if (const auto* diagnosis = std::get_if<NonFiniteEvent>(&event)) {
            object["diagnosis"] = Json::parse(to_line(event));
            text += fmt::format("\nThe run diverged at step {}.\n{}\n{}\n", diagnosis->step, describe(*diagnosis),
                                diagnosis->advice);
        }
    }
    return {object, text};
}

} // namespace vernier::cli
