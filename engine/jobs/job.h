#pragma once

#include "engine/formats/tuning_file.h"
#include "engine/jobs/data/job_data.h"
#include "engine/jobs/planning/plan_report.h"
#include "engine/runtime/communicator.h"

#include <functional>

namespace vernier {

struct CompileOptions;

/// What plans give up to take less memory.
struct Savings {
    std::optional<Index> pass_rows; ///< Fewer than the batch make several passes, whose gradients add up.
    std::optional<Index> loss_rows;
    std::optional<Index> activation_bytes; ///< To recompute down to.
};

/// What planning, training and evaluating start with: the model opened, the data read and the options resolved.
/// It checks the cheap things first, and takes no weights and no arenas until a plan is known to fit.
class Job {
public:
    /// Reads the data if the options name any. Throws an Error if the options contradict each other. Its
    /// training plans are those of the seat's rank, which shares the machine as the seat says.
    Job(JobOptions options, Monitor& monitor, const Communicator::Seat& seat = {});

    [[nodiscard]] const JobOptions& options() const { return options_; }
    [[nodiscard]] Model& model() { return model_; }
    [[nodiscard]] const Dataset& data() const { return data_.rows; }
    [[nodiscard]] const JobData& all_data() const { return data_; }
    [[nodiscard]] const Target& target() const { return *target_; }

    /// With --loss-scale applied.
    [[nodiscard]] const Policy& policy() const { return policy_; }
    /// Throws an Error if the model cannot have the sparsity that the options ask for.
    [[nodiscard]] Sparsity sparsity() const;
    [[nodiscard]] Frozen frozen() const;

    /// Plans that can share their memory, one for each purpose. Those for training under the job's own policy are
    /// tuned.
    [[nodiscard]] std::vector<PlanPtr> compile_for(const std::vector<Purpose>& purposes, Policy policy,
                                                   const Savings& savings = {}) const;
    /// The recipe is for Purpose::Train.
    [[nodiscard]] PlanPtr compile_for(Purpose purpose, const Policy& policy, const TrainingRecipe& recipe,
                                      const Savings& savings = {}) const;
    /// The training plan as it would be if no ops were fused, to be looked at.
    [[nodiscard]] PlanPtr compile_unfused(Index pass_rows) const;
    /// A graph of the model, with the job's target, alignment, sparsity and memory checks. An Error in building or
    /// compiling it names the policy or the model's config.
    [[nodiscard]] PlanPtr compile_graph(const std::function<Graph()>& build, CompileOptions how) const;
    /// Warns of each rule and pin that matches nothing in the model, of types that ill suit the optimizer, and of a
    /// --tuning that is for other kernels.
    void check_policy(const Plan& plan) const;
    /// Reports on the first of some plans that will share their memory.
    [[nodiscard]] PlanReport report(const std::vector<PlanPtr>& plans) const;
    /// Throws an Error, which says what takes the memory, if the plan does not fit.
    void require_fit(const PlanReport& report) const;
    /// The learning rate of a run that is given none.
    [[nodiscard]] double usual_rate() const;
    /// The fewest rows that a pass can be cut down to, with the same result.
    [[nodiscard]] Index least_pass_rows() const;
    /// --budget, or the memory that is available now if that is less.
    [[nodiscard]] Index budget() const;
    /// For trying other sizes of plan. The data stays as it was read.
    void resize(Index batch, Index tokens);
    /// Where the tuning is kept that `--tuning auto` takes for jobs like this one.
    [[nodiscard]] const fs::path& kept_tuning() const { return kept_tuning_; }
    void set_tuning(Tuning tuning);

    /// Binds the model's weights. Returns whether that untied the head, so that plans have to be made again. If a run's
    /// adapter lies on other weights than it was trained on, that is an Error, or a warning if the user has paired
    /// them.
    bool bind_weights();
    /// Compiles plans that fit, and binds the model's weights.
    [[nodiscard]] std::vector<PlanPtr> prepare(const std::vector<Purpose>& purposes);
    [[nodiscard]] std::unique_ptr<Device> open_device() const;

private:
    void refuse_target() const;
    void settle_tuning();
    void check_adapters_base();
    [[nodiscard]] Graph forward_graph(Purpose purpose, Index rows) const;
    [[nodiscard]] PlanPtr compile_as(Purpose purpose, const TrainingRecipe& recipe, const Savings& savings,
                                     CompileOptions how) const;

    Monitor* monitor_;
    Communicator::Seat seat_;
    JobOptions options_;
    Policy policy_;
    DeviceOptions device_options_;
    const Backend* backend_;
    std::unique_ptr<Target> target_;
    Model model_;
    JobData data_;
    fs::path kept_tuning_;
    bool tuning_is_given_ = false;
    Tuning tuning_;
};

/// With the card of --target, if there is one.
DeviceOptions device_options_of(const JobOptions& options);

} // namespace vernier
