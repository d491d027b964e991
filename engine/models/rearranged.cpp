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

BlockSource columns_of(BlockSource matrix, Index width, std::function<Index(Index)> column_of) {
    return [matrix = std::move(matrix), width, column_of = std::move(column_of)](Index first, DType dtype,
                                                                                 std::span<std::byte> to) {
        std::vector<float> values(elements_in(dtype, std::ssize(to)));
        std::vector<float> row(width);
        for (Index i = 0; i < std::ssize(values); ++i) {
            const Index column = (first + i) % width;
            if (i == 0 || column == 0) {
                matrix(first + i - column, DType::F32, std::as_writable_bytes(std::span(row)));
            }
            values[i] = row[column_of(column)];
        }
        convert(DType::F32, std::as_bytes(std::span(values)), dtype, to);
    };
}

StoredTensor joined(std::vector<StoredTensor> parts, Index run, Shape shape) {
    StoredTensor whole = std::ranges::max(parts, {}, &StoredTensor::bytes); // It has the widest type.
    whole.shape = std::move(shape);
    whole.parts = parts;
    whole.restore = [parts = std::make_shared<const std::vector<StoredTensor>>(std::move(parts)),
                     run](const BlockSource& /*first*/) -> BlockSource {
        return [=](Index first, DType dtype, std::span<std::byte> to) {
            while (!to.empty()) {
                const Index count = std::min(run - first % run, elements_in(dtype, std::ssize(to)));
                (*parts)[first / run % std::ssize(*parts)].read(first / run / std::ssize(*parts) * run + first % run,
                                                                dtype, to.first(bytes_for(dtype, count)));
                to = to.subspan(bytes_for(dtype, count));
                first += count;
            }
        };
    };
    return whole;
}

BlockSource mapped(BlockSource values, std::function<double(double)> function) {
    return [values = std::move(values), function = std::move(function)](Index first, DType dtype,
                                                                        std::span<std::byte> to) {
        std::vector<double> results(elements_in(dtype, std::ssize(to)));
        values(first, DType::F64, std::as_writable_bytes(std::span(results)));
        std::ranges::transform(results, results.begin(), function);
        convert(DType::F64, std::as_bytes(std::span(results)), dtype, to);
    };
}

} // namespace vernier
