#pragma once

#include "engine/core/shape.h"

namespace vernier {

/// A parameter, and the distribution that it starts from when there are no weights to load.
struct ParameterSpec {
    std::string name;
    Shape shape;
    double mean = 0;
    double deviation = 0;
    double bound = 0;           ///< If above 0, it is uniform within this of the mean, and not normal.
    Index zero_row = -1;        ///< The padding token's embedding starts as zeros.
    bool is_linear = false;     ///< The weight of a linear layer other than the head.
    bool is_projection = false; ///< One of those in a block.
    bool is_adapter = false;
    bool is_buffer = false; ///< Loaded and saved, but neither trained nor counted.
    bool by_token = false;  ///< It has a row for each token of the vocabulary.
    bool is_state = false;  ///< A buffer that the forward pass of training updates, like a running mean.
    bool is_saved = false;  ///< One of the model's own, which is trained and saved with the adapters.
    Index added_rows = 0;   ///< The last of its rows, for new tokens, which the model's files lack.
    std::string starts_as;  ///< The parameter that gives its values, if no file has it.

    /// Whether an adapter's file holds it. An adapter's buffers follow from the rest.
    [[nodiscard]] bool is_in_adapter() const { return is_saved || (is_adapter && !is_buffer); }
    /// The matrices of a layer's experts, [experts, out, in].
    [[nodiscard]] bool is_experts() const { return is_linear && shape.rank() == 3; }
    [[nodiscard]] std::string module() const { return name.substr(0, name.rfind('.')); }
};

inline Index count_elements(const std::vector<ParameterSpec>& parameters) {
    Index count = 0;
    for (const ParameterSpec& parameter : parameters) {
        count = checked_sum(count, parameter.shape.elements());
    }
    return count;
}

} // namespace vernier
