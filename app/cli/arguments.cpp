#include "app/cli/arguments.h"

#include "app/cli/manual.h"
#include "engine/data/data_names.h"
#include "engine/dist/launch.h"
#include "engine/formats/json.h"
#include "engine/formats/run_layout.h"
#include "engine/options/option_table.h"
#include "engine/options/project.h"
#include "engine/train/resume.h"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <iostream>

namespace vernier::cli {
namespace {

/// Declares the commands, and gathers what the user gives them. Values stay text, so that a flag and a config file go
/// through the same checks.
class Parser {
public:
    Parser() {
        using enum OptionGroup;
        app_.set_version_flag("--version", "vernier " VERNIER_VERSION);
        app_.add_flag("--manual", prints_manual_, "Print the manual page, in roff");
        app_.add_flag("--completion", prints_completion_, "Print the completion of commands and options, for bash");
        app_.footer("Exit status: 0 done; 2 bad usage or input; 3 a sound request that cannot be met; 1 a fault of "
                    "Vernier's own.");
        app_.require_subcommand(0, 1);
        declare_demo(add(Command::Demo, "demo", "Train a small model on a task that it learns in seconds or minutes",
                         {Device, Seed, Out}));
        add(Command::Inspect, "inspect", "Show a model's family, size and resolved configuration", {Model})
            .add_flag("--dot", arguments_.print_dot, "Print a graph file's network for Graphviz");
        declare_tokenize(add(Command::Tokenize, "tokenize", "Show the token ids of a text", {Model}));
        add(Command::Data, "data", "Show what a model would learn from a file: its rows, tokens and loss mask",
            {Model, Threads, Data, TrainingData})
            .add_option("--rows", arguments_.shown_rows, "How many rows to show [3; with --json, all]")
            ->check(CLI::NonNegativeNumber)
            ->type_name("VALUE");
        declare_plan(add(Command::Plan, "plan", "Show the memory and the work of a run, without running it",
                         {Model, Device, Seed, Job, Training, Prefill, OptionGroup::Target, OptionGroup::Calibration,
                          OptionGroup::Tuning}));
        declare_train(add(Command::Train, "train", "Fine-tune a model, or resume a run",
                          {Model, Device, Seed, Job, Training, Out, OptionGroup::Tuning, TimeLimit}));
        add(Command::Eval, "eval", "Measure a model's loss on a file, or score its answers",
            {Model, Device, Seed, Job, OptionGroup::Scoring})
            .add_option("--to", arguments_.report_file, "Write each prompt and its answers to a new JSONL file")
            ->type_name("FILE");
        add(Command::Generate, "generate", "Continue a prompt with a model, or with a run's saved one",
            {Model, Device, Seed, Prefill, Generation});
        add(Command::Chat, "chat", "Talk with a model: each line of the input is a turn",
            {Model, Device, Seed, OptionGroup::Sampling});
        declare_export(add(Command::Export, "export",
                           "Write a run or a model for transformers, PEFT, llama.cpp, Ollama or Core ML",
                           {Model, Threads, Seed, Adapter, Saving}));
        add(Command::Policy, "policy", "Check a precision policy and print it as a file, or list the presets", {})
            .add_option("POLICY", arguments_.subject, "A preset, auto or a file");
        CLI::App* tune = app_.add_subcommand("tune", "Search for better settings")->require_subcommand(1);
        add(Command::TunePrecision, "precision",
            "Search for the smallest or fastest policy within an error, or for the best bits within a size",
            {Model, Device, Seed, Job, Training, Out, Search}, tune);
        add(Command::TuneKernels, "kernels", "Search for faster kernels for a training step, which later runs then use",
            {Model, Device, Seed, Job, Training, Out, TimeLimit, OptionGroup::Calibration}, tune);
        add(Command::TuneRate, "lr", "Race short runs to find the best learning rate",
            {Model, Device, Seed, Job, Training, TimeLimit, OptionGroup::Tuning}, tune);
        declare_numerics(
            add(Command::Numerics, "numerics", "Show what a run's tensors held, and its diagnosis if it diverged", {}));
        add(Command::Parity, "parity", "Compare a policy or a device with fp32 or transformers, a layer at a time",
            {Model, Device, Seed, Job, Parity});
        add(Command::Devices, "devices", "List the devices, and why any is unavailable", {});
        add(Command::SelfTest, "selftest",
            "Check every op, and a short training, on a device against the fp64 reference", {Device})
            .add_option("--to", arguments_.report_file,
                        "Write every row to a JSON file [selftest-DEVICE.json for a GPU]")
            ->type_name("FILE");
        declare_calibrate(add(Command::Calibrate, "calibrate",
                              "Measure a device's peak arithmetic, its caches and its memory", {Device, Out}));
        declare_profile(add(Command::Profile, "profile", "Time each op of a training step, and show what limits it",
                            {Model, Device, Seed, Job, Training, OptionGroup::Calibration, OptionGroup::Tuning}));
        declare_layout(add(Command::Layout, "layout", "Advise on the padding and the layout of matrix products",
                           {Model, Device, Job, Training, OptionGroup::Target}));
        CLI::App* bench = app_.add_subcommand("bench", "Time kernels by themselves")->require_subcommand(1);
        declare_sweep(add(Command::BenchGemm, "gemm",
                          "Time matrix products of many sizes, types and providers, or a model's",
                          {Model, Device, Job, Training}, bench));
        declare_report(add(Command::Report, "report", "Write a run or a calibration as HTML, JSON or CSV", {}));
        add(Command::Compare, "compare", "Set runs side by side: their results, and the options that differ", {})
            .add_option("RUN", arguments_.runs, "Two or more runs' folders")
            ->required()
            ->expected(2, -1);
    }

