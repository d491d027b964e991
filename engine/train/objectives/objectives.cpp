#include "engine/train/objectives/objectives.h"

#include "engine/core/strings.h"
#include "engine/data/examples.h"
#include "engine/models/open_model.h"

#include <fmt/format.h>

#include <numeric>

namespace vernier {

#define OBJECTIVE(name) std::unique_ptr<Objective> name(const DecoderConfig& model);
namespace objectives {
#include "engine/train/objectives/registry.def"
} // namespace objectives
#undef OBJECTIVE

namespace {

#define OBJECTIVE(name) std::pair{std::string_view(#name), &objectives::name},
constexpr std::array registered_objectives{
#include "engine/train/objectives/registry.def"
};
#undef OBJECTIVE

/// The loss that a network's author wrote into it.
class NetworkLoss final : public Objective {
public:
    explicit NetworkLoss(const network::ShapedNetwork& shaped) : shaped_(&shaped) {}

    [[nodiscard]] Graph build(Purpose purpose, const BatchShape& shape, std::optional<double> dropout) const override {
        return network::lower(*shaped_, {purpose, shape.rows, dropout});
    }

    /// Repeats with no loss fill the batch up, and not zeros, because a batch norm sees them.
    Counts collate(const MicroBatch& batch, const BatchShape& /*shape*/, const Inputs& inputs) const override {
        for (const Inputs::Port& input : inputs.all()) {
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
    static void write_example(const Row& row, bool is_own, const Inputs::Port& input, std::span<std::byte> to) {
        const Inputs::Port place{.bytes = to};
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

} // namespace

std::unique_ptr<Objective> make_objective(const std::string& name, const Model& model) {
    if (const network::ShapedNetwork* shaped = network_of(model)) {
        return std::make_unique<NetworkLoss>(*shaped);
    }
    std::vector<std::string_view> known;
    for (const auto& [each, make] : registered_objectives) {
        if (name.empty() || name == each) {
            return make(language_model(model).config());
        }
        known.push_back(each);
    }
    throw bad_input("--objective: expected {}, found '{}'", fmt::join(known, " or "), excerpt(name));
}

} // namespace vernier
