#pragma once

// What type inference is written with. Each check throws an Error; the graph adds the op, its module and its operands.

#include "engine/core/error.h"
#include "engine/graph/op.h"

namespace vernier::ops {

template <class... Args>
void require(bool holds, fmt::format_string<Args...> cause, Args&&... args) {
    if (!holds) {
        throw bad_input(cause, std::forward<Args>(args)...);
    }
}

inline void require_count(const Types& inputs, Index count) {
    require(std::ssize(inputs) == count, "takes {} operands", count);
}

inline void require_floats(const TensorType& type) {
    require(is_float(type.dtype) && type.shape.rank() > 0, "{} is no tensor of floats", to_string(type));
}

inline void require_type(const TensorType& type, const TensorType& expected, std::string_view what) {
    if (type != expected) {
        throw bad_input("{} must be {}", what, to_string(expected));
    }
}

/// `count` float operands of one type, which it returns.
inline TensorType require_alike(const Types& inputs, Index count) {
    require_count(inputs, count);
    require(is_float(inputs[0].dtype), "takes floats");
    for (const TensorType& input : inputs) {
        require_type(input, inputs[0], "every operand");
    }
    return inputs[0];
}

inline TensorType scalar(DType dtype) {
    return {dtype, {}};
}

/// `count` float scalars of one type, which it returns.
inline TensorType require_scalars(const Types& inputs, Index count) {
    TensorType type = require_alike(inputs, count);
    require_type(type, scalar(type.dtype), "every operand");
    return type;
}

/// One value for each column of `type`.
inline TensorType row_of(const TensorType& type) {
    return {type.dtype, {type.shape.columns()}};
}

inline double elements(const TensorType& type) {
    return static_cast<double>(type.shape.elements());
}

} // namespace vernier::ops
