// The library's gemm, beside plain loops in fp64. tests/simt/ runs it too.

#include "engine/backends/registry.h"
#include "engine/core/rounding.h"
#include "engine/jobs/gemm.h"
#include "tests/support/support.h"

#include <cmath>

using namespace vernier;
using namespace vernier::testing;

namespace {

/// Multiples of 1/8 up to 1, so that fp16 holds them, and fp32 every sum of their products.
std::vector<float> eighths(Index count, Index step) {
    std::vector<float> values(count);
    std::ranges::generate(values,
                          [step, i = Index{0}]() mutable { return static_cast<float>((i += step) % 17 - 8) / 8; });
    return values;
}

std::vector<float> product(const GemmRequest& r, const std::vector<float>& a, const std::vector<float>& b,
                           std::vector<float> c) {
    for (Index i = 0; i < r.m; ++i) {
        for (Index j = 0; j < r.n; ++j) {
            double sum = r.adds ? c[i * r.n + j] : 0;
            for (Index p = 0; p < r.k; ++p) {
                sum += double{a[r.a_transposed ? p * r.m + i : i * r.k + p]} *
                       b[r.b_transposed ? j * r.k + p : p * r.n + j];
            }
            c[i * r.n + j] = static_cast<float>(sum);
        }
    }
    return c;
}

std::vector<Fp16Bits> in_fp16(const std::vector<float>& values) {
    std::vector<Fp16Bits> bits(values.size());
    convert(DType::F32, std::as_bytes(std::span(values)), DType::F16, std::as_writable_bytes(std::span(bits)));
    return bits;
}

} // namespace

class GemmTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void both_types_are_exact_in_every_layout() {
        for (int form = 0; form < 8; ++form) {
            const GemmRequest request{.m = 37,
                                      .n = 70,
                                      .k = 45,
                                      .a_transposed = form % 2 == 1,
                                      .b_transposed = form / 2 % 2 == 1,
                                      .adds = form / 4 == 1,
                                      .device = std::string(find_backend("auto").name)};
            const std::vector<float> a = eighths(request.m * request.k, 3);
            const std::vector<float> b = eighths(request.k * request.n, 5);
            std::vector<float> c = eighths(request.m * request.n, 7);
            std::vector<Fp16Bits> narrow = in_fp16(c);
            const std::vector<float> expected = product(request, a, b, c);
            gemm(request, a, b, c);
            QVERIFY(c == expected);
            gemm(request, in_fp16(a), in_fp16(b), narrow);
            QVERIFY(narrow == in_fp16(expected));
        }
    }

    void it_says_why_it_chose_a_backend() {
        const bool has_gpu = find_backend("auto").name == "cuda";
        const GemmChoice small = Gemm<float>({.m = 8, .n = 8, .k = 8}).choice();
        const QString why = small.why().c_str();
        QVERIFY2(why.startsWith("cpu with packed is chosen: ") && why.contains("(predicted)"), qPrintable(why));
        QVERIFY2(why.contains(has_gpu ? "cuda with cublaslt is no faster" : "cuda is unavailable: "), qPrintable(why));
        const GemmChoice large = Gemm<Fp16Bits>({.m = 1024, .n = 1024, .k = 1024, .threads = 2}).choice();
        QCOMPARE(large.candidates[0].device, has_gpu ? "cuda" : "cpu");
    }

    void a_measured_choice_is_the_fastest_and_can_be_used_again() {
        const GemmRequest request{.m = 9, .n = 20, .k = 11, .adds = true, .device = "cpu", .measures = true};
        Gemm<float> multiply(request);
        const GemmChoice& choice = multiply.choice();
        QVERIFY(choice.measured && choice.candidates.size() > 1 &&
                choice.why().find("(measured)") != std::string::npos);
        QVERIFY(std::ranges::is_sorted(choice.candidates, {},
                                       [](const GemmCandidate& each) { return each.seconds.value_or(HUGE_VAL); }));
        const std::vector<float> a = eighths(request.m * request.k, 3);
        const std::vector<float> b = eighths(request.k * request.n, 5);
        std::vector<float> c(request.m * request.n);
        const std::vector<float> twice = product(request, a, b, product(request, a, b, c));
        multiply(a, b, c);
        multiply(a, b, c);
        QVERIFY(c == twice);
    }

    void a_mistake_is_named() {
        const std::vector<float> six(6);
        std::vector<float> four(4);
        VERIFY_ERROR("at least 1", gemm({.m = 2, .n = 2, .k = 0}, six, six, four));
        VERIFY_ERROR("b has 4 elements, and must be fp32[3, 2]", gemm({.m = 2, .n = 2, .k = 3}, six, four, four));
        VERIFY_ERROR("tpu", gemm({.m = 2, .n = 2, .k = 3, .device = "tpu"}, six, six, four));
    }
};

QTEST_APPLESS_MAIN(GemmTest)
#include "gemm_test.moc"
