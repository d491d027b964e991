#include "engine/models/derived_weights.h"

#include "engine/models/rearranged.h"
#include "engine/nn/decoder.h"

#include <algorithm>

namespace vernier {
namespace {

BlockSource holding(std::vector<double> values) {
    return [values = std::move(values)](Index first, DType dtype, std::span<std::byte> to) {
        convert(DType::F64, std::as_bytes(std::span(values).subspan(first, elements_in(dtype, std::ssize(to)))), dtype,
                to);
    };
}

void for_each_row(const BlockSource& matrix, const Shape& shape,
                  const std::function<void(Index, std::span<const double>)>& visit) {
    std::vector<double> row(shape.columns());
    for (Index i = 0; i < shape.rows(); ++i) {
        matrix(i * shape.columns(), DType::F64, std::as_writable_bytes(std::span(row)));
        visit(i, row);
    }
}

std::vector<double> mean_row(const BlockSource& table, const Shape& shape) {
    std::vector<double> mean(shape.columns());
    for_each_row(table, shape, [&](Index /*token*/, std::span<const double> row) {
        std::ranges::transform(mean, row, mean.begin(), [&](double sum, double value) {
            return sum + value / static_cast<double>(shape.rows());
        });
    });
    return mean;
}

/// With a row of `others` in place of each for which `other_of` is not negative. The rest stay as they are, even in
/// blocks.
BlockSource replacing_rows(BlockSource table, Index width, std::vector<double> others,
                           std::function<Index(Index)> other_of) {
    return [table = std::move(table), width, others = holding(std::move(others)),
            other_of = std::move(other_of)](Index first, DType dtype, std::span<std::byte> to) {
        while (!to.empty()) {
            const Index count = std::min(width - first % width, elements_in(dtype, std::ssize(to)));
            const std::span part = to.first(bytes_for(dtype, count));
            const Index other = other_of(first / width);
            other >= 0 ? others(other * width + first % width, dtype, part) : table(first, dtype, part);
            to = to.subspan(part.size());
            first += count;
        }
    };
}

class DerivedWeights {
public:
    DerivedWeights(const DecoderConfig& config, const StoredTensors& stored, WeightSource weights)
        : config_(&config), lora_(config.lora.value_or(Lora{})), stored_(&stored), weights_(std::move(weights)) {
        for (const ParameterSpec& spec : decoder_parameters(config)) {
            specs_.emplace(spec.name, spec);
        }
    }

    BlockSource operator()(const ParameterSpec& asked) const {
        const ParameterSpec& spec = specs_.at(asked.name);
        if (!spec.is_adapter) {
            return lora_.token_modules.contains(spec.module()) ? without_trained_rows(spec) : own(spec);
        }
        const auto weight_beside = [&](std::string_view ending) -> const ParameterSpec& {
            return specs_.at(spec.name.substr(0, spec.name.size() - ending.size()) + "weight");
        };
        if (stored_->contains(spec.name)) {
            return weights_(spec);
        }
        if (spec.name.ends_with(Lora::token_selector)) {
            return selector(spec.shape);
        }
        if (spec.name.ends_with(Lora::token_rows)) {
            return rows_of(own(weight_beside(Lora::token_rows)), spec.shape.columns(),
                           [tokens = lora_.tokens](Index row) { return tokens[row]; });
        }
        if (spec.name.ends_with(Lora::squared_norms)) {
            return norms(weight_beside(Lora::squared_norms), 2);
        }
        return spec.name.ends_with(Lora::magnitude) ? norms(weight_beside(Lora::magnitude), 1) : weights_(spec);
    }

private:
    [[nodiscard]] BlockSource own(const ParameterSpec& spec) const {
        const auto stored = stored_->find(spec.name);
        if (stored == stored_->end()) {
            return spec.starts_as.empty() ? weights_(spec) : own(specs_.at(spec.starts_as));
        }
        return grown(stored->second, spec);
    }

    [[nodiscard]] BlockSource grown(const StoredTensor& tensor, const ParameterSpec& spec) const {
        if (tensor.shape == spec.shape) {
            return tensor.elements();
        }
        const Index rows = tensor.shape.rows();
        const Index width = tensor.shape.columns();
        const std::vector<double> mean = mean_row(tensor.elements(), tensor.shape);
        // A frozen table is grown again each time the adapter is opened, and the pieces are not known then.
        const bool is_trained = !config_->lora || spec.is_saved || lora_.token_modules.contains(spec.module());
        std::vector<double> added;
        for (Index token = rows; token < spec.shape.rows(); ++token) {
            std::vector<std::int32_t> pieces = is_trained && config_->pieces_of_tokens.contains(token)
                                                   ? config_->pieces_of_tokens.at(token)
                                                   : std::vector<std::int32_t>{};
            std::erase_if(pieces, [&](Index piece) { return piece >= rows; });
            const BlockSource own = rows_of(tensor.elements(), width, [&](Index i) { return pieces[i]; });
            std::ranges::copy(pieces.empty() ? mean : mean_row(own, {std::ssize(pieces), width}),
                              std::back_inserter(added));
        }
        return replacing_rows(tensor.elements(), width, std::move(added), [rows](Index token) { return token - rows; });
    }

    [[nodiscard]] BlockSource without_trained_rows(const ParameterSpec& spec) const {
        return replacing_rows(own(spec), spec.shape.columns(), std::vector<double>(spec.shape.columns()),
                              [tokens = std::set(lora_.tokens.begin(), lora_.tokens.end())](Index token) {
                                  return tokens.contains(token) ? 0 : -1;
                              });
    }

    [[nodiscard]] BlockSource selector(const Shape& shape) const {
        return [tokens = lora_.tokens, width = shape.columns()](Index first, DType dtype, std::span<std::byte> to) {
            std::vector<float> ones(elements_in(dtype, std::ssize(to)));
            for (Index i = 0; i < std::ssize(ones); ++i) {
                ones[i] = tokens[(first + i) % width] == (first + i) / width ? 1 : 0;
            }
            convert(DType::F32, std::as_bytes(std::span(ones)), dtype, to);
        };
    }

    [[nodiscard]] BlockSource norms(const ParameterSpec& weight, double power) const {
        std::vector<double> values = squared_norms(own(weight), weight.shape, config_->weights_are_in_by_out);
        std::ranges::transform(values, values.begin(), [&](double square) { return std::pow(square, power / 2); });
        return holding(std::move(values));
    }

    const DecoderConfig* config_;
    Lora lora_;
    const StoredTensors* stored_;
    WeightSource weights_;
    std::map<std::string, ParameterSpec> specs_;
};

} // namespace

WeightSource with_derived_weights(const DecoderConfig& config, const StoredTensors& stored, WeightSource weights) {
    if (!config.lora && config.added_tokens == 0) {
        return weights;
    }
    return DerivedWeights(config, stored, std::move(weights));
}

std::vector<double> squared_norms(const BlockSource& weight, const Shape& shape, bool is_in_by_out) {
    std::vector<double> sums(is_in_by_out ? shape.columns() : shape.rows());
    for_each_row(weight, shape, [&](Index i, std::span<const double> row) {
        for (Index j = 0; j < std::ssize(row); ++j) {
            sums[is_in_by_out ? j : i] += row[j] * row[j];
        }
    });
    return sums;
}

} // namespace vernier
