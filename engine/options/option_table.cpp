#include "engine/options/option_table.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/data/data_names.h"
#include "engine/ops/guard.h"
#include "engine/text/jinja/date.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace vernier {
namespace {

std::vector<OptionSpec> make_table() {
    using enum OptionGroup;
    using O = RunOptions;
    using Range = OptionSpec::Range;
    const Range count{.least = 1};
    const Range fraction{.most = 1, .excludes_most = true};
    const Range size{.least = 1, .most = 0x1p60, .is_size = true};
    return {
        {"model", &O::model, Model,
         "A Hugging Face folder, a hub name, a GGUF file or owner/repo:Q4_K_M, an adapter, a run, or for random "
         "weights a config.json or a graph file"},
        {"adapter", &O::adapter, Adapter,
         "A LoRA adapter, as PEFT's folder or a GGUF file, to apply to MODEL or to train further"},
        {"data", &O::data, Data,
         "Plain text, or records as JSONL, JSON, CSV, TSV, .xlsx or Parquet; a folder of them; "
         "hf://datasets/owner/name; or for a graph file, arrays. It may be repeated"},
        {"data_weights",
         &O::data_weights,
         Training,
         "How often an epoch has each row of each --data, like 3,0.5 [once]",
         {},
         {},
         "data"},
        {"split", &O::split, Data, "Of a folder or a data set that is --data [train]"},
        {"subset", &O::subset, Data, "A data set's config, or a workbook's sheet [the default, or the first]"},
        {"user", &O::user, Data, "Make each record's question from its columns, like '{subject}\\n\\n{body}'"},
        {"assistant", &O::assistant, Data, R"(Make its answer likewise, like '{team}' or '{"team": "{team}"}')"},
        {"data_format",
         &O::data_format,
         Data,
         "What kind of file --data is",
         {},
         {"auto", "text", "jsonl", "json", "csv", "tsv"}},
        {"encoding", &O::encoding, Data, "Of a data file with no byte-order mark, like windows-1252 [utf-8]"},
        {"delimiter", &O::delimiter, Data, "What separates a table's cells: a character, or tab [from the header]"},
        {"no_quotes", &O::no_quotes, Data, "Take the quotes in a table for plain text"},
        {"columns", &O::columns, Data, "Which column has which part, like prompt=question,completion=answer [by name]"},
        {"skip_bad_rows", &O::skip_bad_rows, Data, "Leave out records that cannot be read, and do not stop at them"},
        {"truncate", &O::truncate, Data,
         "Cut a record at --seq, even within a reply, in place of keeping its whole turns or going on in the next row"},
        {"pack", &O::pack, Data, "Put several short records in one row, for fewer and larger steps"},
        {"chat_template", &O::chat_template, Text,
         "A Jinja or JSON file that turns a conversation into text [the model's]"},
        {"system", &O::system, Text, "The system message of each conversation that has none"},
        {"template_var", &O::template_var, Text,
         "A variable for the chat template, as NAME=VALUE, where VALUE is JSON or else a string; it may be repeated"},
        {"date", &O::date, Text, "The day that a chat template takes for today, like 2025-03-31 [the run's first day]"},
        {"out", &O::out, Out, "Where to write: a new folder for a run, or the file of `tune` or `calibrate`"},
        {"device", &O::device, Device, "auto, or a name from `vernier devices`"},
        {"threads", &O::threads, Threads, "CPU threads [every usable core]", {1, 1024}, {}, "device"},
        {"isa", &O::isa, Device, "The CPU's instruction set, from `vernier devices` [the fastest]", {}, {}, "device"},
        {"gemm",
         &O::gemm,
         Device,
         "Who multiplies matrices [packed on a CPU, cublaslt with CUDA, tiled with Vulkan]",
         {},
         {"packed", "native", "widened", "cblas", "accelerate", "cublaslt", "tiled", "plain"},
         "device"},
        {"streams", &O::streams, Device, "The most kernels that a GPU runs at once [3]", {1, 16}, {}, "device"},
        {"target",
         &O::target,
         OptionGroup::Target,
         "Plan for a GPU that is not here: a100, h100, l4, rtx3060, rtx3090, rtx4060, rtx4090, rtx5090, or a device "
         "profile's file",
         {},
         {},
         "device"},
        {"calibration", &O::calibration, OptionGroup::Calibration,
         "A file from `vernier calibrate`, to predict times by [the last one made for this device]"},
        {"tuning",
         &O::tuning,
         OptionGroup::Tuning,
         "auto takes what `vernier tune kernels` found for this shape and device; or off, or its file",
         {},
         {},
         "device"},
        {"time",
         &O::time,
         TimeLimit,
         "The seconds that the search may take [120 for kernels; no limit for a learning rate]",
         {0.01, 1e6}},
        {"seed",
         &O::seed,
         Seed,
         "Decides random weights, the validation rows, the order of rows, dropout and sampling",
         {0, 0x1p53}},
        {"batch", &O::batch, Job, "Records or rows in a batch", {1, 1 << 20}},
        {"seq",
         &O::seq,
         Text,
         "Tokens in a row [256 for text; the longest record; at most the model's context], or for `generate` in the "
         "cache [the prompt and --max-new]",
         {2, 1 << 24}},
        {"policy", &O::policy, Plan,
         "A precision policy's file, a preset (fp32, tf32, bf16-mixed, fp16-mixed, fp8-mixed, bf16-lean), or auto for "
         "the fastest on this device [bf16-mixed with CUDA, else fp32]"},
        {"budget", &O::budget, Plan,
         "The most memory for the whole process, or on a GPU, like 900MiB [what is available]", size},
        {"alignment", &O::alignment, Plan, "Of every tensor in its arena, in bytes: a power of two", {8, 1 << 21}},
        {"check_memory", &O::check_memory, Plan,
         "Put canaries between tensors and poison dead ones, to catch a faulty kernel; slow"},
        {"sparsity",
         &O::sparsity,
         Plan,
         "Prune the blocks' linear layers by magnitude, and keep them so",
         {},
         {"none", "2:4"}},
        {"sparse_gemm",
         &O::sparse_gemm,
         Plan,
         "Multiply by pruned weights in their packed form, in the forward pass",
         {},
         {},
         "sparsity"},
        {"objective", &O::objective, TrainingData,
         "What a language model is trained to do: sft, dpo, orpo, kto or distill [dpo for pairs, kto for labels, "
         "distill with a --teacher, and else sft]"},
        {"beta",
         &O::beta,
         Training,
         "For dpo and kto, how firmly the model is held to its start; for orpo, the weight of the odds ratio [0.1]",
         {1e-6, 1000}},
        {"desirable_weight", &O::desirable_weight, Training, "For kto, of a desirable answer's loss [1]", {0, 1000}},
        {"undesirable_weight",
         &O::undesirable_weight,
         Training,
         "For kto, of an undesirable answer's loss [1]",
         {0, 1000}},
        {"teacher", &O::teacher, Training, "A model to distill from, named as MODEL is, with the same vocabulary"},
        {"distill_temperature",
         &O::distill_temperature,
         Training,
         "What both models' logits are divided by in distilling [1]",
         {0.01, 100}},
        {"label_weight",
         &O::label_weight,
         Training,
         "In distilling, the share of the ordinary loss on the targets [0]",
         {0, 1}},
        {"lora", &O::lora, Training, "Freeze the model, and train LoRA adapters of this rank", {1, 4096}},
        {"lora_alpha",
         &O::lora_alpha,
         Training,
         "An adapter's output is multiplied by this over the rank [twice the rank]",
         {1e-6, 1e6},
         {},
         "lora"},
        {"lora_dropout", &O::lora_dropout, Training, "Dropout on the adapters' inputs [0]", fraction},
        {"lora_targets", &O::lora_targets, Training,
         "The linear layers to adapt, like q_proj,v_proj or layers.1*.mlp [all but the head]"},
        {"dora", &O::dora, Training, "Also learn the length of each adapted output's weights (DoRA)"},
        {"modules_to_save", &O::modules_to_save, Training,
         "Modules to train whole beside the adapters, like lm_head,*norm"},
        {"add_tokens", &O::add_tokens, TrainingData,
         "New tokens, like <ticket>,</ticket>, whose rows are trained even with --lora"},
        {"freeze", &O::freeze, Training, "Modules or weights not to train, like embed_tokens,layers.0,*norm"},
        {"frozen_dtype",
         &O::frozen_dtype,
         Plan,
         "The dtype that frozen matrices are held in; where nothing is trained, all are frozen [a GGUF file's blocks, "
         "or as the policy says]",
         {},
         {"fp32", "bf16", "fp16", "q8_0", "q6_k", "q5_1", "q5_0", "q5_k", "q4_1", "q4_0", "q4_k"}},
        {"steps", &O::steps, Training, "Stop after this many optimizer steps", count, {}, "epochs"},
        {"epochs",
         &O::epochs,
         Training,
         "Stop after this many passes over the data, like 3 or 0.5 [without --steps, more for less data]",
         {1e-9, 1e9},
         {},
         "steps"},
        {"accumulate", &O::accumulate, Training, "Batches whose gradients add up to one step", {1, 1 << 20}},
        {"ranks",
         &O::ranks,
         Training,
         "Processes that share each step's rows; without mpirun, they start on this machine",
         {1, 4096}},
        {"shard_optimizer", &O::shard_optimizer, Training, "Divide the optimizer's state and work among the ranks"},
        {"step_rows",
         &O::step_rows,
         Training,
         "Rows in a step, in place of --accumulate [batch x accumulate x ranks]",
         count,
         {},
         "accumulate"},
        {"optimizer", &O::optimizer, Training, "The optimizer", {}, {"adamw", "sgd"}},
        {"lr",
         &O::lr,
         Training,
         "The peak learning rate, or auto to search for it first [from the method and the model's width]",
         {0, 1e38}},
        {"weight_decay", &O::weight_decay, Training, "On tensors of rank 2 and up"},
        {"beta1", &O::beta1, Training, "AdamW's decay of the mean [0.9]", fraction, {}, "optimizer"},
        {"beta2", &O::beta2, Training, "AdamW's decay of the variance [0.999]", fraction, {}, "optimizer"},
        {"epsilon", &O::epsilon, Training, "AdamW's epsilon [1e-8]", {1e-30, 1}, {}, "optimizer"},
        {"momentum", &O::momentum, Training, "SGD's momentum [0]", fraction, {}, "optimizer"},
        {"nesterov", &O::nesterov, Training, "Make SGD's momentum Nesterov's", {}, {}, "optimizer"},
        {"clip", &O::clip, Training, "The largest global gradient norm; 0 for no clipping", {0, 1e38}},
        {"loss_scale",
         &O::loss_scale,
         Training,
         "The first loss scale; it turns scaling on [as the policy says]",
         {ops::LossScaling::least, ops::LossScaling::most},
         {},
         "policy"},
        {"outliers",
         &O::outliers,
         Training,
         "What to do with a step whose loss or gradient norm is far above the recent ones",
         {},
         {"off", "flag", "skip"}},
        {"outlier_window",
         &O::outlier_window,
         Training,
         "The recent steps that a step is judged against [50]",
         {10, 1e5},
         {},
         "outliers"},
        {"outlier_threshold",
         &O::outlier_threshold,
         Training,
         "How far above them an outlier is, in standard deviations of the logarithm [6]",
         {1, 1000},
         {},
         "outliers"},
        {"numerics_every", &O::numerics_every, Training,
         "Steps between records of tensor statistics, after one at step 1; 0 for none"},
        {"schedule",
         &O::schedule,
         Training,
         "The learning rate after warm-up",
         {},
         {"constant", "linear", "cosine", "wsd"}},
        {"warmup", &O::warmup, Training,
         "Steps over which the learning rate rises from 0; below 1, their share of the run"},
        {"cooldown",
         &O::cooldown,
         Training,
         "The last steps, over which wsd decays [a fifth of those after warm-up]",
         {},
         {},
         "schedule"},
        {"dropout", &O::dropout, Training, "Replaces each of the model's dropout rates", fraction},
        {"val_fraction",
         &O::val_fraction,
         Training,
         "The share of rows held out [up to 0.1; 0 below 50 rows]",
         fraction,
         {},
         "val_data"},
        {"val_data",
         &O::val_data,
         TrainingData,
         "A file, a folder or a data set of validation rows, in place of a share of --data",
         {},
         {},
         "val_fraction"},
        {"val_split",
         &O::val_split,
         Training,
         "Whether a row is kept from being both held out and trained on, if it is there twice",
         {},
         {"distinct", "random"}},
        {"eval_every", &O::eval_every, Training,
         "Steps between validation losses; 0 for the start and the end only [as often as a tenth of the time allows]"},
        {"keep",
         &O::keep,
         Training,
         "The run's result: an earlier checkpoint if its validation loss is clearly lower, or the last step",
         {},
         {"best", "last"}},
        {"patience", &O::patience, Training,
         "End the run once this many evaluations in a row bring no lower validation loss", count},
        {"no_shuffle", &O::no_shuffle, Training, "Take rows in file order"},
        {"checkpoint_every", &O::checkpoint_every, Training,
         "Steps between checkpoints; with 0, a run writes one only if it is stopped"},
        {"keep_checkpoints", &O::keep_checkpoints, Training, "How many of the last checkpoints stay, beside the best",
         count},
        {"save_dtype", &O::save_dtype, Training, "The dtype of the saved weights", {}, {"fp32", "bf16", "fp16"}},
        {"shard_size", &O::shard_size, Saving, "Saved weights are cut into files of at most this size", size},
        {"max_error", &O::max_error, Search, "The largest relative L2 error of the gradient against fp32, like 0.01"},
        {"file_size", &O::file_size, Search,
         "Choose each matrix's bits for a GGUF file of at most this size, like 2GiB", size},
        {"goal", &O::goal, Search, "What to search for", {}, {"smallest", "fastest"}},
        {"keep_state", &O::keep_state, Search, "Keep masters, gradients and moments in fp32"},
        {"reference", &O::reference, Parity, "Hidden states saved from transformers [fp32 on the CPU]"},
        {"tolerance", &O::tolerance, Parity, "The largest relative error of a layer [derived from its types]"},
        {"chunk", &O::chunk, Prefill, "Tokens of a prompt in one pass [the most that fit]", {1, 1 << 24}},
        {"prompt", &O::prompt, Generation, "The text to continue"},
        {"chat", &O::chat, Generation,
         "Take --prompt as a user's message, and reply to it [if the model was tuned on chats]"},
        {"raw", &O::raw, Generation, "Continue --prompt as it is, with no chat template"},
        {"ids", &O::ids, Generation, "The tokens to continue, like 1,2,3"},
        {"max_new",
         &O::max_new,
         Length,
         "The most tokens to add [the model's own limit, or 128; in a chat, a quarter of the context; for scores, "
         "twice the longest answer]",
         {0, 1 << 24}},
        {"temperature", &O::temperature, Sampling,
         "0 takes the likeliest token [the model's; else 0, or 1 with --top-k, --top-p or --min-p]"},
        {"top_k", &O::top_k, Sampling, "Sample from this many of the likeliest tokens; 0 for all [the model's]"},
        {"top_p",
         &O::top_p,
         Sampling,
         "Sample from the fewest tokens that hold this much probability [the model's]",
         {0, 1}},
        {"min_p",
         &O::min_p,
         Sampling,
         "Sample from the tokens that are at least this likely, beside the likeliest [the model's]",
         {0, 1}},
        {"repetition_penalty",
         &O::repetition_penalty,
         Sampling,
         "Above 1, makes the tokens so far less likely [the model's, or 1]",
         {1e-3, 1e3}},
        {"stop_ids", &O::stop_ids, Sampling, "Also stop after any of these tokens, like 13,198"},
        {"ignore_eos", &O::ignore_eos, Sampling, "Do not stop at the model's own end-of-sequence tokens"},
        {"generate", &O::generate, Scoring,
         "Answer each prompt, and score the answers; of a run with no --data, the held-out ones"},
        {"choices", &O::choices, Scoring,
         "Score multiple choice by likelihood: the column with a list of choices, or columns like A,B,C,D"},
        {"general", &O::general, Scoring,
         "Text on which to measure how far a run has moved from its base [what the base writes]"},
        {"sequences", &O::sequences, Scoring, "The most prompts to work on at once", {1, 4096}},
    };
}

bool brings(OptionGroup group, OptionGroup wanted) {
    using enum OptionGroup;
    constexpr std::array<std::pair<OptionGroup, OptionGroup>, 12> parts{{{Device, Threads},
                                                                         {Job, Plan},
                                                                         {Job, Data},
                                                                         {Training, Saving},
                                                                         {Training, TrainingData},
                                                                         {Generation, Sampling},
                                                                         {Sampling, Plan},
                                                                         {Sampling, Text},
                                                                         {Sampling, Length},
                                                                         {Scoring, Length},
                                                                         {Plan, Adapter},
                                                                         {Data, Text}}};
    return group == wanted || std::ranges::any_of(parts, [&](const auto& part) {
               return part.first == group && brings(part.second, wanted);
           });
}

template <class Number>
void parse(const OptionSpec& spec, std::string_view text, Number& value) {
    const auto [end, error] = leading_number(text, value);
    if (spec.range.is_size) {
        const std::optional<Index> bytes = parse_bytes(text);
        if (!bytes) {
            throw bad_input("expected a size like 900MiB or 2GiB, found '{}'", excerpt(text));
        }
        value = static_cast<Number>(*bytes);
    } else if (error != std::errc{} || end != text.data() + text.size() || std::isnan(value)) {
        throw bad_input("expected a {}number, found '{}'", std::is_integral_v<Number> ? "whole " : "", excerpt(text));
    }
    const auto [least, most, excludes_most, is_size] = spec.range;
    const auto number = static_cast<double>(value);
    if (number < least) {
        throw bad_input("expected at least {}, found {}", least, excerpt(text));
    }
    if (excludes_most ? number >= most : number > most) {
        throw bad_input("expected {} {}, found {}", excludes_most ? "less than" : "at most", most, excerpt(text));
    }
}

template <class Number>
void parse(const OptionSpec& spec, std::string_view text, std::optional<Number>& value) {
    parse(spec, text, value.emplace());
}

void parse(const OptionSpec& /*spec*/, std::string_view text, bool& value) {
    if (text != "true" && text != "false") {
        throw bad_input("expected true or false, found '{}'", excerpt(text));
    }
    value = text == "true";
}

void parse(const OptionSpec& spec, std::string_view text, std::string& value) {
    value = spec.choices.empty() ? std::string(text) : lowercase(text);
    if (!spec.choices.empty() && std::ranges::find(spec.choices, value) == spec.choices.end()) {
        throw bad_input("expected {}, found '{}'", fmt::join(spec.choices, " or "), excerpt(text));
    }
}

template <class T>
void parse_named(std::string_view typed, Named<T>& named, T (*parse_json)(const std::string&, const std::string&)) {
    const std::string text(typed);
    named = trimmed(text).starts_with('{') ? Named<T>(parse_json(text, "the JSON")) : text;
}

void parse(const OptionSpec& /*spec*/, std::string_view text, Named<Policy>& value) {
    parse_named(text, value, parse_policy);
}

void parse(const OptionSpec& /*spec*/, std::string_view text, Named<Gpu>& value) {
    parse_named(text, value, parse_gpu);
}

void parse(const OptionSpec& /*spec*/, std::string_view text, Named<Tuning>& value) {
    parse_named(text, value, parse_tuning);
}

/// Adds NAME=VALUE, or a JSON object, to the variables so far.
std::string with_variables(const std::string& earlier, std::string_view typed) {
    Json variables = Json::parse(earlier.empty() ? "{}" : earlier);
    const std::size_t sign = typed.find('=');
    if (typed.starts_with('{')) {
        variables.update(JsonDocument(typed, "the variables").root().raw());
    } else if (sign != std::string_view::npos) {
        const std::string value(typed.substr(sign + 1));
        // People copy these from Python, and as strings they would both be true.
        const std::string json = value == "True" || value == "False" ? lowercase(value) : value;
        variables[trimmed(typed.substr(0, sign))] =
            Json::accept(json) ? JsonDocument(json, "the value").root().raw() : Json(value);
    } else if (!typed.empty()) {
        throw bad_input("expected NAME=VALUE, like enable_thinking=false, found '{}'", excerpt(typed));
    }
    return variables.empty() ? "" : to_text(variables);
}

template <class T>
Json to_json(const T& value) {
    return value;
}

template <class T>
Json to_json(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

Json to_json(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json to_json(const Named<Policy>& policy) {
    return policy.value ? Json::parse(policy_text(*policy.value)) : to_json(policy.name);
}

Json to_json(const Named<Gpu>& target) {
    return target.value ? Json::parse(gpu_text(*target.value)) : to_json(target.name);
}

Json to_json(const Named<Tuning>& tuning) {
    return tuning.value ? tuning_json(*tuning.value) : to_json(tuning.name);
}

} // namespace

std::string OptionSpec::flag() const {
    std::string name = fmt::format("--{}", key);
    std::ranges::replace(name, '_', '-');
    return name;
}

bool OptionSpec::is_in(const OptionGroups& groups) const {
    return std::ranges::any_of(groups, [&](OptionGroup taken) { return brings(taken, group); });
}

bool OptionSpec::may_name_a_path() const {
    constexpr std::array keys{"model",   "data",   "val_data", "out",    "chat_template",
                              "adapter", "policy", "tuning",   "target", "teacher"};
    return std::ranges::count(keys, key) > 0;
}

bool OptionSpec::is_list() const {
    constexpr std::array keys{"lora_targets", "freeze", "modules_to_save", "add_tokens", "data_weights",
                              "choices",      "ids",    "stop_ids"};
    return std::ranges::count(keys, key) > 0;
}

Json OptionSpec::json(const RunOptions& options) const {
    if (key == "lr" && options.searches_lr) {
        return "auto";
    }
    if (key == "data" && data_names(options.data).size() > 1) {
        return data_names(options.data);
    }
    if (key == "template_var" && Json::accept(options.template_var)) {
        return Json::parse(options.template_var);
    }
    Json value = std::visit([&](auto field) { return to_json(options.*field); }, member);
    const bool counts =
        (key == "epochs" || key == "warmup") && value.is_number() && value == std::floor(value.get<double>());
    return counts ? Json(value.get<Index>()) : std::move(value);
}

std::string OptionSpec::text(const RunOptions& options) const {
    const Json value = json(options);
    if (value.is_null()) {
        return "";
    }
    return value.is_string() ? value.get<std::string>() : to_text(value);
}

void OptionSpec::set(RunOptions& options, std::string_view typed) const {
    if (key == "template_var") {
        options.template_var = with_variables(options.template_var, typed);
        return;
    }
    options.searches_lr = key == "lr" ? typed == "auto" : options.searches_lr;
    if (key == "lr" && options.searches_lr) {
        options.lr.reset();
        return;
    }
    std::visit([&](auto field) { parse(*this, typed, options.*field); }, member);
    if (key == "date" && !typed.empty()) {
        std::ignore = jinja::format_date(options.date, "");
    } else if (key == "warmup" && options.warmup > 1 && options.warmup != std::floor(options.warmup)) {
        throw bad_input("expected a whole number, or a share below 1, found {}", excerpt(typed));
    }
}

void OptionSpec::copy(const RunOptions& from, RunOptions& to) const {
    std::visit([&](auto field) { to.*field = from.*field; }, member);
    to.searches_lr = key == "lr" ? from.searches_lr : to.searches_lr;
}

std::span<const OptionSpec> option_table() {
    static const std::vector<OptionSpec> table = make_table();
    return table;
}

OptionGroups run_groups() {
    using enum OptionGroup;
    return {Model, Device, Seed, Job, Training, Out, OptionGroup::Target, OptionGroup::Tuning};
}

const OptionSpec* find_option_spec(std::string key) {
    std::ranges::replace(key, '-', '_');
    const auto found = std::ranges::find(option_table(), key, &OptionSpec::key);
    return found == option_table().end() ? nullptr : &*found;
}

const OptionSpec& option_spec(std::string_view key) {
    const OptionSpec* spec = find_option_spec(std::string(key));
    ensure(spec != nullptr, "the option exists");
    return *spec;
}

void apply_flags(RunOptions& options, const std::map<std::string, std::string>& flags) {
    if (flags.contains("target") && !flags.contains("device")) {
        apply_flags(options, {{"device", "cuda"}}); // So that it also wins over a config file's device.
    }
    const RunOptions before = options;
    for (const auto& [key, text] : flags) {
        try {
            option_spec(key).set(options, text);
        } catch (const Error& error) {
            throw error.at(option_spec(key).flag());
        }
    }
    const auto is_flag = [&](std::string_view key) { return flags.contains(std::string(key)); };
    for (const OptionSpec& spec : option_table()) {
        if (is_flag(spec.goes_with) && !is_flag(spec.key) &&
            option_spec(spec.goes_with).text(before) != option_spec(spec.goes_with).text(options)) {
            spec.copy({}, options);
        }
    }
}

} // namespace vernier
