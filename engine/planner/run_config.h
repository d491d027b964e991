#pragma once

#include "engine/backends/backend.h"
#include "engine/data/micro_batch.h"
#include "engine/data/sampler.h"
#include "engine/options/options.h"
#include "engine/passes/training.h"
#include "engine/precision/resolver.h"
#include "engine/runtime/plan.h"

namespace vernier {

// What a run has been told, resolved once. Each part goes only to whoever needs it.

struct DeviceConfig {
    const Backend* backend = nullptr;
    DeviceOptions options;
    std::optional<Index> budget;
    Index ranks_on_machine = 1;

    /// The budget, or this rank's share of the memory that is available now if that is less.
    [[nodiscard]] Index memory() const;
    /// Throws an Error if the GPU is only planned for.
    void require_present() const;
    [[nodiscard]] std::unique_ptr<Device> open(const Monitor& monitor) const;
};

/// A micro-batch's size is in tokens if the rows are ragged, and otherwise in rows.
struct BatchConfig {
    Index rows = 1;
    Index row_tokens = 0; ///< 0 for a network's examples.
    Index step_rows = 1;  ///< Over all ranks.
    Index rank_rows = 1;  ///< The most that one rank takes of them.
    Index ranks = 1;
    bool is_divisible = true; ///< Whether a batch gives the same result in parts.
    std::optional<RowLengths> ragged;

    [[nodiscard]] Index usual_size() const { return ragged ? ragged->usual_batch : rows; }
    [[nodiscard]] Index least_size() const { return ragged ? ragged->longest : is_divisible ? 1 : rows; }
    /// A quarter less at least, so that a large batch takes few attempts.
    [[nodiscard]] Index smaller_size(Index size) const;
    [[nodiscard]] BatchShape shape(Index size) const;
    /// Whether a step may take several micro-batches, whose gradients add up.
    [[nodiscard]] bool accumulates(Index size) const;
    /// Of so many rows, by the data's lengths.
    [[nodiscard]] Load load(Index size, Index taken) const;
};

struct Freezing {
    std::vector<std::string> globs;
    std::optional<DType> dtype; ///< Of frozen matrices, if the policy is not to choose.
};

struct PlanConfig {
    Policy policy; ///< With --loss-scale applied.
    Tuning tuning;
    fs::path kept_tuning; ///< Where `--tuning auto` looks, for runs like this one.
    bool was_given_tuning = false;
    TrainingRecipe recipe;
    std::optional<double> dropout;
    Sparsity sparsity;
    Freezing freezing;
    bool may_prepack = true; ///< If not, a program may read and write any weight between two runs.
    bool fuses = true;
    Index alignment = 64;
    bool checks_memory = false;
};

/// What is empty here is chosen once the steps of an epoch are known.
struct ScheduleConfig {
    enum class Decay : std::uint8_t { Constant, Linear, Cosine, Wsd };

    std::optional<double> lr;
    double usual_lr = 0;
    Decay decay = Decay::Cosine;
    double warmup = 0; ///< Steps, or below 1 their share.
    std::optional<Index> cooldown;
    std::optional<Index> steps;
    std::optional<double> epochs;
    std::optional<Index> eval_every;
};

struct LoopConfig {
    enum class Outliers : std::uint8_t { Off, Flag, Skip };

    fs::path out;
    Outliers outliers = Outliers::Flag;
    Index outlier_window = default_outlier_window;
    double outlier_threshold = default_outlier_threshold;
    Index numerics_every = 0;
    Index checkpoint_every = 0;
    Index keep_checkpoints = 0;
    std::optional<Index> patience;
};

struct SavingConfig {
    bool is_adapter = false;
    bool keeps_best = true;
    DType dtype = DType::F32;
    Index shard_bytes = 0;
};

struct RunConfig {
    RunOptions recorded; ///< The same as options, for run.json, for comparing runs and for messages.
    Index seed = 0;
    DeviceConfig device;
    BatchConfig batch;
    PlanConfig plan;
    SamplingConfig sampling;
    ScheduleConfig schedule;
    LoopConfig loop;
    SavingConfig saving;
};

} // namespace vernier
