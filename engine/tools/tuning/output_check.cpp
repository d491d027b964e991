#include "engine/tools/tuning/output_check.h"

#include "engine/core/rounding.h"
#include "engine/runtime/transfer.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

std::vector<float> read_block(Stream& stream, BufferView tensor, DType dtype, Index first, Index count) {
    std::vector<std::byte> stored(count * size_of(dtype));
    stream.download(tensor.part(first * size_of(dtype), std::ssize(stored)), stored);
    stream.wait();
    std::vector<float> values(count);
    convert(dtype, stored, DType::F32, std::as_writable_bytes(std::span(values)));
    return values;
}

double difference(Stream& stream, const TensorType& type, BufferView actual, BufferView expected) {
    double errors = 0;
    double squares = 0;
    for (Index first = 0; first < type.shape.elements(); first += block_elements) {
        const Index count = std::min(block_elements, type.shape.elements() - first);
        const std::vector<float> got = read_block(stream, actual, type.dtype, first, count);
        const std::vector<float> wanted = read_block(stream, expected, type.dtype, first, count);
        for (Index i = 0; i < count; ++i) {
            if (std::isfinite(got[i]) != std::isfinite(wanted[i])) {
                return HUGE_VAL;
            }
            if (const double x = wanted[i]; std::isfinite(x)) {
                errors += (got[i] - x) * (got[i] - x);
                squares += x * x;
            }
        }
    }
    return errors == 0 ? 0 : std::sqrt(errors / squares);
}

} // namespace

/// The rounding errors of a sum of n terms add like a random walk, to below sqrt(n) of the accumulator's unit roundoff
/// u, and an op is at most four sums deep. Elementary functions add 32 u. Then a value that is stored or multiplied in
/// a narrow type may fall on the other side of a rounding, which costs 2 u of that type, in each of two places.
double reordering_tolerance(const Op& op, const Signature& types) {
    Index terms = 1;
    for (const TensorType& input : types.inputs) {
        terms = std::max({terms, input.shape.rows(), input.shape.columns()});
    }
    const auto roundoff = [](DType dtype) { return format_of(is_scaled(dtype) ? DType::E5M2 : dtype).unit_roundoff(); };
    double narrowest = op.rounds_inside() ? roundoff(types.arithmetic.input) : 0;
    for (const TensorType& output : types.outputs) {
        narrowest = std::max(narrowest, roundoff(output.dtype));
    }
    return 4 * std::sqrt(static_cast<double>(terms)) * roundoff(types.arithmetic.accumulation) +
           32 * roundoff(DType::F32) + 4 * narrowest;
}

double largest_difference(Stream& stream, const Types& types, const Buffers& actual, const Buffers& expected) {
    double largest = 0;
    for (Index i = 0; i < std::ssize(types); ++i) {
        largest = std::max(largest, difference(stream, types[i], actual[i], expected[i]));
    }
    return largest;
}

} // namespace vernier
