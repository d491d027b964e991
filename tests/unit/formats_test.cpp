#include "engine/backends/kernel_types.h"
#include "engine/core/encoding.h"
#include "engine/core/rounding.h"
#include "kernels/cpu/dispatch.h"
#include "tests/support/support.h"

#include <bit>
#include <cmath>
#include <cstring>

using namespace vernier;

namespace {

/// A format as its standard states it. It shares no code with the engine.
struct Standard {
    DType dtype;
    int exponent_bits;
    int mantissa_bits;

    [[nodiscard]] std::uint32_t sign() const { return 1U << (exponent_bits + mantissa_bits); }

    /// What a positive pattern would be worth if the format had no infinity and no NaN.
    [[nodiscard]] double worth(std::uint32_t pattern) const {
        const auto exponent = static_cast<int>(pattern >> mantissa_bits);
        const double fraction = std::ldexp(pattern % (1U << mantissa_bits), -mantissa_bits);
        const int bias = (1 << (exponent_bits - 1)) - 1;
        return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
    }

    [[nodiscard]] std::uint32_t first_special() const {
        return sign() - (dtype == DType::E4M3 ? 1 : 1U << mantissa_bits);
    }

    [[nodiscard]] double value(std::uint32_t pattern) const {
        const std::uint32_t rest = pattern % sign();
        const double special = rest == first_special() && dtype != DType::E4M3 ? HUGE_VAL : std::nan("");
        return (pattern >= sign() ? -1 : 1) * (rest < first_special() ? worth(rest) : special);
    }
};

constexpr std::array standards{Standard{DType::F16, 5, 10}, Standard{DType::BF16, 8, 7}, Standard{DType::E4M3, 4, 3},
                               Standard{DType::E5M2, 5, 2}};

using Bytes = std::vector<std::byte>;

/// The host's conversions, or one instruction set's.
struct Converter {
    std::string name;
    const kernels::KernelSet* kernels;

    [[nodiscard]] std::vector<float> widen(DType dtype, const Bytes& stored) const {
        std::vector<float> values(stored.size() / size_of(dtype));
        if (kernels == nullptr) {
            convert(dtype, stored, DType::F32, std::as_writable_bytes(std::span(values)));
        } else {
            kernels->copy({stored.data(), kernel_format(dtype), 1}, values.data(), std::ssize(values));
        }
        return values;
    }

    [[nodiscard]] Bytes narrow(DType dtype, const std::vector<float>& values) const {
        Bytes stored(values.size() * size_of(dtype));
        if (kernels == nullptr) {
            convert(DType::F32, std::as_bytes(std::span(values)), dtype, stored);
        } else {
            kernels->copy(values.data(), {stored.data(), kernel_format(dtype), 1, nullptr}, std::ssize(values));
        }
        return stored;
    }
};

std::vector<Converter> converters() {
    std::vector<Converter> all;
    for (const kernels::InstructionSet& isa : kernels::instruction_sets()) {
        if (isa.available) {
            all.push_back({std::string(isa.name), isa.kernels});
        }
    }
    all.push_back({"host", nullptr});
    return all;
}

bool same(double a, double b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// Every number of a format, the midpoint above it and that point's two neighbours, each with the pattern it rounds to.
std::vector<std::pair<float, std::uint32_t>> rounding_cases(const Standard& format) {
    std::vector<std::pair<float, std::uint32_t>> cases{{HUGE_VALF, format.first_special()},
                                                       {std::nanf(""), format.sign() - 1},
                                                       {std::bit_cast<float>(0x7F800001U), format.sign() - 1}};
    for (std::uint32_t pattern = 0; pattern < format.first_special(); ++pattern) {
        const auto middle = static_cast<float>((format.worth(pattern) + format.worth(pattern + 1)) / 2);
        cases.insert(cases.end(), {{static_cast<float>(format.worth(pattern)), pattern},
                                   {std::nextafter(middle, 0.0F), pattern},
                                   {middle, pattern + pattern % 2},
                                   {std::nextafter(middle, HUGE_VALF), pattern + 1}});
    }
    for (std::size_t i = cases.size(); i-- > 0;) {
        cases.emplace_back(-cases[i].first, cases[i].second + format.sign());
    }
    return cases;
}

} // namespace

class FormatsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void every_pattern_widens_to_its_value() {
        for (const Standard& format : standards) {
            const Index size = size_of(format.dtype);
            Bytes stored(size * 2 * format.sign());
            for (std::uint32_t pattern = 0; pattern < 2 * format.sign(); ++pattern) {
                std::memcpy(&stored[pattern * size], &pattern, size);
            }
            for (const Converter& converter : converters()) {
                const std::vector<float> values = converter.widen(format.dtype, stored);
                for (std::uint32_t pattern = 0; pattern < values.size(); ++pattern) {
                    QVERIFY2(same(values[pattern], format.value(pattern)),
                             fmt::format("{} {:#x} on {}", name_of(format.dtype), pattern, converter.name).c_str());
                }
            }
        }
    }

