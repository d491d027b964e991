// The work that frozen weights and packed rows spare.

#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/ops/attention.h"
#include "tests/support/rig.h"

#include <cmath>

using namespace vernier;
using namespace vernier::testing;

namespace {

constexpr Index width = 8;

/// Attention over tokens [first, first + tokens) of one fixed sequence. With no positions, they are one record.
std::vector<double> attended(Device& device, Index first, Index tokens, const std::vector<double>& positions = {}) {
    Builder builder;
    const Tensor x = builder.input("x", {DType::F32, {1, tokens, 1, width}});
    const std::optional<Tensor> packing =
        positions.empty() ? std::nullopt : std::optional(builder.input("positions", {DType::I32, {1, tokens}}));
    builder.output("out", ops::attention(x, x, x, {.scale = 0.5, .window = 60}, {}, packing));
    const PlanPtr plan = compile(builder.finish(), device.target());
    Memory memory(device, {plan});
    Executable executable(plan, memory);
    std::vector<double> values(tokens * width);
    for (Index i = 0; i < std::ssize(values); ++i) {
        values[i] = RandomKey(0).uniform(first * width + i);
    }
    write_doubles(executable, executable.find("x"), values);
    if (packing) {
        write_doubles(executable, executable.find("positions"), positions);
    }
    executable.run();
    return read_doubles(executable, executable.find("out"));
}

} // namespace

class SparingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_packed_row_attends_as_its_records_would_alone() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        std::vector<double> positions;
        std::vector<double> alone;
        for (const Index length : {5, 1, 90, 47, 3}) {
            std::ranges::copy(attended(*device, std::ssize(positions), length), std::back_inserter(alone));
            for (Index position = 0; position < length; ++position) {
                positions.push_back(static_cast<double>(position));
            }
        }
        const std::vector<double> packed = attended(*device, 0, std::ssize(positions), positions);
        QCOMPARE(packed.size(), alone.size());
        for (std::size_t i = 0; i < packed.size(); ++i) {
            // Each is a mean of at most 60 values below 1, and each term of it is rounded by at most 2^-24.
            QVERIFY(std::abs(packed[i] - alone[i]) <= 2 * 60 * 0x1p-24);
        }
    }

    void no_gradient_is_computed_for_a_frozen_weight_data() {
        QTest::addColumn<QString>("model");
        QTest::addColumn<QString>("flag");
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("head");
        QTest::newRow("gpt2, adapters") << "gpt2" << "lora" << "4" << "with the input's gradient";
        QTest::newRow("gemma2, adapters") << "gemma2" << "lora" << "4" << "with the input's gradient, softcap";
        QTest::newRow("the head alone") << "gpt2-untied-sgd" << "freeze" << "transformer.*"
                                        << "with the weight's gradient, accumulating";
    }

    void no_gradient_is_computed_for_a_frozen_weight() {
        const QFETCH(QString, model);
        const QFETCH(QString, flag);
        const QFETCH(QString, value);
        const QFETCH(QString, head);
        Rig rig(options_for(model.toStdString(),
                            {{"device", "cpu"}, {"accumulate", "2"}, {flag.toStdString(), value.toStdString()}}));
        const Graph& graph = rig.loaded[0].plan().graph;
        const Uses uses(graph);
        QString fused_head;
        for (const Node& node : graph.nodes()) {
            if (node.op->name() == "head_loss") {
                fused_head = QString::fromStdString(node.op->attributes());
            }
            for (const ValueId id : node.outputs) {
                QVERIFY2(node.origin.phase != Phase::Backward || uses.escapes(id) || !uses.readers(id).empty(),
                         graph[id].name.c_str());
            }
        }
        QVERIFY2(fused_head.startsWith(head), qPrintable(fused_head));
    }

    void adapters_do_not_depend_on_the_threads() {
        // Wide enough that the adapters' products are split.
        const TemporaryFolder folder;
        write_file(folder.path() / "config.json",
                   R"({"model_type":"gpt2","vocab_size":301,"n_embd":204,"n_head":3,"n_layer":1})");
        for (const char* policy : {"fp32", "bf16-mixed"}) {
            const auto weights = [&](const char* threads) {
                return Rig(options_for("gpt2", {{"model", folder.path() / "config.json"},
                                                {"batch", "15"},
                                                {"lora", "8"},
                                                {"policy", policy},
                                                {"threads", threads}}))
                    .trained(15);
            };
            QVERIFY(weights("5") == weights("1"));
        }
    }
};

QTEST_APPLESS_MAIN(SparingTest)
#include "sparing_test.moc"
