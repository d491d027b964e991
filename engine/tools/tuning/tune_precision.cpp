#include "engine/tools/tuning/tune_precision.h"

#include "engine/core/random.h"
#include "engine/core/units.h"
#include "engine/precision/ladder.h"
#include "engine/tools/tuning/gradient_gauge.h"
#include "engine/tools/tuning/tune_bits.h"
#include "engine/train/open_workload.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <ranges>

namespace vernier {
namespace {

using ByPart = std::map<std::string, double>;

RowList rows_with_targets(const Workload& workload) {
    std::vector<RecordNumber> records;
    workload.data.rows.for_each([&](const Row& row) {
        if (row.targets() > 0) {
            records.push_back(static_cast<RecordNumber>(row.index));
        }
    });
    return workload.data.list(workload.data.rows, std::move(records));
}

/// Shuffles the rows, and cuts at least two steps' worth from them.
std::vector<std::vector<Row>> draw_batches(const Workload& workload, RowList& rows, Monitor& monitor) {
    constexpr Index most_batches = 16;
    if (rows.size() < 2) {
        throw bad_input("{}: the search needs two rows with targets, one to search on and one to confirm on",
                        workload.config.recorded.data);
    }
    rows.shuffle(RandomKey(workload.config.seed).child("tuning"));
    const Index wanted = workload.config.batch.rank_rows;
    const Index size = std::min(wanted, rows.size() / 2);
    if (size < wanted) {
        monitor.warn(fmt::format("{}: the search measures on {} rows, not {}, to leave as many to confirm on",
                                 workload.config.recorded.data, size, wanted));
    }
    const std::span<const Row> drawn = rows.take(0, most_batches * size);
    std::vector<std::vector<Row>> batches(std::ssize(drawn) / size);
    for (Index i = 0; i < std::ssize(batches); ++i) {
        batches[i].assign(drawn.begin() + i * size, drawn.begin() + (i + 1) * size);
    }
    return batches;
}

ByPart bytes_moved_in_a_step(const Plan& plan, const Parts& parts) {
    ByPart bytes;
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
        bytes[parts.of(plan.graph.nodes()[i].origin.module)] += plan.steps[i].cost.bytes;
    }
    return bytes;
}

ByPart bytes_held_at_the_peak(const Plan& plan, const Parts& parts) {
    ByPart bytes;
    const Index peak = plan.arenas[Arena::Activations].peak_step;
    for (const Slot& slot : plan.slots) {
        const bool is_held = slot.arena != Arena::Activations || (slot.first_step <= peak && peak <= slot.last_step);
        if (is_held && !slot.values.empty()) {
            bytes[parts.of(plan.graph[slot.values.front()].origin.module)] += static_cast<double>(slot.bytes);
        }
    }
    return bytes;
}

bool keeps_state(const Plan& plan) {
    return plan.policy.masters && std::ranges::all_of(plan.decisions.all, [](const Decision& each) {
               return each.dtype == DType::F32 ||
                      (each.site.aspect != Aspect::Gradients && each.site.aspect != Aspect::OptimizerState);
           });
}

/// One part stepping down to a rung.
struct Move {
    std::string part;
    Rung rung;
    double price; ///< The squared error that it adds, for each byte that it saves.
};

class Search {
public:
    Search(const Workload& workload, double max_error, std::optional<Index> budget, Monitor& monitor)
        : workload_(&workload),
          monitor_(&monitor),
          max_error_(max_error),
          for_speed_(workload.config.recorded.goal == "fastest"),
          budget_(budget),
          rows_(rows_with_targets(workload)),
          batches_(draw_batches(workload, rows_, monitor)),
          ladder_{.parts = Parts(plan_of({})->graph),
                  .keeps_state = workload.config.recorded.keep_state,
                  .scaling = workload.config.plan.policy.loss_scaling.value_or(ops::LossScaling{})},
          gauge_(workload, batches_.front(), for_speed_, monitor) {
        // Two 16-bit types, each part, a bisection over twice as many moves, and a confirmation.
        const std::size_t parts = ladder_.parts.names().size();
        progress_.total = static_cast<Index>(2 + parts + std::bit_width(2 * parts) + 2);
        result_.model = ErrorModel(ladder_.parts);
    }