    void every_boundary_rounds_to_nearest_even() {
        for (const Standard& format : standards) {
            const auto cases = rounding_cases(format);
            std::vector<float> values;
            for (const auto& [value, pattern] : cases) {
                QVERIFY(same(round_to(format.dtype, value), format.value(pattern)));
                values.push_back(value);
            }
            for (const Converter& converter : converters()) {
                const std::vector<float> stored = converter.widen(format.dtype, converter.narrow(format.dtype, values));
                for (std::size_t i = 0; i < cases.size(); ++i) {
                    QVERIFY2(same(stored[i], format.value(cases[i].second)),
                             fmt::format("{} of {} on {}", name_of(format.dtype), values[i], converter.name).c_str());
                }
            }
        }
    }

    void an_fp8_tensor_uses_its_range_and_survives_being_stored_again() {
        for (const DType dtype : {DType::E4M3, DType::E5M2}) {
            const TensorType type{dtype, {3}};
            for (int i = -2000; i < 2000; ++i) {
                const double largest = std::exp(i / 50.0);
                const double top = round_to(dtype, largest / scale_for(dtype, largest));
                QVERIFY(top > format_of(dtype).largest / 2 && top <= format_of(dtype).largest);

                std::vector values{largest, -largest / 7, 0.0};
                Bytes first(type.bytes());
                Bytes second(type.bytes());
                encode(values, type, first);
                decode(first, type, values);
                encode(values, type, second);
                QVERIFY(first == second);
            }
        }
    }

    /// SGD subtracts a tenth of a spacing from each of many equal weights, so a tenth of them must fall by one.
    void stochastic_rounding_has_no_bias() {
        constexpr Index count = 200'000;
        for (const auto& [dtype, weight] :
             {std::pair{DType::BF16, 1.0F}, {DType::F16, 1.0F}, {DType::F16, -0x1p-20F}}) {
            const auto spacing = static_cast<float>(format_of(dtype).spacing(0.999 * weight));
            const std::vector<float> gradient(count, spacing / 10);
            for (const Converter& converter : converters()) {
                if (converter.kernels == nullptr) {
                    continue;
                }
                Bytes stored = converter.narrow(dtype, std::vector<float>(count, weight));
                const kernels::Output weights{stored.data(), kernel_format(dtype), 1, nullptr};
                converter.kernels->sgd({1, 1, 0, 0, false},
                                       {0, count, gradient.data(), {weights, weights}, {}, {true, 7}}, {});
                const std::vector<float> after = converter.widen(dtype, stored);
                const Index fallen = std::ranges::count(after, weight - spacing);
                QCOMPARE(fallen + std::ranges::count(after, weight), count);
                // Five standard deviations of a binomial count.
                QVERIFY(std::abs(static_cast<double>(fallen) - 0.1 * count) < 5 * std::sqrt(0.1 * 0.9 * count));
            }
        }
    }
};

QTEST_APPLESS_MAIN(FormatsTest)
#include "formats_test.moc"
