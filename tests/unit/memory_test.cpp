#include "engine/core/random.h"
#include "engine/memory/packing.h"
#include "engine/memory/validator.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

class MemoryTest : public QObject {
    Q_OBJECT

    static std::vector<Span> random_spans(Index count) {
        const RandomKey key(count);
        std::vector<Span> spans;
        for (Index i = 0; i < count; ++i) {
            const Index first = key.below(40, 3 * i);
            spans.push_back({1 + key.below(5000, 3 * i + 1), first, first + key.below(15, 3 * i + 2)});
        }
        return spans;
    }

private Q_SLOTS:
    void a_dead_span_gives_up_its_place() {
        const Packing packing = pack(std::vector<Span>{{100, 0, 1}, {100, 1, 2}, {100, 2, 3}}, 64);
        QCOMPARE(packing.offsets, (std::vector<Index>{0, 128, 0}));
        QCOMPARE(packing.bytes, 256);
        QCOMPARE(packing.live_peak_bytes, 256);
    }

    void a_better_order_closes_a_gap() {
        const Packing packing = pack(std::vector<Span>{{8, 0, 0}, {8, 0, 2}, {16, 1, 2}}, 8);
        QCOMPARE(packing.bytes, 24); // As declared, it would be 32.
    }

    void random_spans_pack_validly() {
        for (Index seed = 0; seed < 200; ++seed) {
            const std::vector<Span> spans = random_spans(seed);
            const Index alignment = Index{8} << (seed % 6);
            const Packing packing = pack(spans, alignment);
            QCOMPARE(find_placement_fault(spans, packing.offsets, packing.bytes, alignment), std::nullopt);
            QVERIFY(packing.bytes >= packing.live_peak_bytes);
        }
    }

    void no_span_crosses_the_end_of_a_buffer() {
        constexpr Index buffer = 8192;
        for (Index seed = 1; seed < 100; ++seed) {
            std::vector<Span> spans = random_spans(seed);
            for (const bool live_together : {false, true}) {
                if (live_together) {
                    std::ranges::for_each(spans, [](Span& span) { span = {span.bytes, 0, 0}; });
                }
                const Packing packing = pack(spans, 64, buffer);
                QCOMPARE(find_placement_fault(spans, packing.offsets, packing.bytes, 64), std::nullopt);
                for (std::size_t i = 0; i < spans.size(); ++i) {
                    QCOMPARE((packing.offsets[i] + spans[i].bytes - 1) / buffer, packing.offsets[i] / buffer);
                }
            }
        }
    }

    void the_validator_finds_each_fault() {
        const std::vector<Span> spans{{100, 0, 2}, {100, 2, 3}};
        const auto fault = [&](const std::vector<Index>& offsets, Index bytes) {
            return find_placement_fault(spans, offsets, bytes, 64).value_or("none");
        };
        QCOMPARE(fault({0, 128}, 228), "none");
        QCOMPARE(fault({0, 64}, 228), "spans 0 and 1 overlap at step 2");
        QCOMPARE(fault({0, 100}, 228), "span 1 at 100 is not aligned to 64");
        QCOMPARE(fault({0, 128}, 227), "span 1 at 128 leaves the arena of 227 bytes");
    }
};

QTEST_APPLESS_MAIN(MemoryTest)
#include "memory_test.moc"
