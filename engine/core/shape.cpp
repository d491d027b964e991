#include "engine/core/shape.h"

#include "engine/core/error.h"

#include <fmt/format.h>

namespace vernier {

Shape::Shape(std::vector<Index> extents) : extents_(std::move(extents)) {
    for (const Index extent : extents_) {
        if (extent < 0) {
            throw bad_input("shape {} has a negative extent", to_string(*this));
        }
        elements_ = checked_product(elements_, extent);
    }
}

Shape Shape::without_last() const {
    ensure(rank() > 0, "a scalar has no last axis");
    return Shape(std::vector<Index>(extents_.begin(), extents_.end() - 1));
}

Shape Shape::with_appended(Index extent) const {
    std::vector<Index> extents = extents_;
    extents.push_back(extent);
    return Shape(std::move(extents));
}

Index TensorType::bytes() const {
    const Index elements = checked_product(shape.elements(), size_of(dtype));
    return is_scaled(dtype) ? scale_offset(elements) + scale_bytes : elements;
}

std::string to_string(const Shape& shape) {
    return fmt::format("[{}]", fmt::join(shape.extents(), ", "));
}

std::string to_string(const TensorType& type) {
    return fmt::format("{}{}", name_of(type.dtype), to_string(type.shape));
}

} // namespace vernier
