#include "engine/train/post_mortem.h"

#include "engine/formats/policy_file.h"
#include "engine/formats/run_layout.h"
#include "engine/options/option_subsets.h"
#include "engine/train/open_workload.h"
#include "engine/train/remedy.h"

namespace vernier {

void PostMortem::save(const Model& model, const WeightSource& weights, const fs::path& folder, ExportOptions saving) {
    folder_ = folder;
    try {
        export_model(model, weights, folder, saving, *monitor_);
    } catch (const Error& error) {
        not_saved_ = error.what();
    }
    if (!divergence_.has_trained) {
        replay_ = options_;
    } else if (not_saved_.empty() && saving.dtype == DType::F32) {
        replay_from(folder);
    } else if (not_saved_.empty()) {
        try {
            saving.dtype = DType::F32;
            const fs::path copy = exact_copy_.emplace().path() / "model";
            export_model(model, weights, copy, saving, *monitor_);
            replay_from(copy);
        } catch (const Error& error) {
            monitor_->warn(error.what());
        }
    }
}

void PostMortem::replay_from(const fs::path& folder) {
    RunOptions& replay = replay_.emplace(options_);
    (replay.lora ? replay.adapter : replay.model) = folder;
}

Error PostMortem::conclude(const PlanReport& failed, RunWriter& writer) {
    NonFiniteEvent& diagnosis = divergence_.diagnosis;
    look_for_fix(failed);
    if (!divergence_.rate_advice.empty()) { // A wider type would only let the run go wrong for longer.
        diagnosis.advice = divergence_.rate_advice + " " + diagnosis.advice;
    }
    writer.log(diagnosis);
    monitor_->logged(diagnosis);
    std::string advice = diagnosis.advice;
    if (diagnosis.fix) {
        save_policy(fixed_policy_file(options_.out), *diagnosis.fix);
        advice += fmt::format(" To apply it: --policy {}", fixed_policy_file(options_.out).string());
    }
    return unmet("{}: the run diverged at step {}: {}.\n{}\n{}\n{}.", options_.out, diagnosis.step, divergence_.symptom,
                 describe(diagnosis), advice, what_was_saved());
}

void PostMortem::look_for_fix(const PlanReport& failed) {
    NonFiniteEvent& diagnosis = divergence_.diagnosis;
    const std::string_view otherwise = divergence_.has_trained ? "try a lower --lr" : "check the model's weights";
    if (!replay_) {
        diagnosis.advice = fmt::format("There are no saved weights to replay the step with; {}.", otherwise);
        return;
    }
    RunOptions replay = without_data(*replay_);
    // In the run's own batches, which decide dropout's masks.
    replay.batch = failed.shape.rows;
    replay.accumulate = ceil_div(options_.rows_per_step(), replay.batch);
    replay.step_rows.reset();
    replay.ranks = 1;
    try {
        Monitor quiet;
        const Workload workload = open_workload(replay, quiet, {.trains = true, .lengths = failed.lengths});
        workload.model->bind_weights();
        if (const std::optional<Remedy> remedy =
                find_remedy(workload, *failed.plan, divergence_.rows, diagnosis, *monitor_)) {
            diagnosis.advice = fmt::format(
                "The smallest change found that makes this step finite, checked by replaying it: {}.", remedy->change);
            diagnosis.fix = remedy->policy;
        } else {
            diagnosis.advice =
                fmt::format("The step is not finite in fp32 either, so no policy can help; {}.", otherwise);
            weights_are_at_fault_ = true;
        }
    } catch (const Error& error) {
        diagnosis.advice = fmt::format(
            "The search for a fix, which replays the step in wider types, ended early: {}. Without one, {}.",
            error.what(), otherwise);
    }
}

std::string PostMortem::what_was_saved() const {
    if (!not_saved_.empty()) {
        return not_saved_;
    }
    return fmt::format("{} are in {}",
                       weights_are_at_fault_ ? "The weights that fail in this way, each of them finite,"
                                             : "The last good weights",
                       folder_.string());
}

} // namespace vernier
