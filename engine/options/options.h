#pragma once

#include "engine/backends/backend.h"
#include "engine/formats/gpu_file.h"
#include "engine/formats/policy_file.h"
#include "engine/formats/tuning_file.h"

#include <optional>
#include <string>

namespace vernier {

constexpr Index default_outlier_window = 50;
constexpr double default_outlier_threshold = 6;
constexpr double default_kernel_tuning_seconds = 120;

/// What a user has said, in flags, a config file, a run.json or the workbench's form. option_table.cpp describes each
/// member. An empty one is settled from the model, the data or the machine, as they are resolved to a RunConfig.
struct RunOptions {
    std::string model;
    std::string data; ///< See data_names.h.
    std::string out;

    std::string device = "auto";
    std::optional<Index> threads;
    std::string isa;
    std::string gemm;

    Index seed = 0;
    Index batch = 4;
    std::optional<Index> seq;
    Named<Policy> policy; ///< Empty for the device's default.
    std::optional<Index> budget;
    Index alignment = 64;
    std::string sparsity = "none";
    bool sparse_gemm = false;

    std::optional<Index> steps;
    std::optional<double> epochs;
    Index accumulate = 1;
    std::string optimizer = "adamw";
    std::optional<double> lr;
    double weight_decay = 0.01;
    std::optional<double> beta1;
    std::optional<double> beta2;
    std::optional<double> epsilon;
    std::optional<double> momentum;
    bool nesterov = false;
    double clip = 1;
    std::optional<double> loss_scale;
    std::string outliers = "flag";
    std::optional<Index> outlier_window;
    std::optional<double> outlier_threshold;
    Index numerics_every = 100;
    std::string schedule = "cosine";
    double warmup = 0; ///< Steps, or below 1 their share.
    std::optional<Index> cooldown;
    std::optional<double> dropout;
    std::optional<double> val_fraction;
    std::string val_split = "distinct";
    std::optional<Index> eval_every;
    std::string keep = "best";
    bool no_shuffle = false;
    Index checkpoint_every = 100;
    std::string save_dtype = "fp32";
    Index shard_size = Index{5} << 30;

    std::optional<double> max_error;
    std::optional<Index> file_size;
    std::string goal = "smallest";
    bool keep_state = false;

    std::string reference;
    std::optional<double> tolerance;

    std::optional<Index> chunk;
    std::string prompt;
    std::string ids; ///< "1,2,3"
    std::optional<Index> max_new;
    std::optional<double> temperature;
    std::optional<Index> top_k;
    std::optional<double> top_p;
    std::optional<double> min_p;
    std::optional<double> repetition_penalty;
    std::string stop_ids;
    bool ignore_eos = false;

    std::optional<Index> streams;
    Named<Gpu> target; ///< To plan for.
    bool check_memory = false;

    std::string data_format = "auto";
    std::string encoding;
    std::string delimiter;
    bool no_quotes = false;
    std::string columns; ///< "prompt=question,completion=answer"
    bool skip_bad_rows = false;
    bool truncate = false;
    bool pack = false;
    std::string val_data;

    bool chat = false;
    bool raw = false;
    std::string chat_template; ///< A file's path.
    std::string system;
    std::string template_var; ///< A JSON object.
    std::string date;         ///< "2025-03-31"

    std::string adapter;
    std::optional<Index> lora;
    std::optional<double> lora_alpha;
    std::optional<double> lora_dropout;
    std::string lora_targets; ///< "q_proj,v_proj"
    std::string freeze;       ///< "embed_tokens,layers.0"
    std::string frozen_dtype;
    Index keep_checkpoints = 2;

    std::string calibration;       ///< A file's path.
    Named<Tuning> tuning = "auto"; ///< The name may be "off".
    std::optional<double> time;    ///< For tuning, in seconds.

    Index ranks = 1;
    bool shard_optimizer = false;
    std::optional<Index> step_rows;

    std::string objective;
    std::optional<double> beta;
    std::optional<double> desirable_weight;
    std::optional<double> undesirable_weight;
    std::string teacher;
    std::optional<double> distill_temperature;
    std::optional<double> label_weight;

    std::string data_weights; ///< "1,0.5"
    std::string split;
    std::string subset;
    std::string user;
    std::string assistant;
    std::string add_tokens;
    bool dora = false;
    std::string modules_to_save;
    bool searches_lr = false; ///< What `--lr auto` sets.
    std::optional<Index> patience;

    bool generate = false;
    std::string choices;
    std::string general;
    Index sequences = 32;

    /// Over all ranks.
    [[nodiscard]] Index rows_per_step() const { return step_rows.value_or(batch * accumulate * ranks); }
    /// The most that one takes in a step. Rows are dealt out a batch at a time.
    [[nodiscard]] Index rows_per_rank() const {
        return std::min(rows_per_step(), ceil_div(rows_per_step(), batch * ranks) * batch);
    }
    [[nodiscard]] DeviceOptions device_options() const { return {threads, isa, gemm, streams}; }

    bool operator==(const RunOptions&) const = default;
};

} // namespace vernier
