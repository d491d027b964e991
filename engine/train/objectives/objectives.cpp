#include "engine/train/objectives/objectives.h"

#include "engine/data/examples.h"
#include "engine/models/network_model.h"

#include <numeric>

namespace vernier {

#define OBJECTIVE(name) extern const ObjectiveKind name;
namespace objectives {
#include "engine/train/objectives/registry.def"
} // namespace objectives
#undef OBJECTIVE

namespace {

/// The loss that a network's author wrote into it.
class NetworkLoss final : public Objective {
public:
    explicit NetworkLoss(const network::ShapedNetwork& shaped) : shaped_(&shaped) {}

    [[nodiscard]] Graph build(Purpose purpose, const BatchShape& shape, std::optional<double> dropout) const override {
        return network::lower(*shaped_, {purpose, shape.rows, dropout});
    }

    /// Repeats with no loss fill the batch up, and not zeros, because a batch norm sees them.
    Counts collate(const MicroBatch& batch, const BatchShape& /*shape*/, const Ports& inputs) const override {
        for (const Ports::Port& input : inputs.all()) {
            const Index places = input.type.shape[0];
            const Index bytes = input.type.bytes() / places;
            for (Index i = 0; i < places; ++i) {
                write_example(batch.rows[i % std::ssize(batch.rows)], i < std::ssize(batch.rows) && !batch.is_idle,
                              input, input.bytes.subspan(i * bytes, bytes));
            }
        }
        return {};
    }

    [[nodiscard]] std::string_view counted() const override { return "targets"; }

private:
    static void write_example(const Row& row, bool is_own, const Ports::Port& input, std::span<std::byte> to) {
        const Ports::Port place{.bytes = to};
        const std::span integers = place.as<std::int32_t>();
        if (input.name.starts_with(port::counting)) {
            std::iota(integers.begin(), integers.end(), 0);
        } else if (input.name == port::present) {
            place.as<float>()[0] = is_own ? 1 : 0;
        } else if (input.name == port::targets && !is_own) {
            std::ranges::fill(integers, no_label);
        } else {
            const StoredArray& array = input.name == port::targets
                                           ? row.examples->labels()
                                           : row.examples->array(input.name.substr(port::data.size()));
            const Index first = row.index * std::ssize(integers);
            input.type.dtype == DType::I32 ? array.read(first, integers) : array.read(first, place.as<float>());
        }
    }

    const network::ShapedNetwork* shaped_;
};

std::unique_ptr<Objective> network_loss(const network::ShapedNetwork& shaped) {
    return std::make_unique<NetworkLoss>(shaped);
}

} // namespace

const Objectives& registered_objectives() {
#define OBJECTIVE(name) &objectives::name,
    static const std::vector kinds{
#include "engine/train/objectives/registry.def"
    };
#undef OBJECTIVE
    static const Objectives all{kinds, network_loss};
    return all;
}

} // namespace vernier