    std::optional<Arguments> parse(int argc, const char* const* argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& request) {
            app_.exit(request);
            return std::nullopt;
        } catch (const CLI::ExtrasError& /*lists_them_backwards*/) {
            throw bad_input("unexpected arguments: {}; see --help", fmt::join(app_.remaining(true), " "));
        } catch (const CLI::ParseError& error) {
            throw bad_input("{}; see --help", error.what());
        }
        if (prints_manual_ || prints_completion_) {
            std::cout << (prints_manual_ ? manual_page(app_) : bash_completion(app_));
            return std::nullopt;
        }
        if (app_.get_subcommands().empty()) {
            std::cerr << app_.help();
            throw bad_input("a command is required");
        }
        if (const std::optional<std::string>& run = arguments_.resumed_run) {
            arguments_.options = options_for_resuming(*run);
        } else if (config_) {
            arguments_.options = read_options(*config_, groups_);
            if (arguments_.command != Command::Train && (is_project(*config_) || has_format(*config_, run_format))) {
                arguments_.options.out.clear(); // That is a run's folder.
                drop_batches_for_scoring();
            }
        }
        const Index recorded_ranks = arguments_.options.ranks;
        apply_flags(arguments_.options, flags_);
        adopt_launched_ranks();
        if (arguments_.resumed_run && arguments_.options.ranks != recorded_ranks && !flags_.contains("threads")) {
            arguments_.options.threads.reset(); // They were one rank's share.
        }
        arguments_.words.assign(argv + 1, argv + argc);
        return arguments_;
    }

private:
    /// A run's batches and the length of its rows say nothing of how other prompts are to be answered.
    void drop_batches_for_scoring() {
        for (const char* key : {"seq", "batch", "pack", "truncate"}) {
            if (flags_.contains("generate") || flags_.contains("choices")) {
                option_spec(key).copy({}, arguments_.options);
            }
        }
    }

    /// mpirun counts as a flag: it wins over a config file and a run. With --ranks 1, each process is on its own.
    void adopt_launched_ranks() {
        const std::optional<Index> launched = dist::launched_ranks();
        Index& ranks = arguments_.options.ranks;
        if (!launched || arguments_.command != Command::Train || (flags_.contains("ranks") && ranks == 1)) {
            return;
        }
        if (flags_.contains("ranks") && ranks != *launched) {
            throw bad_input("--ranks is {}, but mpirun has started {}; leave it out", ranks, *launched);
        }
        ranks = *launched;
    }

    /// A run's own options, or all of them anew from another run.json.
    [[nodiscard]] RunOptions options_for_resuming(const std::string& run) const {
        if (!config_) {
            return options_to_resume(run);
        }
        if (!has_format(*config_, run_format)) {
            throw bad_input("{}: with --resume, --config takes only a whole run.json; give changes as flags", *config_);
        }
        RunOptions options = read_options(*config_, groups_);
        options.out = run;
        return options;
    }

    CLI::App& add(Command command, const std::string& name, const std::string& description, const OptionGroups& groups,
                  CLI::App* parent = nullptr) {
        CLI::App& app = *(parent != nullptr ? *parent : app_).add_subcommand(name, description);
        app.callback([this, command, groups] {
            arguments_.command = command;
            groups_ = groups;
        });
        for (const OptionSpec& spec : option_table()) {
            if (spec.is_in(groups)) {
                declare_option(app, spec);
            }
        }
        if (!groups.empty()) {
            app.add_option("--config", config_, "The same options as JSON or YAML, a project or a run.json; flags win")
                ->type_name("FILE");
        }
        app.add_flag("--json", arguments_.json, "Print one JSON object on stdout");
        return app;
    }

