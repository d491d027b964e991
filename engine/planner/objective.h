#pragma once

#include "engine/data/micro_batch.h"
#include "engine/graph/purpose.h"
#include "engine/models/model.h"

namespace vernier {

/// The host's side of a plan's inputs, by name. The plan may lack one, which is then empty.
class Inputs {
public:
    struct Port {
        std::string_view name;
        TensorType type;
        std::span<std::byte> bytes;

        template <class T>
        [[nodiscard]] std::span<T> as() const {
            return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
        }
    };

    explicit Inputs(std::span<const Port> ports) : ports_(ports) {}

    [[nodiscard]] std::span<const Port> all() const { return ports_; }
    template <class T = std::int32_t>
    [[nodiscard]] std::span<T> get(std::string_view name) const {
        const auto found = std::ranges::find(ports_, name, &Port::name);
        return found != ports_.end() ? found->as<T>() : std::span<T>{};
    }

private:
    std::span<const Port> ports_;
};

/// What a model is trained to do: how rows become a batch, and the loss. Each is a file of train/objectives/, and a
/// line of its registry.def.
class Objective {
public:
    virtual ~Objective() = default;

    /// The model's graph with the scalar output port::loss, a sum over the targets. The trainer takes its mean over a
    /// step. `dropout` replaces the model's own rates.
    [[nodiscard]] virtual Graph build(Purpose purpose, const BatchShape& shape,
                                      std::optional<double> dropout) const = 0;
    /// Fills every input of that graph, to its capacity, and says how much of a ragged one is in use. It allocates
    /// nothing.
    virtual Counts collate(const MicroBatch& batch, const BatchShape& shape, const Inputs& inputs) const = 0;
    /// What the targets are called.
    [[nodiscard]] virtual std::string_view counted() const { return "tokens"; }
};

/// `name` is --objective. The model must outlive the result.
using MakeObjective = std::unique_ptr<Objective> (*)(const std::string& name, const Model& model);

} // namespace vernier
