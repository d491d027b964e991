#include "engine/core/dtype.h"
#include "engine/core/random.h"
#include "engine/core/shape.h"
#include "engine/core/strings.h"
#include "engine/core/thread_pool.h"
#include "engine/core/units.h"
#include "tests/support/support.h"

#include <cmath>
#include <numeric>

using namespace vernier;
using namespace vernier::testing;

namespace {

/// The value of a finite, positive 16-bit pattern, straight from the definition of its format.
double value_of(unsigned bits, int mantissa_bits, int bias) {
    const int exponent = static_cast<int>(bits >> mantissa_bits);
    const double fraction = std::ldexp(bits & ((1U << mantissa_bits) - 1), -mantissa_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias) : std::ldexp(1 + fraction, exponent - bias);
}

void check_format(float (*widen)(std::uint16_t), std::uint16_t (*narrow)(float), int mantissa_bits, int bias) {
    const auto infinity = static_cast<std::uint16_t>((2U * bias + 1) << mantissa_bits);
    for (std::uint16_t bits = 0; bits < infinity; ++bits) {
        const double value = value_of(bits, mantissa_bits, bias);
        QVERIFY(widen(bits) == value && widen(bits | 0x8000U) == -value);
        QCOMPARE(narrow(static_cast<float>(-value)), bits | 0x8000U);
        const auto halfway = static_cast<float>((value + value_of(bits + 1, mantissa_bits, bias)) / 2);
        QCOMPARE(narrow(std::nextafter(halfway, 0.0F)), bits);
        QCOMPARE(narrow(halfway), bits + bits % 2);
        QCOMPARE(narrow(std::nextafter(halfway, HUGE_VALF)), bits + 1);
    }
    QCOMPARE(widen(narrow(HUGE_VALF)), HUGE_VALF);
    QVERIFY(std::isnan(widen(narrow(std::nanf("")))));
}

} // namespace

class CoreTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void every_fp16_pattern_converts() { check_format(from_fp16, to_fp16, 10, 15); }

    void every_bf16_pattern_converts() { check_format(from_bf16, to_bf16, 7, 127); }

    void sizes_do_not_overflow() {
        VERIFY_ERROR("too large", Shape{Index{1} << 40, Index{1} << 40});
        VERIFY_ERROR("too large", TensorType{DType::F64, {Index{1} << 60}}.bytes());
        VERIFY_ERROR("negative", Shape{3, -1});
    }

    void numbers_are_read_as_from_chars_reads_them() {
        const auto read = [](std::string_view text) {
            double number = -1;
            const auto [rest, error] = leading_number(text, number);
            return fmt::format("{}{}|{}", error == std::errc{} ? "" : "refused ", number, rest);
        };
        QCOMPARE(read("-1.5e3 m"), "-1500| m");
        QCOMPARE(read("1e"), "1|e");
        QCOMPARE(read("0x10"), "0|x10");
        QCOMPARE(read("5e-324"), "5e-324|");
        QCOMPARE(read("+1"), "refused -1|+1");
        QCOMPARE(read(" 1"), "refused -1| 1");
        QCOMPARE(read("1e999"), "refused -1|");
        QCOMPARE(read("1e-999"), "refused -1|");
    }

    void sizes_parse() {
        QCOMPARE(parse_bytes("123"), 123);
        QCOMPARE(parse_bytes("900MiB"), 900 << 20);
        QCOMPARE(parse_bytes("1.5 gb"), 1'500'000'000);
        for (const char* bad : {"", "MiB", "-1", "2 parsecs", "nan", "1e30"}) {
            QVERIFY2(!parse_bytes(bad), bad);
        }
        QCOMPARE(format_bytes(1536), "1.50 KiB");
        QCOMPARE(format_count(-124439808), "-124,439,808");
    }

    /// Each bound is five standard errors.
    void random_numbers_have_their_distribution() {
        constexpr Index n = 100000;
        const double error = 5 / std::sqrt(n);
        const RandomKey key(7);
        const auto mean = [](const std::function<double(Index)>& draw) {
            double sum = 0;
            for (Index i = 0; i < n; ++i) {
                sum += draw(i);
            }
            return sum / n;
        };
        const auto sign = [&](Index row, Index column) { return key.child(row).word(column) >> 31U == 0 ? 1.0 : -1.0; };
        QVERIFY(std::abs(mean([&](Index i) { return key.normal(i); })) < error);
        QVERIFY(std::abs(mean([&](Index i) { return key.normal(i) * key.normal(i); }) - 1) < error * std::sqrt(2));
        QVERIFY(std::abs(mean([&](Index i) { return sign(0, i); })) < error);
        QVERIFY(std::abs(mean([&](Index i) { return sign(0, i) * sign(0, i + 1); })) < error);
        QVERIFY(std::abs(mean([&](Index i) { return sign(0, i) * sign(1, i); })) < error);
    }

    void the_pool_runs_each_task_once() {
        ThreadPool pool(5);
        for (Index tasks = 0; tasks < 300; ++tasks) {
            std::vector<int> runs(tasks);
            std::vector<Index> by_thread(pool.size());
            pool.for_each(tasks, [&](Index task, Index thread) {
                ++runs[task];
                ++by_thread[thread];
            });
            QCOMPARE(runs, std::vector<int>(tasks, 1));
            QCOMPARE(std::accumulate(by_thread.begin(), by_thread.end(), Index{0}), tasks);
        }
    }
};

QTEST_APPLESS_MAIN(CoreTest)
#include "core_test.moc"
