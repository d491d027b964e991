// The fuzzers' property, on a fixed set of inputs: a reader accepts an input or refuses it with an Error.

#include "tests/fuzz/mutator.h"
#include "tests/fuzz/readers.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::fuzz;

#ifdef VERNIER_SANITIZE
constexpr std::uint32_t trials = 60; // The sanitizers make each slow.
#else
constexpr std::uint32_t trials = 300;
#endif

class MutationsTest : public QObject {
    Q_OBJECT

    TemporaryFolder cache_;

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", cache_.path().c_str()); }

    void mutatedSamplesAreReadOrRefused_data() {
        QTest::addColumn<int>("index");
        for (int i = 0; i < std::ssize(readers()); ++i) {
            QTest::newRow(std::string(readers()[i].name).c_str()) << i;
        }
    }

    void mutatedSamplesAreReadOrRefused() {
        QFETCH(int, index);
        const Reader& reader = readers()[index];
        const std::vector<std::string> samples = reader.samples();
        for (const std::string& sample : samples) {
            QCOMPARE(testing::error_of([&] { reader.read(sample); }), "no error");
        }

        Mutator mutator(samples);
        std::uint32_t accepted = 0;
        for (std::uint32_t seed = 0; seed < trials; ++seed) {
            std::string input = samples[seed % samples.size()];
            for (std::uint32_t change = 0; change <= seed % 3; ++change) {
                input = mutator.mutate(input, seed + change * trials);
            }
            const QString fault = testing::error_of([&] { accepted += reader.accepts(input) ? 1 : 0; });
            QVERIFY2(fault == "no error", qPrintable(QString("seed %1: %2").arg(seed).arg(fault)));
        }
        // Otherwise the mutations would be too mild to find anything, or too wild to get in.
        QVERIFY(accepted > 0 && accepted < trials);
    }
};

QTEST_GUILESS_MAIN(MutationsTest)
#include "mutations_test.moc"
