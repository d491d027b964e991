#include "engine/models/rearranged.h"

#include <algorithm>
#include <memory>

namespace vernier {

BlockSource rows_of(BlockSource table, Index width, std::function<Index(Index)> row_of) {
    return [table = std::move(table), width, row_of = std::move(row_of)](Index first, DType dtype,
                                                                         std::span<std::byte> to) {
        while (!to.empty()) {
            const Index count = std::min(width - first % width, elements_in(dtype, std::ssize(to)));
            table(row_of(first / width) * width + first % width, dtype, to.first(bytes_for(dtype, count)));
            to = to.subspan(bytes_for(dtype, count));
            first += count;
        }
    };
}

BlockSource transposed(const BlockSource& matrix, const Shape& shape) {
    const auto turned = std::make_shared<std::vector<float>>(shape.elements());
    std::vector<float> row(shape.columns());
    for (Index r = 0; r < shape.rows(); ++r) {
        matrix(r * shape.columns(), DType::F32, std::as_writable_bytes(std::span(row)));
        for (Index column = 0; column < shape.columns(); ++column) {
            (*turned)[column * shape.rows() + r] = row[column];
        }
    }
    return [turned](Index first, DType dtype, std::span<std::byte> to) {
        convert(DType::F32, std::as_bytes(std::span(*turned).subspan(first, elements_in(dtype, std::ssize(to)))), dtype,
                to);
    };
}

BlockSource plus(BlockSource values, double addend) {
    return [values = std::move(values), addend](Index first, DType dtype, std::span<std::byte> to) {
        std::vector<double> sums(elements_in(dtype, std::ssize(to)));
        values(first, DType::F64, std::as_writable_bytes(std::span(sums)));
        std::ranges::for_each(sums, [=](double& sum) { sum += addend; });
        convert(DType::F64, std::as_bytes(std::span(sums)), dtype, to);
    };
}

} // namespace vernier
