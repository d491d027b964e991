#pragma once

// Eight floats at a time, loaded from any format and stored to any. Where the address is aligned, that takes 16-byte
// accesses (8 for fp8). Anywhere else, and at the end of a row, it goes element by element.

#include "kernels/cuda/floats.h"
#include "kernels/cuda/grid.h"

#include <cstring>

namespace vernier::kernels::cuda {

constexpr int per_vector = 8; ///< Elements.
constexpr int warp_columns = warp_size * per_vector;

struct Vector {
    float at[per_vector];

    __device__ float operator[](int i) const { return at[i]; }
};

/// The vector of `element(i)`.
template <class Element>
__device__ __forceinline__ Vector vector_of(Element element) {
    Vector v;
    unrolled<per_vector>([&](int i) { v.at[i] = element(i); });
    return v;
}

__device__ inline Vector operator+(const Vector& a, const Vector& b) {
    return vector_of([&](int i) { return a[i] + b[i]; });
}

/// The sum of `term(i)` over the first `count` elements.
template <class Term>
__device__ __forceinline__ float sum_of(Index count, Term term) {
    float sum = 0;
    unrolled<per_vector>([&](int i) { sum += i < count ? term(i) : 0.0F; });
    return sum;
}

// Memory

/// Eight elements as they are stored.
template <class Element>
struct Packet {
    using Word = std::conditional_t<sizeof(Element) == 1, uint2, uint4>;
    static constexpr int words = sizeof(Element) * per_vector / sizeof(Word);

    Element at[per_vector];

    __device__ static bool is_whole(const std::byte* data, Index count) {
        return count >= per_vector && reinterpret_cast<std::uintptr_t>(data) % sizeof(Word) == 0;
    }
};

template <class Element, class Widen>
__device__ __forceinline__ Vector load_as(const std::byte* from, Index count, Widen widen) {
    using Stored = Packet<Element>;
    Stored packet;
    if (Stored::is_whole(from, count)) {
        typename Stored::Word words[Stored::words];
        unrolled<Stored::words>([&](int i) { words[i] = reinterpret_cast<const typename Stored::Word*>(from)[i]; });
        memcpy(&packet, words, sizeof packet);
    } else {
        unrolled<per_vector>([&](int i) { packet.at[i] = i < count ? reinterpret_cast<const Element*>(from)[i] : 0; });
    }
    return vector_of([&](int i) { return widen(packet.at[i]); });
}

template <class Narrow>
__device__ __forceinline__ void store_as(std::byte* to, const Vector& v, Index count, Narrow narrow) {
    using Element = decltype(narrow(0.0F));
    using Stored = Packet<Element>;
    Stored packet;
    unrolled<per_vector>([&](int i) { packet.at[i] = narrow(v[i]); });
    if (Stored::is_whole(to, count)) {
        typename Stored::Word words[Stored::words];
        memcpy(words, &packet, sizeof packet);
        unrolled<Stored::words>([&](int i) { reinterpret_cast<typename Stored::Word*>(to)[i] = words[i]; });
        return;
    }
    unrolled<per_vector>([&](int i) {
        if (i < count) {
            reinterpret_cast<Element*>(to)[i] = packet.at[i];
        }
    });
}

/// `count` is how many elements there are from here on. Those beyond it are zero.
__device__ __forceinline__ Vector load(const Address& from, Index count) {
    switch (from.format) {
    case Format::F32:
    case Format::TF32:
        return load_as<float>(from.data, count, [](float x) { return x; });
    case Format::BF16:
        return load_as<std::uint16_t>(from.data, count, [](std::uint16_t x) { return from_bf16(x); });
    case Format::F16:
        return load_as<std::uint16_t>(from.data, count, [](std::uint16_t x) { return from_fp16(x); });
    default:
        const float scale = *from.scale;
        return load_as<std::uint8_t>(from.data, count,
                                     [&](std::uint8_t x) { return scale * from_fp8(from.format, x); });
    }
}

/// As if the matrix went on with zeros.
__device__ __forceinline__ Vector load_padded(const Matrix& from, Index row, Index column) {
    return row < from.rows && column < from.columns ? load(from.at(row, column), from.columns - column) : Vector{};
}

__device__ inline void add_to(std::int64_t& total, float count) {
    if (count > 0) {
        atomicAdd(reinterpret_cast<unsigned long long*>(&total), static_cast<unsigned long long>(count));
    }
}

__device__ inline void count_losses(Tally& tally, const Vector& meant, const Vector& kept, Index count) {
    add_to(tally.underflowed, sum_of(count, [&](int i) { return meant[i] != 0 && kept[i] == 0 ? 1.0F : 0.0F; }));
    add_to(tally.overflowed,
           sum_of(count, [&](int i) { return is_finite(meant[i]) && !is_finite(kept[i]) ? 1.0F : 0.0F; }));
}

/// In fp32 or in 16 bits.
__device__ __forceinline__ void store(const Address& to, const Vector& v, Index count) {
    if (to.tally != nullptr) {
        count_losses(*to.tally, v, vector_of([&](int i) { return rounded(to.format, v[i]); }), count);
    }
    if (!to) {
        return;
    }
    if (to.format == Format::BF16) {
        store_as(to.data, v, count, [](float x) { return to_bf16(x); });
    } else if (to.format == Format::F16) {
        store_as(to.data, v, count, [](float x) { return to_fp16(x); });
    } else {
        store_as(to.data, v, count, [](float x) { return x; });
    }
}

/// In any format. It is much more code than store(), so only the kernels that feed a product use it.
__device__ __forceinline__ void store_any(const Address& to, const Vector& v, Index count) {
    if (to.format <= Format::F16) {
        store(to, to.format == Format::TF32 ? vector_of([&](int i) { return to_tf32(v[i]); }) : v, count);
        return;
    }
    const float inverse = 1 / *to.scale;
    const auto narrow = [&](float x) { return to_fp8(to.format, x * inverse); };
    if (to.tally != nullptr) {
        count_losses(*to.tally, v, vector_of([&](int i) { return from_fp8(to.format, narrow(v[i])); }), count);
    }
    store_as(to.data, v, count, narrow);
}

// Kernels with a thread for each vector of a matrix

inline Grid vector_grid(Index rows, Index columns) {
    return {ceil_div(rows * ceil_div(columns, per_vector), block_threads)};
}

/// This thread's vector.
struct Place {
    Index row, column;
    Index count; ///< Of the elements from here to the end of the row.
    bool exists;

    __device__ Place(Index rows, Index columns) {
        const Index per_row = ceil_div(columns, per_vector);
        row = rows == 1 ? 0 : grid_thread() / per_row;
        column = (grid_thread() - row * per_row) * per_vector;
        count = columns - column;
        exists = row < rows && count > 0;
    }
};

/// The shared memory that across_warps() needs.
constexpr Index across_warps_bytes = block_threads * sizeof(Vector);

/// Adds up the vectors of the same lane in every warp of a block, in order. The first warp gets the sums.
__device__ inline Vector across_warps(Vector v) {
    auto* shared = shared_memory<float>();
    unrolled<per_vector>([&](int i) { shared[i * block_threads + thread()] = v[i]; });
    __syncthreads();
    for (int other = 1; warp() == 0 && other < block_warps; ++other) {
        v = v + vector_of([&](int i) { return shared[i * block_threads + other * warp_size + lane()]; });
    }
    return v;
}

} // namespace vernier::kernels::cuda
