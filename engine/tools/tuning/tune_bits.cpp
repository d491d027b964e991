#include "engine/tools/tuning/tune_bits.h"

#include "engine/core/quantization.h"
#include "engine/core/units.h"
#include "engine/models/gguf/tensors.h"
#include "engine/models/weights.h"
#include "engine/text/chat/companions.h"
#include "engine/tools/export_gguf.h"
#include "engine/tools/importance.h"
#include "engine/tools/tuning/divergence_gauge.h"
#include "engine/train/open_workload.h"

#include <numeric>
#include <utility>

namespace vernier {
namespace {

/// The format in which each matrix's effect is measured.
constexpr DType probe_format = DType::Q4_0;

struct Matrix {
    struct Option {
        DType dtype;
        Index bytes;
        double error; ///< Of its weights, squared, and as a share of the probe's.
    };

    std::string name;
    std::vector<Option> options; ///< From the smallest. Each errs less than the one before.
    double divergence = 0;       ///< In the probe's format.
};

/// One of each matrix's options.
using Choice = std::vector<std::size_t>;

/// The errors are those of some rows from all over it.
std::vector<Matrix::Option> options_for(const ParameterSpec& spec, const BlockSource& elements, Index row_length) {
    constexpr Index sample_rows = 32;
    const Index width = spec.shape.columns();
    std::vector<float> sample(sample_rows * width);
    for (Index i = 0; i < sample_rows; ++i) {
        elements(i * spec.shape.rows() / sample_rows * width, DType::F32,
                 std::as_writable_bytes(std::span(sample).subspan(i * width, width)));
    }
    const auto error_in = [&](DType dtype) {
        std::vector<std::byte> blocks(bytes_for(dtype, std::ssize(sample)));
        std::vector<float> rounded(sample.size());
        quantize(sample, dtype, blocks);
        dequantize(dtype, blocks, rounded);
        return std::transform_reduce(sample.begin(), sample.end(), rounded.begin(), 1e-300, std::plus{},
                                     [](double a, double b) { return (a - b) * (a - b); });
    };
    const double of_probe = error_in(probe_format);
    std::vector<Matrix::Option> all;
    for (const DType dtype : block_dtypes) {
        if (width % block_length(dtype) == 0 && row_length % block_length(dtype) == 0) {
            all.push_back({dtype, bytes_for(dtype, spec.shape.elements()), error_in(dtype) / of_probe});
        }
    }
    std::ranges::sort(all, {}, [](const Matrix::Option& each) { return std::pair(each.bytes, each.error); });
    std::erase_if(all, [least = HUGE_VAL](const Matrix::Option& each) mutable {
        return each.error >= std::exchange(least, std::min(least, each.error));
    });
    return all;
}

/// Two sets of rows with targets, of about a thousand tokens each. The reference's probabilities bound that.
std::array<std::vector<Row>, 2> draw_rows(const Workload& workload, RowList& list) {
    const Index tokens =
        std::clamp<Index>((Index{1} << 27) / language_model(*workload.model).config().vocabulary_size, 256, 1024);
    if (list.size() < 2) {
        throw bad_input("{}: the search needs two rows, one to search on and one to confirm on",
                        workload.config.recorded.data);
    }
    list.shuffle(RandomKey(workload.config.seed).child("tuning"));
    std::array<std::vector<Row>, 2> sets;
    std::array<Index, 2> longest{};
    const std::span<const Row> drawn = list.take(0, tokens / 4);
    for (std::size_t i = 0; i < drawn.size(); ++i) {
        const Row row = drawn[i].first(tokens / 2);
        const Index length = std::max(longest.at(i % 2), std::ssize(row.ids));
        if (length * (std::ssize(sets.at(i % 2)) + 1) <= tokens) {
            sets.at(i % 2).push_back(row);
            longest.at(i % 2) = length;
        }
    }
    return sets;
}

class BitSearch {
public:
    BitSearch(const Workload& workload, const RunOptions& options, Monitor& monitor)
        : workload_(&workload), monitor_(&monitor), file_size_(options.file_size), budget_(options.budget) {
        const LanguageModel& model = language_model(*workload.model);
        const WeightSource weights = initial_weights(model, workload.config.seed);
        for (const ParameterSpec& spec : model.parameters()) {
            const Index row_length = GgufTensors(model.architecture().gguf, model.config()).shape_of(spec).columns();
            if (is_weight_matrix(spec) && !workload.config.plan.policy.pins.contains(spec.name) &&
                fitting_format(probe_format, row_length) && fitting_format(probe_format, spec.shape.columns())) {
                matrices_.push_back({spec.name, options_for(spec, weights(spec), row_length)});
            }
        }
        if (matrices_.empty()) {
            throw bad_input(
                "{}: no matrix is left to choose for: blocks need rows that are multiples of 32, and pins stay",
                options.model);
        }
        if (file_size_) {
            package_.emplace(workload, companions_to_save(workload.model->files(), {}, {}, true), false, "", monitor);
        }
    }

