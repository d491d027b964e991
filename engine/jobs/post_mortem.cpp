#include "engine/jobs/post_mortem.h"

#include "engine/io/policy_file.h"
#include "engine/jobs/diagnosis.h"
#include "engine/jobs/remedy.h"

namespace vernier {

void PostMortem::save(const Model& model, Executable& training, ExportOptions saving) {
    try {
        const fs::path folder = model_folder(options_.out);
        export_model(model, training, folder, saving, *monitor_);
        saved_ = fmt::format("The last good weights are in {}.", folder.string());
        if (saving.dtype != DType::F32) {
            saving.dtype = DType::F32;
            export_model(model, training, exact_copy_.emplace().path() / "model", saving, *monitor_);
        }
        weights_ = exact_copy_ ? exact_copy_->path() / "model" : folder;
    } catch (const Error& error) {
        saved_ += fmt::format("{}{}.", saved_.empty() ? "" : " ", error.what());
    }
}

Error PostMortem::conclude(const Plan& failed, RunFolder& folder) {
    NonFiniteEvent& diagnosis = divergence_.diagnosis;
    look_for_fix(failed);
    folder.log(diagnosis);
    monitor_->logged(diagnosis);
    std::string advice = diagnosis.advice;
    if (diagnosis.fix) {
        save_policy(fixed_policy_file(options_.out), *diagnosis.fix);
        advice += fmt::format(" To apply it: --policy {}", fixed_policy_file(options_.out).string());
    }
    return unmet("{}: the run diverged at step {}: {}.\n{}\n{}\n{}", options_.out, diagnosis.step, divergence_.symptom,
                 describe(diagnosis), advice, saved_);
}

void PostMortem::look_for_fix(const Plan& failed) {
    NonFiniteEvent& diagnosis = divergence_.diagnosis;
    if (weights_.empty()) {
        diagnosis.advice = fmt::format("There are no saved weights to replay the step with; {}.",
                                       diagnosis.step > 1 ? "try a lower --lr" : "check the model's weights");
        return;
    }
    JobOptions replay = options_;
    replay.model = weights_;
    replay.data.clear();
    try {
        Monitor quiet;
        Job job(replay, quiet);
        job.model().bind_weights();
        find_remedy(job, failed, divergence_.rows, diagnosis, *monitor_);
    } catch (const Error& error) {
        diagnosis.advice = fmt::format("The search for a fix ended early: {}.", error.what());
    }
}

} // namespace vernier
