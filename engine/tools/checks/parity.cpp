#include "engine/tools/checks/parity.h"

#include "engine/backends/registry.h"
#include "engine/core/units.h"
#include "engine/models/open_model.h"
#include "engine/planner/adaptation.h"
#include "engine/precision/error_model.h"
#include "engine/tools/checks/saved_states.h"
#include "engine/tools/checks/streamed_model.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace vernier {
namespace {

/// What Vernier promises of fp32, plus three times what the plan's roundings should add. A single rounding is at worst
/// 2.4 times its own root mean square.
double tolerance_of(const Plan& plan) {
    constexpr double fp32_bound = 1e-4;
    double variance = std::pow(ErrorModel().predict(plan.graph), 2);
    for (const ValueId id : plan.graph.sources(Role::Parameter)) {
        // A grid of b bits has steps of about 5 / 2^b deviations, and a block spends half a bit on its scale.
        const DType dtype = plan.graph[id].type.dtype;
        variance += is_block(dtype) ? std::pow(5 * std::exp2(0.5 - bits_of(dtype)), 2) / 12 : 0;
    }
    return fp32_bound + 3 * std::sqrt(variance);
}

/// How far some states are from those expected. Each token has its own scale, because a few can be a thousand times as
/// large as the rest, and would hide them.
class Distance {
public:
    /// Padding does not count.
    Distance(std::span<const Row> rows, const Shape& shape) : width_(shape.columns()) {
        for (Index row = 0; row < std::ssize(rows); ++row) {
            for (Index i = 0; i < std::ssize(rows[row].ids); ++i) {
                tokens_.push_back({(row * shape[1] + i) * width_});
            }
        }
    }

    /// Takes in the first `columns` of each token.
    void add(std::span<const float> actual, std::span<const float> expected, Index columns) {
        for (Token& token : tokens_) {
            for (Index i = token.start; i < token.start + columns; ++i) {
                token.apart += square(static_cast<double>(actual[i]) - expected[i]);
                token.size += square(expected[i]);
            }
        }
    }

    /// A block adds to its input, so where it cancels most of that, its roundings are still of the input's size.
    void allow_for(const Distance& input) {
        for (std::size_t i = 0; i < tokens_.size(); ++i) {
            tokens_[i].input_size = input.tokens_[i].size;
        }
    }

    [[nodiscard]] double error() const {
        double sum = 0;
        for (const Token& token : tokens_) {
            sum += token.apart == 0 ? 0 : token.apart / std::max(token.size, token.input_size);
        }
        return std::sqrt(sum / static_cast<double>(tokens_.size()));
    }

private:
    /// With sums of squares.
    struct Token {
        Index start;
        double apart = 0, size = 0, input_size = 0;
    };

    static double square(double x) { return x * x; }

    Index width_;
    std::vector<Token> tokens_;
};

std::optional<SavedStates> open_reference(const RunOptions& options, const DecoderConfig& config) {
    return options.reference.empty() ? std::nullopt : std::optional(SavedStates(options.reference, config));
}

/// The first batch of the data, or else of the saved rows.
std::vector<Row> choose_rows(const RunOptions& options, const Dataset& data, const std::optional<SavedStates>& saved) {
    const Dataset& source = saved && options.data.empty() ? saved->rows() : data;
    std::vector<Row> rows(std::min({source.size(), options.batch, saved ? saved->rows().size() : options.batch}));
    for (Index i = 0; i < std::ssize(rows); ++i) {
        rows[i] = source[i].first(options.seq.value_or(std::ssize(source[i].ids)));
    }
    if (saved) {
        saved->require_rows(rows, options.data);
    }
    return rows;
}

/// Binding may untie the head, so it comes before the graph is built.
const DecoderConfig& bound_config(Model& model) {
    model.bind_weights();
    return language_model(model).config();
}

class Comparison {
public:
    Comparison(const RunOptions& options, Monitor& monitor)
        : monitor_(&monitor),
          workload_(open_workload(options, monitor)),
          saved_(open_reference(options, language_model(*workload_.model).config())),
          rows_(choose_rows(options, workload_.data.rows, saved_)),
          batch_(bound_config(*workload_.model), rows_),
          candidate_(*workload_.model, batch_, workload_.config.device.open(monitor),
                     {.alignment = options.alignment,
                      .policy = workload_.config.plan.policy,
                      .sparsity = workload_.config.plan.sparsity,
                      .frozen = frozen_parameters(workload_.config.plan, *workload_.model, false)},
                     options.seed) {
        if (!saved_) {
            const DeviceOptions cpu{.threads = options.threads};
            // Both sides have the same pruned weights, so that only their arithmetic differs.
            fp32_.emplace(*workload_.model, batch_, find_backend("cpu", cpu).open(cpu),
                          CompileOptions{.sparsity = {.transposed = workload_.config.plan.sparsity.transposed}},
                          options.seed);
        }
        const Planner planner(workload_, monitor);
        planner.check_policy(*planner.compile({Purpose::Predict}).report.plan, monitor);
    }