    SearchResult run() {
        const Choice smallest(matrices_.size());
        const Index room = room_beyond(smallest);
        if (file_size_ && !language_model(*workload_->model).config().weights_are_in_by_out) {
            measure_importance(*workload_, *monitor_); // As the export will.
        }
        RowList list(workload_->data.rows, all_records(workload_->data.rows));
        const auto [seen, unseen] = draw_rows(*workload_, list);
        SearchResult result{.is_of_bits = true};
        Choice winner;
        {
            DivergenceGauge gauge(*workload_, seen, *monitor_);
            meter_.emplace(*monitor_, "tune precision", Progress::Unit::Cases, gauge.stages() + measured_points + 2);
            measure_matrices(gauge, result);
            winner = best_that_fits(room);
            result.frontier = frontier(gauge);
            result.winner = measured(winner, gauge);
        }
        DivergenceGauge fresh(*workload_, unseen, *monitor_);
        result.confirmed_error = measured(winner, fresh).error;
        result.frontier.insert(
            std::ranges::upper_bound(result.frontier, result.winner.total_bytes, {}, &Candidate::total_bytes),
            result.winner);
        return result;
    }

private:
    static constexpr Index measured_points = 4;

    [[nodiscard]] MatrixTypes types_of(const Choice& choice) const {
        MatrixTypes types;
        for (std::size_t i = 0; i < choice.size(); ++i) {
            types[matrices_[i].name] = matrices_[i].options[choice[i]].dtype;
        }
        return types;
    }

    [[nodiscard]] Policy policy_of(const Choice& choice) const {
        Policy policy = workload_->config.plan.policy;
        policy.pins.merge(types_of(choice));
        return policy;
    }

    [[nodiscard]] MatrixTypes all_types_of(const Choice& choice) const {
        Monitor quiet;
        return types_under(language_model(*workload_->model), policy_of(choice), quiet);
    }

    [[nodiscard]] Index bytes_of(const Choice& choice) const {
        Index bytes = 0;
        for (std::size_t i = 0; i < choice.size(); ++i) {
            bytes += matrices_[i].options[choice[i]].bytes;
        }
        return bytes;
    }

    /// A run is of the adapters if there are any, and else an evaluation. It saves memory otherwise only if it must.
    [[nodiscard]] Index memory_for(const Choice& choice, Index budget) const {
        const std::vector<Purpose> purposes = workload_->config.saving.is_adapter
                                                  ? std::vector{Purpose::Train, Purpose::Evaluate}
                                                  : std::vector{Purpose::Evaluate};
        const PlanReport report =
            fit(Planner(*workload_, *monitor_).with_policy(policy_of(choice)), purposes, budget).report;
        return report.smallest_bytes.value_or(report.needed_bytes());
    }

    /// What the matrices may take in all. It notes what a candidate takes beside them.
    Index room_beyond(const Choice& smallest) {
        constexpr Index for_a_template = 8192; // That a fine-tune may bring, with its name.
        Index room = std::numeric_limits<Index>::max();
        const auto bound_by = [&](Index limit, Index least, std::string_view what) {
            if (least > limit) {
                throw unmet("nothing fits in {}: with every matrix in its smallest format, {} {} (predicted)",
                            format_bytes(limit), what, format_bytes(least));
            }
            room = std::min(room, limit - (least - bytes_of(smallest)));
        };
        if (budget_) {
            memory_beside_ = memory_for(smallest, *budget_) - bytes_of(smallest);
            bound_by(*budget_, *memory_beside_ + bytes_of(smallest), "the run needs");
        }
        if (package_ && file_size_) {
            file_beside_ = package_->file().bytes(all_types_of(smallest)) - bytes_of(smallest);
            bound_by(*file_size_, *file_beside_ + bytes_of(smallest) + for_a_template, "the file takes");
        }
        return room;
    }