    void declare_option(CLI::App& app, const OptionSpec& spec) {
        const std::string key(spec.key);
        if (spec.is_switch()) {
            app.add_flag_function(
                spec.flag(), [this, key](std::int64_t on) { flags_[key] = on > 0 ? "true" : "false"; },
                std::string(spec.help));
            return;
        }
        if (key == "template_var") {
            const auto gather = [this, key](const std::vector<std::string>& texts) {
                RunOptions all;
                for (const std::string& text : texts) {
                    apply_flags(all, {{key, text}});
                }
                flags_[key] = all.template_var;
            };
            app.add_option_function<std::vector<std::string>>(spec.flag(), gather, std::string(spec.help))
                ->allow_extra_args(false)
                ->type_name("NAME=VALUE");
            return;
        }
        if (key == "data") {
            app.add_option_function<std::vector<std::string>>(
                   spec.flag(),
                   [this, key](const std::vector<std::string>& names) { flags_[key] = data_option(names); },
                   std::string(spec.help))
                ->allow_extra_args(false)
                ->type_name("VALUE");
            return;
        }
        const std::string usual = spec.text(RunOptions{});
        app.add_option_function<std::string>(
               spec.group == OptionGroup::Model ? "MODEL" : spec.flag(),
               [this, key](const std::string& text) { flags_[key] = text; },
               fmt::format("{}{}", spec.help, usual.empty() ? "" : " [" + usual + "]"))
            ->type_name(spec.choices.empty() ? "VALUE" : fmt::format("{}", fmt::join(spec.choices, "|")));
    }

    void declare_demo(CLI::App& app) {
        app.add_option("NAME", arguments_.demo, "Which demo [the first]");
        app.add_flag("--list", arguments_.list_demos, "List the demos");
        app.add_option_function<std::string>(
               "--data", [this](const std::string& text) { flags_["data"] = text; },
               "The folder of Fashion-MNIST's four files, for the image demos [Debian's]")
            ->type_name("FOLDER");
    }

    void declare_tokenize(CLI::App& app) {
        CLI::Option* file = app.add_option("--file", arguments_.text_file, "A text file")->type_name("FILE");
        app.add_option_function<std::string>(
               "--text", [this](const std::string& text) { arguments_.text = text; }, "The text itself")
            ->excludes(file);
    }

    void declare_plan(CLI::App& app) {
        app.add_option("--mode", arguments_.mode, "The plan of `train`, of `generate` (infer) or of `eval` [train]")
            ->check(CLI::IsMember({"train", "infer", "eval"}));
        app.add_option("--to", arguments_.report_file, "Write every value, step and slot to a JSON file")
            ->type_name("FILE");
        app.add_option("--largest", arguments_.largest, "Find the largest batch or length that fits, and plan for that")
            ->check(CLI::IsMember({"batch", "seq"}));
        app.add_flag("--graph", arguments_.print_graph, "Also print the graph, in the order in which it runs");
        app.add_flag("--tensors", arguments_.list_tensors,
                     "Also list each tensor and product, its type, and the rule that gave it");
        CLI::Option* scaling =
            app.add_flag("--scaling", arguments_.scaling, "Also predict a training step on up to 64 ranks");
        app.add_option_function<double>(
               "--link-bandwidth", [this](double gigabits) { arguments_.link.bandwidth = gigabits * 1e9 / 8; },
               "Between two ranks, in Gbit/s [10]")
            ->check(CLI::Range(1e-3, 1e6))
            ->needs(scaling)
            ->type_name("VALUE");
        app.add_option_function<double>(
               "--link-latency", [this](double microseconds) { arguments_.link.latency = microseconds / 1e6; },
               "Of a message between two ranks, in microseconds [30]")
            ->check(CLI::Range(0.0, 1e7))
            ->needs(scaling)
            ->type_name("VALUE");
    }

    void declare_train(CLI::App& app) {
        CLI::Option* estimate =
            app.add_flag("--estimate", arguments_.estimates,
                         "Time three steps, predict how long the run would take, and write nothing");
        app.add_option("--resume", arguments_.resumed_run,
                       "Go on with a run from its last checkpoint, with its options")
            ->type_name("RUN")
            ->excludes(estimate, "--out");
    }

