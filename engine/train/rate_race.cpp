#include "engine/train/rate_race.h"

#include "engine/core/units.h"
#include "engine/models/weights.h"
#include "engine/train/evaluation.h"
#include "engine/train/reference.h"
#include "engine/train/trainer.h"

#include <algorithm>
#include <array>

namespace vernier {
namespace {

struct RaceRound {
    Index rates;
    Index divisor; ///< Of the run's steps.
};

/// Together they take twice the run's steps, where a sweep of the same rates would take seven times.
constexpr std::array<RaceRound, 3> race_rounds{{{7, 16}, {4, 8}, {2, 2}}};
constexpr Index fewest_race_steps = 32; ///< Of the run that the rounds are parts of.
constexpr Index most_race_steps = 512;

/// Each trial is a whole run in miniature, from the first weights and to the end of its schedule. Going on from an
/// earlier round would need each rival's weights and moments kept, and would compare them before their rates decay.
class RateRace {
public:
    RateRace(PreparedRun& run, std::optional<double> seconds, Monitor& monitor)
        : run_(&run),
          monitor_(&monitor),
          quiet_(monitor),
          limit_(seconds.value_or(HUGE_VAL)),
          loaded_(run.workload, run.planned, monitor) {}

    RateSearch run() {
        const Index horizon = affordable(std::clamp(run_->schedule.steps, fewest_race_steps, most_race_steps));
        measure_reference(*run_, loaded_, horizon / race_rounds.back().divisor, *monitor_);
        Index all_steps = 0;
        for (const auto& [count, divisor] : race_rounds) {
            all_steps += count * (horizon / divisor);
        }
        Meter meter(*monitor_, "race learning rates", Progress::Unit::Steps, all_steps);
        RateSearch result{.usual_lr = run_->schedule.usual_lr, .run_steps = run_->schedule.steps};
        const std::vector<double> rates = rates_around(run_->schedule.lr);
        Index best = std::ssize(rates) - 1;
        for (Index round = 1; const auto& [count, divisor] : race_rounds) {
            // A longer run does best at the same rate or a lower one, so the leader and those below it go on.
            const Index lowest = std::max<Index>(best + 1 - count, 0);
            const std::vector<RateTrial> trials =
                race(std::span(rates).subspan(lowest, count), round++, horizon / divisor, meter);
            if (trials.empty()) {
                break;
            }
            best = lowest + (std::ranges::min_element(trials, {}, &RateTrial::validation_loss) - trials.begin());
            if (!std::isfinite(trials[best - lowest].validation_loss)) {
                throw unmet(
                    "the loss is not finite at any rate from {:g} to {:g}; train with one of them for a diagnosis",
                    rates[lowest], trials.back().lr);
            }
            result.trials.insert(result.trials.end(), trials.begin(), trials.end());
        }
        return concluded(std::move(result), rates, best);
    }

private:
    static std::vector<double> rates_around(double middle) {
        std::vector<double> rates;
        for (int doublings = -3; doublings <= 3; ++doublings) {
            rates.push_back(std::stod(fmt::format("{:.1e}", std::ldexp(middle, doublings)))); // It can be typed again.
        }
        return rates;
    }

    RateSearch concluded(RateSearch result, const std::vector<double>& rates, Index best) {
        if (result.trials.empty()) {
            throw unmet("--time {:g} ran out in the first round; allow more", limit_);
        }
        if (result.trials.back().round < std::ssize(race_rounds)) {
            monitor_->warn(
                fmt::format("--time ran out, so the winner is that of round {}", result.trials.back().round));
        }
        if (best == 0 || best + 1 == std::ssize(rates)) {
            monitor_->warn(fmt::format("the {} rate has won; `vernier tune lr --lr {:g}` searches beyond it",
                                       best == 0 ? "lowest" : "highest", rates[best]));
        }
        result.lr = rates[best];
        result.seconds = clock_.seconds();
        return result;
    }