    void measure_matrices(DivergenceGauge& gauge, SearchResult& result) {
        MatrixTypes probes;
        std::ranges::for_each(matrices_, [&](const Matrix& each) { probes[each.name] = probe_format; });
        const std::map<std::string, double> added = gauge.measure_each(probes, [&] { advance(); });
        for (Matrix& matrix : matrices_) {
            matrix.divergence = added.at(matrix.name);
            result.sensitivities.push_back({matrix.name, matrix.divergence});
        }
    }

    /// Again and again, it gives more bits where each byte buys the most, among the steps that still fit.
    [[nodiscard]] Choice best_within(Index room) const {
        Choice choice(matrices_.size());
        while (true) {
            const Index left = room - bytes_of(choice);
            std::tuple<double, std::size_t, std::size_t> best{-1, 0, 0};
            for (std::size_t i = 0; i < choice.size(); ++i) {
                const auto& [name, options, divergence] = matrices_[i];
                for (std::size_t next = choice[i] + 1; next < options.size(); ++next) {
                    const Index more = options[next].bytes - options[choice[i]].bytes;
                    const double gain =
                        divergence * (options[choice[i]].error - options[next].error) / static_cast<double>(more);
                    best = more <= left ? std::max(best, {gain, i, next}) : best;
                }
            }
            if (std::get<0>(best) < 0) {
                return choice;
            }
            choice[std::get<1>(best)] = std::get<2>(best);
        }
    }

    /// A plan also grows a little with its weights, by their alignment and by huge pages.
    [[nodiscard]] Choice best_that_fits(Index room) const {
        Choice choice = best_within(room);
        for (Index excess = 0; budget_ && (excess = memory_for(choice, *budget_) - *budget_) > 0;) {
            choice = best_within(bytes_of(choice) - excess);
        }
        return choice;
    }

    [[nodiscard]] Candidate predicted(const Choice& choice) const {
        Candidate candidate{policy_of(choice), bytes_of(choice) + file_beside_.value_or(memory_beside_.value_or(0)),
                            memory_beside_ ? bytes_of(choice) + *memory_beside_ : 0};
        for (std::size_t i = 0; i < choice.size(); ++i) {
            candidate.error += matrices_[i].divergence * matrices_[i].options[choice[i]].error;
        }
        return candidate;
    }

    [[nodiscard]] Candidate measured(const Choice& choice, DivergenceGauge& gauge) {
        Candidate candidate = predicted(choice);
        candidate.error = gauge.measure(all_types_of(choice));
        candidate.measured = true;
        advance();
        return candidate;
    }

    /// Evenly spaced in size, from the fewest bits to the most.
    [[nodiscard]] std::vector<Candidate> frontier(DivergenceGauge& gauge) {
        constexpr Index between = 6;
        constexpr Index steps = between * (measured_points - 1);
        const Index least = bytes_of(best_within(0));
        const Index most = bytes_of(best_within(std::numeric_limits<Index>::max()));
        std::vector<Candidate> points;
        for (Index step = 0; step <= steps; ++step) {
            const Choice choice = best_within(least + (most - least) * step / steps);
            points.push_back(step % between == 0 ? measured(choice, gauge) : predicted(choice));
        }
        return points;
    }

    void advance() {
        if (meter_) {
            meter_->advance(1);
        }
    }

    const Workload* workload_;
    Monitor* monitor_;
    std::optional<Index> file_size_, budget_;
    std::vector<Matrix> matrices_;
    std::optional<GgufPackage> package_;
    std::optional<Index> file_beside_, memory_beside_;
    std::optional<Meter> meter_;
};

} // namespace

SearchResult tune_bits(const RunOptions& options, Monitor& monitor) {
    if (options.max_error || options.goal != RunOptions{}.goal || options.keep_state || !options.frozen_dtype.empty() ||
        options.sparsity != "none") {
        throw bad_input("a search for the bits within a size takes no --max-error, --goal, --keep-state, "
                        "--frozen-dtype or --sparsity");
    }
    RunOptions unbounded = options; // The budget is for the run that will use the winner, and not for the search.
    unbounded.budget.reset();
    unbounded.tuning = "off";
    if (!options.objective.empty() && options.objective != "sft") {
        throw bad_input("a search for the bits within a size compares predictions, and takes no --objective");
    }
    unbounded.objective = "sft";
    const Workload workload = open_workload(unbounded, monitor, {.trains = options.lora.has_value()});
    workload.model->bind_weights();
    return BitSearch(workload, options, monitor).run();
}

} // namespace vernier
