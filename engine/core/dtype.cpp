#include "engine/core/dtype.h"

#include "engine/core/error.h"
#include "engine/core/platform.h"
#include "engine/core/quantization.h"
#include "engine/core/rounding.h"
#include "engine/core/thread_pool.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace vernier {
namespace {

template <class T>
T read(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
void write(std::byte* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

template <class From, class Convert>
[[gnu::flatten]] void convert_each(std::span<const std::byte> source, std::span<std::byte> destination,
                                   Convert convert) {
    for (std::size_t i = 0; i < source.size() / sizeof(From); ++i) {
        const auto converted = convert(read<From>(&source[i * sizeof(From)]));
        write(&destination[i * sizeof converted], converted);
    }
}

/// Drops the low `bits` bits, rounding to nearest even.
std::uint32_t round_off(std::uint32_t value, unsigned bits) {
    const std::uint32_t odd = (value >> bits) & 1U;
    return (value + (1U << (bits - 1)) - 1 + odd) >> bits;
}

/// A format with fewer exponent bits than fp32. The patterns leave out the sign.
struct SmallFloat {
    unsigned mantissa_bits;
    unsigned bias;
    std::uint32_t overflow; ///< The first pattern that is not finite.
    std::uint32_t nan;
    std::uint32_t sign;

    [[nodiscard]] constexpr std::uint32_t rebias() const { return (127U - bias) << 23U; }
    [[nodiscard]] constexpr float least_normal() const { return std::bit_cast<float>(rebias() + (1U << 23U)); }
    [[nodiscard]] constexpr float least() const { return least_normal() / static_cast<float>(1U << mantissa_bits); }

    [[nodiscard]] std::uint32_t encode(float value) const {
        const float magnitude = std::fabs(value);
        std::uint32_t bits = nan;
        if (magnitude < least_normal()) {
            bits = static_cast<std::uint32_t>(std::nearbyint(magnitude / least()));
        } else if (!std::isnan(value)) {
            bits =
                std::min(round_off(std::bit_cast<std::uint32_t>(magnitude) - rebias(), 23 - mantissa_bits), overflow);
        }
        return std::signbit(value) ? bits | sign : bits;
    }

    [[nodiscard]] float decode(std::uint32_t bits) const {
        const std::uint32_t rest = bits & ~sign;
        float magnitude = std::bit_cast<float>((rest << (23 - mantissa_bits)) + rebias());
        if (rest >= overflow) {
            magnitude = rest == overflow && overflow != nan ? HUGE_VALF : std::nanf("");
        } else if (rest < 1U << mantissa_bits) {
            magnitude = static_cast<float>(rest) * least();
        }
        return (bits & sign) != 0 ? -magnitude : magnitude;
    }
};

constexpr SmallFloat fp16{10, 15, 0x7C00, 0x7E00, 0x8000};
constexpr SmallFloat e4m3{3, 7, 0x7F, 0x7F, 0x80};
constexpr SmallFloat e5m2{2, 15, 0x7C, 0x7E, 0x80};

struct Traits {
    std::string_view name;
    Index size;
    double (*load)(const std::byte*);
    void (*store)(std::byte*, double);
    Index length = 1; ///< Of a block, which is `size` bytes.
};

// In the order of DType.
constexpr std::array<Traits, 16> all_traits{{
    {"fp64", 8, read<double>, write<double>},
    {"fp32", 4, [](const std::byte* p) -> double { return read<float>(p); },
     [](std::byte* p, double x) { write(p, static_cast<float>(x)); }},
    {"fp16", 2, [](const std::byte* p) -> double { return from_fp16(read<std::uint16_t>(p)); },
     [](std::byte* p, double x) { write(p, to_fp16(static_cast<float>(x))); }},
    {"bf16", 2, [](const std::byte* p) -> double { return from_bf16(read<std::uint16_t>(p)); },
     [](std::byte* p, double x) { write(p, to_bf16(static_cast<float>(x))); }},
    {"int32", 4, [](const std::byte* p) -> double { return read<std::int32_t>(p); },
     [](std::byte* p, double x) { write(p, static_cast<std::int32_t>(x)); }},
    {"e4m3", 1, [](const std::byte* p) -> double { return e4m3.decode(read<std::uint8_t>(p)); },
     [](std::byte* p, double x) { write(p, static_cast<std::uint8_t>(e4m3.encode(static_cast<float>(x)))); }},
    {"e5m2", 1, [](const std::byte* p) -> double { return e5m2.decode(read<std::uint8_t>(p)); },
     [](std::byte* p, double x) { write(p, static_cast<std::uint8_t>(e5m2.encode(static_cast<float>(x)))); }},
    {"tf32", 4, [](const std::byte* p) -> double { return read<float>(p); },
     [](std::byte* p, double x) { write(p, static_cast<float>(round_to(DType::TF32, x))); }},
    {.name = "q8_0", .size = 34, .length = 32},
    {.name = "q6_k", .size = 210, .length = 256},
    {.name = "q5_1", .size = 24, .length = 32},
    {.name = "q5_0", .size = 22, .length = 32},
    {.name = "q5_k", .size = 176, .length = 256},
    {.name = "q4_1", .size = 20, .length = 32},
    {.name = "q4_0", .size = 18, .length = 32},
    {.name = "q4_k", .size = 144, .length = 256},
}};

const Traits& traits(DType dtype) {
    return all_traits.at(static_cast<std::size_t>(dtype));
}

/// A few blocks at a time, which stay in the cache. Quantising is a search, and worth the threads that it starts.
void convert_blocks(DType from, std::span<const std::byte> source, DType to, std::span<std::byte> destination,
                    double factor) {
    constexpr Index piece = 4096;
    constexpr Index for_a_thread = 8 * piece;
    static const Index cores = usable_cores();
    const Index count = elements_in(from, std::ssize(source));
    ThreadPool pool(is_block(to) ? std::clamp<Index>(count / for_a_thread, 1, cores) : 1);
    pool.for_each(ceil_div(count, piece), [&](Index task, Index /*thread*/) {
        std::array<float, piece> buffer; // NOLINT(cppcoreguidelines-pro-type-member-init): written before it is read
        const Index first = task * piece;
        const std::span floats = std::span(buffer).first(std::min(piece, count - first));
        const std::span in = source.subspan(bytes_for(from, first), bytes_for(from, std::ssize(floats)));
        const std::span out = destination.subspan(bytes_for(to, first), bytes_for(to, std::ssize(floats)));
        is_block(from) ? dequantize(from, in, floats) : convert(from, in, DType::F32, std::as_writable_bytes(floats));
        if (is_block(to)) {
            ensure(factor == 1, "blocks are made of values as they are");
            quantize(floats, to, out);
        } else {
            convert(DType::F32, std::as_bytes(floats), to, out, factor);
        }
    });
}

} // namespace

Index block_length(DType dtype) {
    return traits(dtype).length;
}

Index bytes_for(DType dtype, Index elements) {
    ensure(elements % block_length(dtype) == 0, "a block is stored whole");
    return checked_product(elements / block_length(dtype), traits(dtype).size);
}

Index elements_in(DType dtype, Index bytes) {
    return bytes / traits(dtype).size * block_length(dtype);
}

double bits_of(DType dtype) {
    return 8 * static_cast<double>(traits(dtype).size) / static_cast<double>(traits(dtype).length);
}

Index size_of(DType dtype) {
    ensure(!is_block(dtype), "an element of a block has no size of its own");
    return traits(dtype).size;
}

bool is_float(DType dtype) {
    return dtype != DType::I32;
}

std::string_view name_of(DType dtype) {
    return traits(dtype).name;
}

std::optional<DType> dtype_named(std::string_view name) {
    for (std::size_t i = 0; i < all_traits.size(); ++i) {
        if (all_traits[i].name == name) {
            return static_cast<DType>(i);
        }
    }
    return std::nullopt;
}

std::uint16_t to_fp16(float value) {
    return static_cast<std::uint16_t>(fp16.encode(value));
}

std::uint16_t to_bf16(float value) {
    return std::isnan(value) ? 0x7FC0U : static_cast<std::uint16_t>(round_off(std::bit_cast<std::uint32_t>(value), 16));
}

float from_fp16(std::uint16_t bits) {
    return fp16.decode(bits);
}

float from_bf16(std::uint16_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
}

void convert(DType from, std::span<const std::byte> source, DType to, std::span<std::byte> destination, double factor) {
    const Traits& in = traits(from);
    const Traits& out = traits(to);
    const Index count = elements_in(from, std::ssize(source));
    ensure(bytes_for(to, count) == std::ssize(destination), "a conversion keeps the number of elements");
    if (from == to && factor == 1) {
        std::memcpy(destination.data(), source.data(), source.size());
        return;
    }
    if (is_block(from) || is_block(to)) {
        return convert_blocks(from, source, to, destination, factor);
    }
    // A model's worth of weights goes through here, so the usual pairs do without a call for each element.
    if (factor == 1 && from == DType::F32 && to == DType::BF16) {
        return convert_each<float>(source, destination, [](float x) { return to_bf16(x); });
    }
    if (factor == 1 && from == DType::BF16 && to == DType::F32) {
        return convert_each<std::uint16_t>(source, destination,
                                           [](std::uint16_t x) { return std::uint32_t{x} << 16U; });
    }
    if (from == DType::F32 && to == DType::F32) {
        return convert_each<float>(source, destination, [=](float x) { return static_cast<float>(x * factor); });
    }
    for (Index i = 0; i < count; ++i) {
        out.store(destination.data() + i * out.size, in.load(source.data() + i * in.size) * factor);
    }
}

} // namespace vernier