    SearchResult run() {
        choose_half();
        measure_sensitivities();
        ladder_.pins = workload_->config.plan.policy.pins;
        lay_out_path();
        enter_given_policy();
        double limit = max_error_;
        for (std::size_t attempt = 0;; ++attempt) {
            bisect(limit);
            result_.winner = best_within(limit);
            result_.confirmed_error = confirm(result_.winner, attempt);
            if (result_.confirmed_error <= max_error_) {
                return finish();
            }
            monitor_->warn(fmt::format("a policy with an error of {:.2e} on the search's rows has {:.2e} on unseen ones"
                                       ", so the search steps back; more rows in --batch make the error steadier",
                                       result_.winner.error, result_.confirmed_error));
            // The search's rows flattered it, so they must show that much less.
            limit = 0.99 * result_.winner.error * max_error_ / std::min(result_.confirmed_error, 2 * max_error_);
            limit = limit > 0 ? limit : -1; // If even an error of zero failed, nothing is left to try.
        }
    }

private:
    [[nodiscard]] PlanPtr plan_of(const Policy& policy) const {
        return Planner(*workload_, *monitor_).with_policy(policy).compile({Purpose::Train}).report.plan;
    }

    [[nodiscard]] Candidate candidate(const Policy& policy) const {
        monitor_->throw_if_stopped();
        const PlanReport report =
            Planner(*workload_, *monitor_).with_policy(policy).compile({Purpose::Train, Purpose::Evaluate}).report;
        return {policy, report.plan->total_bytes(), report.needed_bytes(), result_.model.predict(report.plan->graph)};
    }

    GradientGauge::Reading read(const GradientGauge& gauge, const Policy& policy) {
        if (policy == Ladder{}.policy({})) {
            return gauge.fp32();
        }
        const GradientGauge::Reading reading = gauge.measure(policy);
        progress_.total = std::max(progress_.total, ++progress_.done);
        progress_.seconds = stopwatch_.seconds();
        monitor_->progress(progress_);
        return reading;
    }

    void measure(Candidate& each) {
        if (!each.measured) {
            const GradientGauge::Reading reading = read(gauge_, each.policy);
            each.error = reading.error;
            each.seconds = for_speed_ ? reading.seconds : 0;
            each.measured = true;
        }
    }

    /// bf16 if it will do, because it cannot overflow later in the run. Otherwise, whichever errs less.
    void choose_half() {
        const double with_bf16 = read(gauge_, ladder_.policy(ladder_.all_on(Rung::Half))).error;
        if (with_bf16 > max_error_) {
            ladder_.half = DType::F16;
            const double with_fp16 = read(gauge_, ladder_.policy(ladder_.all_on(Rung::Half))).error;
            ladder_.half = with_fp16 < with_bf16 ? DType::F16 : DType::BF16;
        }
        result_.half = ladder_.half;
    }

    void measure_sensitivities() {
        for (const std::string& part : ladder_.parts.names()) {
            const Policy policy = ladder_.policy({{part, Rung::Half}});
            const double error = read(gauge_, policy).error;
            result_.sensitivities.push_back({part, error});
            result_.model.calibrate(part, plan_of(policy)->graph, error);
        }
    }

    /// What each part costs in the goal's terms.
    [[nodiscard]] ByPart costs_of(const Plan& plan) const {
        return for_speed_ ? bytes_moved_in_a_step(plan, ladder_.parts) : bytes_held_at_the_peak(plan, ladder_.parts);
    }