    /// The steps of the longest run whose race ends in time, by the pace of a step and of an evaluation.
    Index affordable(Index steps) {
        constexpr double steps_each = 2.2; // With a margin.
        constexpr double evaluations = 20;
        if (!std::isfinite(limit_)) {
            return steps;
        }
        const Stopwatch stepping;
        Trainer(loaded_[0], run_->workload.config.seed).step(1, run_->sampler.rows_of(1), 0);
        const double step = steps_each * stepping.seconds();
        const Stopwatch evaluating;
        std::ignore = validation_loss();
        const double fixed = clock_.seconds() + evaluations * evaluating.seconds();
        if (const double least = fixed + step * fewest_race_steps; least > limit_) {
            throw unmet("--time {:g} is too short: the shortest search would take {:.0f} s (predicted)", limit_,
                        std::ceil(least));
        }
        return std::min(steps, static_cast<Index>((limit_ - fixed) / step));
    }

    /// None if the time runs out.
    std::vector<RateTrial> race(std::span<const double> rates, Index round, Index steps, Meter& meter) {
        std::vector<RateTrial> trials;
        for (const double lr : rates) {
            RateTrial& trial = trials.emplace_back(RateTrial{lr, round, steps, {}, HUGE_VAL});
            if (!train(trial, meter)) {
                return {};
            }
            monitor_->note(fmt::format("round {}: --lr {:g} gives a validation loss of {:.4f} in {} steps", round, lr,
                                       trial.validation_loss, steps));
        }
        return trials;
    }

    /// Returns false if the time runs out. A run keeps its best weights, so a trial of several epochs counts by its
    /// best.
    bool train(RateTrial& trial, Meter& meter) {
        const RunConfig& config = run_->workload.config;
        loaded_[0].zero(Arena::Optimizer);
        reload_trained_weights(*run_->workload.model, loaded_[0], config.seed, config.plan.sparsity);
        Trainer trainer(loaded_[0], config.seed);
        const LearningRate rate = rate_of(trial);
        const Index between = std::max(run_->sampler.steps_per_epoch(), ceil_div(trial.steps, 4));
        for (Index step = 1; step <= trial.steps; ++step) {
            monitor_->throw_if_stopped();
            if (clock_.seconds() > limit_) {
                return false;
            }
            const StepEvent event = trainer.step(step, run_->sampler.rows_of(step), rate.at(step));
            meter.advance(1);
            if (event.tokens > 0 && !std::isfinite(trial.losses.emplace_back(event.loss))) {
                trial.validation_loss = HUGE_VAL;
                break;
            }
            if (step == trial.steps || (config.saving.keeps_best && step % between == 0)) {
                trial.validation_loss = std::fmin(trial.validation_loss, validation_loss());
            }
        }
        return true;
    }

    /// The run's schedule, shrunk.
    [[nodiscard]] LearningRate rate_of(const RateTrial& trial) const {
        ScheduleConfig config = run_->workload.config.schedule;
        config.lr = trial.lr;
        config.warmup = static_cast<double>(
            std::min(warmup_steps(config, run_->schedule.steps) * trial.steps / run_->schedule.steps, trial.steps - 1));
        config.cooldown.reset();
        return {config, trial.steps};
    }

    double validation_loss() {
        const std::optional<Evaluation> measured = evaluate_rows(loaded_[1], run_->sampler.validation(), quiet_);
        return measured ? measured->loss : throw stopped();
    }

    PreparedRun* run_;
    Monitor* monitor_;
    QuietMonitor quiet_;
    double limit_;
    LoadedModel loaded_;
    Stopwatch clock_;
};

} // namespace

RateSearch search_rate(PreparedRun& run, std::optional<double> seconds, Monitor& monitor) {
    if (run.sampler.validation().empty()) {
        throw bad_input(
            "the search for a learning rate needs validation rows; set --val-fraction above 0, or give --val-data");
    }
    if (run.schedule.lr == 0) {
        throw bad_input("--lr is the middle of the search, and so must be above 0");
    }
    return RateRace(run, seconds, monitor).run();
}

RateSearch tune_rate(RunOptions options, Monitor& monitor) {
    if (options.ranks > 1) {
        options.step_rows = options.rows_per_step();
        options.accumulate = options.ranks = 1;
    }
    PreparedRun run(options, monitor);
    run.plan(monitor);
    return search_rate(run, options.time, monitor);
}

} // namespace vernier
