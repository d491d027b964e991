#pragma once

#include "engine/data/micro_batch.h"
#include "engine/data/run_data.h"
#include "engine/graph/purpose.h"
#include "engine/models/language_model.h"
#include "engine/nn/network/inference.h"
#include "engine/options/options.h"
#include "engine/results/metrics.h"
#include "engine/runtime/communicator.h"

#include <unordered_map>

namespace vernier {

/// The host's side of a plan's inputs or outputs, by name. The plan may lack one, which is then empty.
class Ports {
public:
    struct Port {
        std::string name;
        TensorType type;
        std::span<std::byte> bytes;

        template <class T>
        [[nodiscard]] std::span<T> as() const {
            return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
        }
    };

    explicit Ports(std::span<const Port> ports) : ports_(ports) {}

    [[nodiscard]] std::span<const Port> all() const { return ports_; }
    template <class T = std::int32_t>
    [[nodiscard]] std::span<T> get(std::string_view name) const {
        const auto found = std::ranges::find(ports_, name, &Port::name);
        return found != ports_.end() ? found->as<T>() : std::span<T>{};
    }

private:
    std::span<const Port> ports_;
};

/// What an objective has measured of the model as the run began. It is stored with the run.
struct Reference {
    /// Of the chosen and the rejected answer, by a hash of their row.
    std::unordered_map<std::uint64_t, std::array<float, 2>> log_probs;
    /// Whether training leaves no way back to that model, so that all must be measured before the first step.
    bool is_measured_ahead = true;

    static constexpr Index bytes_per_row = 56;
};

/// The means to run the model forward before a step or a batch of an evaluation. Every rank does that with all the
/// rows.
struct Rehearsal {
    using Collate = std::function<Counts(const Ports&)>;

    BatchShape shape;
    Communicator* group;
    /// Runs the plan as far as the outputs that begin with port::measured, and returns those.
    std::function<Ports(const Collate&)> forward;
    bool is_for_reference = false; ///< The step comes later, so only its Reference can be measured.
};

/// What a model is trained to do: how rows become a batch, and the loss. Each is a file of train/objectives/, and a
/// line of its registry.def.
class Objective {
public:
    virtual ~Objective() = default;

    /// The model's graph with the scalar output port::loss, a sum over what count() counts. The trainer takes its mean
    /// over a step. `dropout` replaces the model's own rates.
    [[nodiscard]] virtual Graph build(Purpose purpose, const BatchShape& shape,
                                      std::optional<double> dropout) const = 0;
    /// Fills every input of that graph, to its capacity, and says how much of a ragged one is in use. It allocates
    /// nothing.
    virtual Counts collate(const MicroBatch& batch, const BatchShape& shape, const Ports& inputs) const = 0;
    [[nodiscard]] virtual Index count(std::span<const Row> rows) const { return count_targets(rows); }
    /// What the targets are called.
    [[nodiscard]] virtual std::string_view counted() const { return "tokens"; }

    /// Finds out whatever collate() needs to know of the model, for these rows.
    virtual void rehearse(std::span<const Row> /*rows*/, const Rehearsal& /*rehearsal*/) {}
    /// Null if it has none.
    [[nodiscard]] virtual Reference* reference() { return nullptr; }
    /// A frozen model that is a part of its graph. Null if there is none.
    [[nodiscard]] virtual Model* teacher() const { return nullptr; }

    [[nodiscard]] virtual std::span<const std::string_view> metrics() const { return {}; }
    /// Adds a micro-batch's part to those, from the outputs that begin with port::measured.
    virtual void measure(const MicroBatch& /*batch*/, const Ports& /*outputs*/, MetricSums& /*sums*/) const {}
};

/// What an objective is made from. The model must outlive it.
struct ObjectiveSetup {
    const RunOptions& given; ///< As the user had them.
    RunOptions& options;     ///< To be recorded, so it fills in the defaults of its own.
    LanguageModel& model;
    const RunData& data; ///< It has no rows if none are named.
    Monitor& monitor;
};

template <class Concrete>
std::unique_ptr<Objective> make_objective(const ObjectiveSetup& setup) {
    return std::make_unique<Concrete>(setup);
}

/// One value of --objective.
struct ObjectiveKind {
    std::string_view name;
    std::unique_ptr<Objective> (*make)(const ObjectiveSetup&);
    RowForm form = RowForm::Examples;
    std::vector<std::string_view> options; ///< The keys of those that not every objective takes.
    double rate_factor = 1;                ///< Its usual learning rate, over that of supervised tuning.
};

struct Objectives {
    std::vector<const ObjectiveKind*> kinds; ///< Where several would do, the earliest is taken.
    /// A graph file holds its own loss.
    std::unique_ptr<Objective> (*for_network)(const network::ShapedNetwork&);

    /// The one that --objective names, or that alone takes an option which is set. Null if the data is to decide.
    [[nodiscard]] const ObjectiveKind* asked_for(const RunOptions& options) const;
    /// The one asked for, or else the first for such rows. Throws an Error if an option of another is set.
    [[nodiscard]] const ObjectiveKind& choose(const RunOptions& options, RowForm form) const;
    /// Those that can learn from such records, with the usual one first.
    [[nodiscard]] std::vector<std::string> names_for(RowForm records) const;
};

} // namespace vernier
