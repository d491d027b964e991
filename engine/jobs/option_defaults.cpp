#include "engine/jobs/option_defaults.h"

#include "engine/passes/training.h"

namespace vernier {
namespace {

void refuse_unless(bool applies, bool is_set, std::string_view flag, std::string_view needs) {
    if (is_set && !applies) {
        throw bad_input("{} applies only with {}", flag, needs);
    }
}

void require_consistent(const JobOptions& options) {
    const bool adamw = options.optimizer == "adamw";
    refuse_unless(adamw, options.beta1 || options.beta2 || options.epsilon, "--beta1, --beta2 or --epsilon",
                  "--optimizer adamw");
    refuse_unless(!adamw, options.momentum.has_value(), "--momentum", "--optimizer sgd");
    refuse_unless(options.momentum.value_or(0) > 0, options.nesterov, "--nesterov",
                  "--optimizer sgd and a --momentum above 0");
    refuse_unless(options.schedule == "wsd", options.cooldown.has_value(), "--cooldown", "--schedule wsd");
    refuse_unless(options.outliers != "off", options.outlier_window || options.outlier_threshold,
                  "--outlier-window or --outlier-threshold", "--outliers flag or skip");
    refuse_unless(options.sparsity != "none", options.sparse_gemm, "--sparse-gemm", "--sparsity 2:4");
    if (options.step_rows && options.accumulate > 1) {
        throw bad_input("--step-rows and --accumulate each say how many rows a step takes; give one of them");
    }
}

} // namespace

JobOptions with_dependent_defaults(JobOptions options) {
    require_consistent(options);
    if (options.outliers != "off") {
        options.outlier_window = options.outlier_window.value_or(default_outlier_window);
        options.outlier_threshold = options.outlier_threshold.value_or(default_outlier_threshold);
    }
    if (options.optimizer == "adamw") {
        const ops::AdamWOptions defaults;
        options.beta1 = options.beta1.value_or(defaults.beta1);
        options.beta2 = options.beta2.value_or(defaults.beta2);
        options.epsilon = options.epsilon.value_or(defaults.epsilon);
    } else {
        options.momentum = options.momentum.value_or(0);
    }
    return options;
}

} // namespace vernier
