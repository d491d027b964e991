#include "engine/core/index.h"

#include "engine/core/error.h"

namespace vernier {
namespace {

constexpr Index largest_size = Index{1} << 60;

} // namespace

Index checked_product(Index a, Index b) {
    Index product = 0;
    if (__builtin_mul_overflow(a, b, &product) || product > largest_size) {
        throw bad_input("a size of {} x {} is too large to address", a, b);
    }
    return product;
}

Index checked_sum(Index a, Index b) {
    Index sum = 0;
    if (__builtin_add_overflow(a, b, &sum) || sum > largest_size) {
        throw bad_input("a size of {} + {} is too large to address", a, b);
    }
    return sum;
}

} // namespace vernier
