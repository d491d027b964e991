#include "engine/core/dtype.h"

#include "engine/core/error.h"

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

struct Traits {
    std::string_view name;
    Index size;
    double (*load)(const std::byte*);
    void (*store)(std::byte*, double);
};

// In the order of DType.
constexpr std::array<Traits, 5> all_traits{{
    {"fp64", 8, read<double>, write<double>},
    {"fp32", 4, [](const std::byte* p) -> double { return read<float>(p); },
     [](std::byte* p, double x) { write(p, static_cast<float>(x)); }},
    {"fp16", 2, [](const std::byte* p) -> double { return from_fp16(read<std::uint16_t>(p)); },
     [](std::byte* p, double x) { write(p, to_fp16(static_cast<float>(x))); }},
    {"bf16", 2, [](const std::byte* p) -> double { return from_bf16(read<std::uint16_t>(p)); },
     [](std::byte* p, double x) { write(p, to_bf16(static_cast<float>(x))); }},
    {"int32", 4, [](const std::byte* p) -> double { return read<std::int32_t>(p); },
     [](std::byte* p, double x) { write(p, static_cast<std::int32_t>(x)); }},
}};

const Traits& traits(DType dtype) {
    return all_traits.at(static_cast<std::size_t>(dtype));
}

/// Drops the low `bits` bits, rounding to nearest even.
std::uint32_t round_off(std::uint32_t value, unsigned bits) {
    const std::uint32_t odd = (value >> bits) & 1U;
    return (value + (1U << (bits - 1)) - 1 + odd) >> bits;
}

constexpr std::uint32_t exponent_rebias = (127U - 15U) << 23U;

} // namespace

Index size_of(DType dtype) {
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
    const std::uint32_t sign = std::signbit(value) ? 0x8000U : 0U;
    const float magnitude = std::fabs(value);
    std::uint32_t bits = 0;
    if (std::isnan(value)) {
        bits = 0x7E00U;
    } else if (magnitude >= 65520.0F) {
        bits = 0x7C00U;
    } else if (magnitude < 0x1p-14F) {
        bits = static_cast<std::uint32_t>(std::nearbyint(magnitude * 0x1p24F));
    } else {
        bits = round_off(std::bit_cast<std::uint32_t>(magnitude) - exponent_rebias, 13);
    }
    return static_cast<std::uint16_t>(sign | bits);
}

std::uint16_t to_bf16(float value) {
    return std::isnan(value) ? 0x7FC0U : static_cast<std::uint16_t>(round_off(std::bit_cast<std::uint32_t>(value), 16));
}

float from_fp16(std::uint16_t bits) {
    const std::uint32_t rest = bits & 0x7FFFU;
    float magnitude = 0;
    if (rest >= 0x7C00U) {
        magnitude = std::bit_cast<float>(0x7F800000U | (rest << 13U));
    } else if (rest < 0x0400U) {
        magnitude = static_cast<float>(rest) * 0x1p-24F;
    } else {
        magnitude = std::bit_cast<float>((rest << 13U) + exponent_rebias);
    }
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

float from_bf16(std::uint16_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
}

void convert(DType from, std::span<const std::byte> source, DType to, std::span<std::byte> destination) {
    const Traits& in = traits(from);
    const Traits& out = traits(to);
    const Index count = std::ssize(source) / in.size;
    ensure(count * out.size == std::ssize(destination), "a conversion keeps the number of elements");
    if (from == to) {
        std::memcpy(destination.data(), source.data(), source.size());
        return;
    }
    for (Index i = 0; i < count; ++i) {
        out.store(destination.data() + i * out.size, in.load(source.data() + i * in.size));
    }
}

} // namespace vernier