    /// Cheapest first. A move that saves nothing is left out, as is one to fp8 of a part with no product.
    [[nodiscard]] std::vector<Move> moves() const {
        std::vector<Move> all;
        ByPart costs = costs_of(*plan_of(ladder_.policy({})));
        ByPart errors;
        ByPart prices;
        // fp8 multiplies a part's error many times over, which is not worth a saving below a two-thousandth of the
        // whole.
        const auto fp32_costs = std::views::values(costs);
        const double least_fp8_saving = std::accumulate(fp32_costs.begin(), fp32_costs.end(), 0.0) / 2000;
        for (const Rung rung : {Rung::Half, Rung::Fp8}) {
            const PlanPtr plan = plan_of(ladder_.policy(ladder_.all_on(rung)));
            ByPart new_costs = costs_of(*plan);
            ByPart new_errors = result_.model.squared_errors(plan->graph);
            for (const std::string& part : ladder_.parts.names()) {
                const double saving = costs[part] - new_costs[part];
                const double added = new_errors[part] - errors[part];
                const bool is_worth_it = rung == Rung::Half ? saving > 0 : added > 0 && saving > least_fp8_saving;
                if (is_worth_it && std::isfinite(added)) {
                    // No part reaches fp8 before it would have reached 16 bits.
                    prices[part] = std::max(prices[part], added / saving);
                    all.push_back({part, rung, prices[part]});
                }
            }
            costs = std::move(new_costs);
            errors = std::move(new_errors);
        }
        std::ranges::sort(all, {}, [](const Move& move) { return std::tie(move.price, move.rung, move.part); });
        return all;
    }

    void lay_out_path() {
        Rungs rungs;
        result_.frontier = {candidate(ladder_.policy(rungs))};
        for (const Move& move : moves()) {
            if (rungs[move.part] < move.rung) {
                rungs[move.part] = move.rung;
                result_.frontier.push_back(candidate(ladder_.policy(rungs)));
            }
        }
    }

    void enter_given_policy() {
        if (workload_->config.recorded.policy == RunOptions{}.policy) {
            return;
        }
        if (ladder_.keeps_state && !keeps_state(*plan_of(workload_->config.plan.policy))) {
            monitor_->warn("the given policy does not compete, because it does not keep its state in fp32");
            return;
        }
        measure(given_.emplace(candidate(workload_->config.plan.policy)));
    }

    /// The error grows along the path, so this measures its way to the last candidate within the limit.
    void bisect(double limit) {
        std::vector<Candidate>& path = result_.frontier;
        measure(path.front());
        std::size_t within = 0;
        std::size_t beyond = path.size();
        while (beyond - within > 1) {
            const std::size_t middle = (within + beyond) / 2;
            measure(path[middle]);
            (path[middle].error <= limit ? within : beyond) = middle;
        }
    }

    [[nodiscard]] Candidate best_within(double limit) const {
        std::vector<Candidate> all = result_.frontier;
        if (given_) {
            all.push_back(*given_);
        }
        std::erase_if(all, [&](const Candidate& each) { return !each.measured || each.error > limit; });
        if (all.empty()) {
            throw unmet("no policy with the pins of --policy has an error within {:g}", max_error_);
        }
        const Index least = std::ranges::min(all, {}, &Candidate::process_bytes).process_bytes;
        if (budget_ && least > *budget_) {
            throw unmet("no policy fits the budget of {} with an error within {:g}: the smallest within that error "
                        "needs {} (predicted), and {}",
                        format_bytes(*budget_), max_error_, format_bytes(least), what_would_fit(*budget_));
        }
        std::erase_if(all,
                      [&](const Candidate& each) { return each.process_bytes > budget_.value_or(each.process_bytes); });
        return std::ranges::min(
            all, {}, [](const Candidate& each) { return std::tuple(each.seconds, each.total_bytes, each.error); });
    }

