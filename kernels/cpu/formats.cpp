#include "kernels/cpu/formats.h"

#include "kernels/cpu/isa_kernels.h"

namespace vernier::kernels::VERNIER_ISA {
namespace {

using Bytes = std::uint8_t __attribute__((vector_size(lanes)));

/// Copies `count` elements of a vector. A whole one has a size that is known at compile time, and takes no call.
template <class Vector>
void copy_lanes(void* to, const void* from, Index count) {
    if (count == lanes) {
        std::memcpy(to, from, sizeof(Vector));
    } else {
        std::memcpy(to, from, count * sizeof(Vector) / lanes);
    }
}

Words encode_fp8(Format format, float scale, Floats v) {
    const Floats elements = v * (1 / scale);
    return format == Format::E4M3 ? E4m3::encode(elements) : E5m2::encode(elements);
}

Floats decode_fp8(Format format, float scale, Words bits) {
    return (format == Format::E4M3 ? E4m3::decode(bits) : E5m2::decode(bits)) * scale;
}

Floats as_stored(Format format, float scale, Floats v) {
    return format > Format::F16 ? decode_fp8(format, scale, encode_fp8(format, scale, v)) : rounded(format, v);
}

void count_losses(Tally& tally, Floats meant, Floats stored) {
    add_atomically(tally.underflowed, count_lanes(meant != 0 && stored == 0));
    add_atomically(tally.overflowed, count_lanes(abs(meant) < infinity && !(abs(stored) < infinity)));
}

} // namespace

Floats load_slowly(Input from, Index count) {
    if (from.format > Format::F16) {
        Bytes bytes{};
        copy_lanes<Bytes>(&bytes, from.data, count);
        return decode_fp8(from.format, from.scale, widen(__builtin_convertvector(bytes, Halves)));
    }
    const Halves h = load_halves(from.data, count);
    return from.format == Format::BF16 ? from_bits(widen(h) << 16U) : from_fp16(h);
}

void store_slowly(Output to, Floats v, Index count) {
    v = first_lanes(v, count);
    if (to.tally != nullptr) {
        count_losses(*to.tally, v, as_stored(to.format, to.scale, v));
    }
    if (to.format > Format::F16) {
        const Bytes bytes = __builtin_convertvector(narrow(encode_fp8(to.format, to.scale, v)), Bytes);
        copy_lanes<Bytes>(to.data, &bytes, count);
    } else {
        store_halves(to.data, to.format == Format::BF16 ? to_bf16_exactly(v) : to_fp16(v), count);
    }
}

void copy(Input x, Output y, Index n) {
    assuming(x.format, true, [=](auto source) {
        if (y.format == Format::BF16 && y.tally == nullptr) {
            return for_each_vector(n, [=](Index i, Index count) {
                store_halves(y.data + 2 * i, to_bf16_exactly(load(source(x) + i, count)), count);
            });
        }
        assuming(y.format, y.tally == nullptr, [=](auto target) {
            for_each_vector(n, [=](Index i, Index count) { store(target(y) + i, load(source(x) + i, count), count); });
        });
    });
}

void round(Input x, Format format, float scale, float* y, Index n) {
    for_each_vector(n,
                    [=](Index i, Index count) { store(y + i, as_stored(format, scale, load(x + i, count)), count); });
}

float stats(Input x, Index n, std::int32_t* bins) {
    // Neighbours often share an exponent. With counts of their own, they do not wait for each other's increment.
    constexpr Index copies = 4;
    std::int32_t counts[copies][exponent_bins] = {};
    Floats largest{};
    for_each_vector(n, [&](Index i, Index count) {
        const Floats size = abs(load(x + i, count));
        largest = max(largest, size < infinity ? size : Floats{});
        const Words exponents = bits_of(size) >> 23U;
        for (Index lane = 0; bins != nullptr && lane < count; ++lane) {
            ++counts[lane % copies][exponents[lane]];
        }
    });
    for (Index i = 0; bins != nullptr && i < copies * exponent_bins; ++i) {
        bins[i % exponent_bins] += counts[i / exponent_bins][i % exponent_bins];
    }
    return max_of_lanes(largest);
}

} // namespace vernier::kernels::VERNIER_ISA