    void declare_export(CLI::App& app) {
        ExportRequest& request = arguments_.exporting;
        app.add_option("--to", request.to, "A new folder, or a new .gguf file")->type_name("PATH");
        app.add_option("--format", request.format,
                       "hf and gguf are the whole model with any adapter merged into it, peft and gguf-adapter the "
                       "adapter, and coreml an .mlpackage [hf]")
            ->check(CLI::IsMember({"hf", "peft", "gguf", "gguf-adapter", "coreml"}));
        CLI::Option* dtype =
            app.add_option("--dtype,--save-dtype", request.dtype,
                           "The dtype of the weights; the last three are for gguf [fp32; for gguf, fp16]")
                ->transform(CLI::IsMember({"fp32", "bf16", "fp16", "q8_0", "q4_k_m", "q4_0"}, CLI::ignore_case));
        app.add_option_function<std::string>(
               "--policy", [&request](const std::string& name) { request.policy = name; },
               "For gguf, a policy that gives each matrix its type, as from `tune precision`")
            ->type_name("FILE")
            ->excludes(dtype);
        app.add_flag("--force", request.forces,
                     "For gguf, write a merge even if rounding erases most of the fine-tune");
        app.add_option("--seq", request.tokens,
                       "For Core ML, the tokens that it takes [256; at most the model's context]")
            ->check(CLI::Range(1, 1 << 15))
            ->type_name("VALUE");
        app.add_option("--layer", request.layer, "For Core ML, this transformer layer alone, from 0")
            ->check(CLI::Range(0, 1 << 15))
            ->type_name("VALUE");
        app.add_option("--checkpoint", request.checkpoint, "Of a run: last, best or a step [what it has saved]")
            ->type_name("VALUE");
    }

    void declare_numerics(CLI::App& app) {
        app.add_option("RUN", arguments_.subject, "A run's folder")->required();
        app.add_option("--step", arguments_.step, "A step that was probed [the last]")->type_name("VALUE");
    }

    void declare_profile(CLI::App& app) {
        app.add_option("--to", arguments_.report_file, "Write a Chrome trace, which Perfetto opens")->type_name("FILE");
        app.add_option("--top", arguments_.top, "How many rows to show")
            ->check(CLI::Range(1, 1'000'000))
            ->type_name("VALUE");
        app.add_option("--repeats", arguments_.repeats, "How many steps to time")
            ->check(CLI::Range(1, 1000))
            ->type_name("VALUE");
    }

    void declare_calibrate(CLI::App& app) {
        app.add_flag("--quick", arguments_.quick, "Take a few seconds, with fewer sizes and timings");
        app.get_option("--out")->description("A file to add the rows to, which then also becomes the device's own");
        app.get_option("--streams")->group(""); // It is refused, with the reason.
    }

    void declare_layout(CLI::App& app) {
        LayoutRequest& request = arguments_.layout;
        app.add_option("--size", request.size, "One product in place of a MODEL's: m x n x k, like 1024x50257x768");
        app.add_option("--layout", request.layout, "Whether its a and its b are transposed: nn, nt, tn or tt [nt]");
        app.add_option("--type", request.type, "What it multiplies in: fp32, tf32, bf16, fp16 or fp8 [fp32]");
        app.add_flag("--measure", request.measures, "Also time each change");
    }

    void declare_sweep(CLI::App& app) {
        SweepRequest& request = arguments_.sweep;
        app.add_option("--sizes", request.sizes, "Each one extent, or m x n x k [64,256,1024,1024x3072x768]");
        app.add_option("--layouts", request.layouts, "Whether a and b are transposed, of nn, nt, tn and tt [nt]");
        app.add_option("--types", request.types, "Of fp32, tf32, bf16, fp16 and fp8 [fp32,bf16,fp16]");
        app.add_option("--providers", request.providers, "Values of --gemm [all that the device has]");
        app.add_option("--kinds", request.kinds, "Of dense, batched and sparse [all; for a MODEL, dense]");
        app.add_option("--batches", request.batches, "The products in a batched one [16]")
            ->check(CLI::Range(2, 1 << 20))
            ->type_name("VALUE");
    }

    void declare_report(CLI::App& app) {
        app.add_option("SUBJECT", arguments_.subject, "A run's folder, or a calibration's file")->required();
        app.add_option("--to", arguments_.report_file, "A file that ends in .html, .json or .csv")
            ->type_name("FILE")
            ->required();
    }

    CLI::App app_{"Vernier fine-tunes Hugging Face models, and shows where the memory and the time go.", "vernier"};
    Arguments arguments_;
    OptionGroups groups_;
    bool prints_manual_ = false;
    bool prints_completion_ = false;
    std::optional<std::string> config_;
    std::map<std::string, std::string> flags_;
};

} // namespace

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
    return Parser().parse(argc, argv);
}

} // namespace vernier::cli
