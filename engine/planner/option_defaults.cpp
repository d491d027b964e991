#include "engine/planner/option_defaults.h"

#include "engine/passes/training.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

constexpr Index wanted_steps = 100;
constexpr Index most_epochs = 10;
/// A forward pass over a row takes at most half as long as training on it.
constexpr Index evaluated_per_trained = 2;

void refuse_unless(bool applies, bool is_set, std::string_view flag, std::string_view needs) {
    if (is_set && !applies) {
        throw bad_input("{} applies only with {}", flag, needs);
    }
}

void require_consistent(const RunOptions& options) {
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
    if (!options.data.empty() && !options.val_data.empty() && options.val_fraction.value_or(0) > 0) {
        throw bad_input("--val-data and --val-fraction each choose the validation rows; give one of them");
    }
    if (options.step_rows && options.accumulate > 1) {
        throw bad_input("--step-rows and --accumulate each say how many rows a step takes; give one of them");
    }
}

} // namespace

RunOptions with_dependent_defaults(RunOptions options) {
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

double usual_rate(const RunOptions& options, const DecoderConfig* model, double factor) {
    constexpr double for_all_weights = 0.1; // Times the width.
    constexpr double for_adapters = 0.8;
    constexpr double usual_alpha = 16;
    constexpr double narrowest = 256;
    const std::optional<double> alpha =
        model != nullptr && model->lora ? std::optional(model->lora->scale() * static_cast<double>(model->lora->rank))
                                        : std::nullopt;
    double rate = 1e-3; // For a network, PyTorch's.
    if (options.optimizer == "sgd") {
        rate = (alpha ? 0.3 : 0.03) * (1 - options.momentum.value_or(0));
    } else if (model != nullptr) {
        rate = (alpha ? for_adapters * std::sqrt(usual_alpha / *alpha) : for_all_weights) /
               std::max(narrowest, static_cast<double>(model->hidden_size));
    }
    return std::stod(fmt::format("{:.1e}", factor * rate)); // So that it can be typed again.
}

Index usual_epochs(Index steps_per_epoch) {
    return std::min(ceil_div(wanted_steps, steps_per_epoch), most_epochs);
}

Index usual_validation_rows(const RunOptions& options, Index rows) {
    constexpr Index fewest_to_spare_any = 50;
    constexpr double enough = 16;
    constexpr double ample = 512;
    constexpr double trained_for_each = 25; // That leaves time for about five evaluations.
    const auto all = static_cast<double>(rows);
    const double trained = options.steps
                               ? static_cast<double>(*options.steps) * static_cast<double>(options.rows_per_step())
                               : all * options.epochs.value_or(usual_epochs(ceil_div(rows, options.rows_per_step())));
    return rows < fewest_to_spare_any
               ? 0
               : std::llround(std::min(all / 10, std::clamp(trained / trained_for_each, enough, ample)));
}

Index usual_steps_between_evaluations(const BatchConfig& batch, Index steps, Index steps_per_epoch,
                                      Index validation_rows) {
    constexpr Index most = 20;
    constexpr Index shortest = 5; // Each may write a checkpoint.
    if (validation_rows == 0) {
        return 0;
    }
    // A ninth of the steps' time is a tenth of the whole. One of them comes before the first step.
    const Index affordable =
        steps * batch.step_rows * evaluated_per_trained / 9 / round_up(validation_rows, batch.rows * batch.ranks);
    const Index stretches = std::min({affordable - 1, steps / shortest, most});
    if (stretches <= 1) {
        return 0;
    }
    return ceil_div(steps, ceil_div(steps, stretches) > steps_per_epoch ? stretches - 1 : stretches);
}

FastestPreset fastest_preset(const DeviceSpec& device, bool is_language_model) {
    if (std::ranges::count(device.native_inputs, DType::BF16) > 0) {
        return {"bf16-mixed", "this GPU has tensor cores for bf16"};
    }
    if (std::ranges::count(device.native_inputs, DType::F16) > 0) {
        return {"fp16-mixed", "this GPU has cooperative matrices for fp16"};
    }
    if (device.bf16_unit.empty()) {
        return {"fp32", "this device multiplies no narrower type faster"};
    }
    if (!is_language_model) {
        return {"fp32", "on a CPU, a network's convolutions and formulas compute in fp32 under any policy"};
    }
    return {"bf16-mixed", fmt::format("this CPU multiplies bf16 on {}", device.bf16_unit)};
}

} // namespace vernier