    ParityResult run() {
        require_fit();
        ParityResult result;
        for (const Row& row : rows_) {
            result.tokens += std::ssize(row.ids);
        }
        const Index head = std::ssize(batch_.stages()) - 1;
        const Index stages = saved_ && !saved_->has_logits() ? head : head + 1;
        if (stages == head) {
            monitor_->warn(
                fmt::format("{}: it has no logits, so the head is not compared", workload_.config.recorded.reference));
        }
        const Stopwatch stopwatch;
        std::optional<Distance> previous;
        for (Index stage = 0; stage < stages; ++stage) {
            Distance distance = stage == head ? compare_head(stage) : compare_states(stage);
            if (previous && stage < head - 1) {
                distance.allow_for(*previous);
            }
            const Plan& plan = *candidate_.plans()[stage];
            result.layers.push_back({batch_.stages()[stage].name, distance.error(),
                                     workload_.config.recorded.tolerance.value_or(tolerance_of(plan))});
            result.emulated = result.emulated || plan.is_emulated();
            previous = std::move(distance);
            monitor_->progress({"compare layers", Progress::Unit::Cases, stage + 1, stages, stopwatch.seconds()});
        }
        for (const std::string& warning : candidate_.device().warnings()) {
            monitor_->warn(warning);
        }
        return result;
    }

private:
    /// The sides take turns with a stage's arenas, but both keep what they carry into and out of it.
    void require_fit() {
        for (Index stage = 0; stage < std::ssize(batch_.stages()); ++stage) {
            const PlanPtr& plan = candidate_.plans()[stage];
            const PlanReport report = Planner(workload_, *monitor_).gather({plan}, {{}}).report;
            const bool on_gpu = plan->device.has_own_memory();
            const Index in_fp32 = fp32_ ? fp32_->plans()[stage]->total_bytes() : 0;
            const Index process = report.process_bytes +
                                  std::max<Index>(0, in_fp32 - (on_gpu ? 0 : plan->total_bytes())) +
                                  2 * carried_bytes(stage);
            if (const Index needed = on_gpu ? report.device_bytes : process; needed > report.budget_bytes) {
                throw unmet("{}: {} alone needs {} (predicted), and there is {}; a smaller --batch or --seq shrinks "
                            "its activations",
                            workload_.model->config_path().string(), batch_.stages()[stage].name, format_bytes(needed),
                            format_bytes(report.budget_bytes));
            }
        }
    }

    [[nodiscard]] Index carried_bytes(Index stage) const {
        Index floats = 0;
        for (const auto& [name, shape] : batch_.carried_into(stage)) {
            floats += shape.elements();
        }
        const Graph& graph = candidate_.plans()[stage]->graph;
        for (const Output& output : graph.outputs()) {
            floats += graph[output.value].type.shape.elements();
        }
        return floats * Index{sizeof(float)};
    }

    /// Runs a stage on both sides, and leaves the reference's states for the candidate's next stage to read.
    void compare(Index stage, std::span<const std::int32_t> window, Index first_column, Index columns,
                 Distance& distance) {
        std::vector<float>& actual = candidate_.run(stage, window, *monitor_);
        const auto against = [&](const std::vector<float>& expected) {
            distance.add(actual, expected, columns);
            actual = expected;
        };
        if (fp32_) {
            against(fp32_->run(stage, window, *monitor_));
        } else if (saved_) {
            against(saved_->read(stage, batch_.states_of(stage).type.shape, first_column));
        }
    }

    Distance compare_states(Index stage) {
        const Shape& shape = batch_.states_of(stage).type.shape;
        Distance distance(rows_, shape);
        compare(stage, batch_.own_window(), 0, shape.columns(), distance);
        return distance;
    }

    Distance compare_head(Index stage) {
        const Index vocabulary = language_model(*workload_.model).config().vocabulary_size;
        Distance distance(rows_, batch_.states_of(stage).type.shape);
        std::vector<std::int32_t> window(batch_.own_window().size());
        for (Index first = 0; first < vocabulary; first += std::ssize(window)) {
            const Index count = std::min(std::ssize(window), vocabulary - first);
            std::iota(window.begin(), window.begin() + count, static_cast<std::int32_t>(first));
            compare(stage, window, first, count, distance);
        }
        return distance;
    }

    Monitor* monitor_;
    Workload workload_;
    std::optional<SavedStates> saved_;
    std::vector<Row> rows_;
    StagedBatch batch_;
    StreamedModel candidate_;
    std::optional<StreamedModel> fp32_; ///< Unless states were saved.
};

} // namespace

ParityResult check_parity(const RunOptions& options, Monitor& monitor) {
    if (options.reference.empty()) {
        require_data(options);
    }
    RunOptions padded = options;
    if (std::exchange(padded.pack, false)) {
        monitor.warn("--pack changes nothing, since parity compares records that each have a row of their own");
    }
    return Comparison(padded, monitor).run();
}

} // namespace vernier