    [[nodiscard]] std::string what_would_fit(Index budget) const {
        const auto fitting =
            std::ranges::find_if(result_.frontier, [&](const Candidate& each) { return each.process_bytes <= budget; });
        if (fitting == result_.frontier.end()) {
            return "none fits at any error; lower --batch or --seq";
        }
        return fmt::format("the first that fits has an error of {:.2g} ({})", fitting->error,
                           fitting->measured ? "measured" : "predicted");
    }

    double confirm(const Candidate& winner, std::size_t attempt) {
        if (attempt == batches_.size() - 1) {
            monitor_->warn(
                "there are no fresh rows left, so the winner is confirmed on rows that an earlier one failed on");
        }
        const std::vector<Row>& rows = batches_[1 + attempt % (batches_.size() - 1)];
        return read(GradientGauge(*workload_, rows, false, *monitor_), winner.policy).error;
    }

    SearchResult finish() {
        result_.emulated = plan_of(result_.winner.policy)->is_emulated();
        result_.max_error = max_error_;
        result_.winner.policy.notes = to_text(json_of(result_));
        return std::move(result_);
    }

    const Workload* workload_;
    Monitor* monitor_;
    double max_error_;
    bool for_speed_;
    std::optional<Index> budget_;
    RowList rows_;
    std::vector<std::vector<Row>> batches_; ///< The search sees only the first.
    Ladder ladder_;
    Stopwatch stopwatch_;
    GradientGauge gauge_;
    Progress progress_{"tune precision", Progress::Unit::Cases};
    std::optional<Candidate> given_;
    SearchResult result_;
};

/// Three digits, which is all that one batch can tell, and keeps a policy's notes short.
Json rounded(double error) {
    return std::isfinite(error) ? Json::parse(fmt::format("{:.2e}", error)) : Json();
}

} // namespace

SearchResult tune_precision(const RunOptions& options, Monitor& monitor) {
    require_data(options);
    if (options.file_size || (options.budget && !options.max_error)) {
        SearchResult result = tune_bits(options, monitor);
        result.winner.policy.notes = to_text(json_of(result));
        return result;
    }
    if (!options.max_error) {
        throw bad_input("--max-error is required: the largest relative error of the gradient, like 0.01. Or give "
                        "--file-size or --budget, to choose the bits of each frozen matrix");
    }
    // The budget is for the run that will use the winner, and not for the search.
    RunOptions unbounded = options;
    unbounded.budget.reset();
    unbounded.tuning = "off"; // It would be for one of the policies alone.
    const Workload workload = open_workload(unbounded, monitor, {.trains = true});
    bind_weights(workload, monitor);
    const Planner planner(workload, monitor);
    planner.check_policy(*planner.compile({Purpose::Train}).report.plan, monitor);
    return Search(workload, *options.max_error, options.budget, monitor).run();
}

Json json_of(const SearchResult& result) {
    Json sensitivities = Json::array();
    for (const auto& [module, error] : result.sensitivities) {
        sensitivities.push_back({{"module", module}, {"error", rounded(error)}});
    }
    Json frontier = Json::array();
    for (const Candidate& each : result.frontier) {
        frontier.push_back({{"total_bytes", each.total_bytes},
                            {"error", rounded(each.error)},
                            {"basis", each.measured ? "measured" : "predicted"}});
        if (each.seconds > 0) {
            frontier.back()["seconds"] = rounded(each.seconds);
        }
    }
    if (result.is_of_bits) {
        return {{"total_bytes", result.winner.total_bytes}, {"measure", "kl_divergence"},
                {"error", result.confirmed_error},          {"search_error", result.winner.error},
                {"sensitivities", sensitivities},           {"frontier", frontier}};
    }
    return {{"total_bytes", result.winner.total_bytes},
            {"process_bytes", result.winner.process_bytes},
            {"error", result.confirmed_error},
            {"search_error", result.winner.error},
            {"max_error", result.max_error},
            {"arithmetic", result.emulated ? "emulated" : "native"},
            {"half", name_of(result.half)},
            {"sensitivities", sensitivities},
            {"frontier", frontier}};
}

} // namespace vernier
