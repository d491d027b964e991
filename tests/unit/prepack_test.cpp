#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/ops/matmul.h"
#include "engine/runtime/transfer.h"
#include "tests/support/support.h"
#include "tests/support/wave.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

struct Products {
    bool is_in_panels = false;
    std::vector<std::vector<double>> results;
};

/// A layer's product and its input's gradient, which read one weight of `depth` x `width` in both directions.
Products both_ways(Device& device, Index rows, Index width, bool transposed, const CompileOptions& options) {
    constexpr Index depth = 1100;
    Builder builder;
    const Tensor weight = builder.parameter("w", {DType::F32, transposed ? Shape{width, depth} : Shape{depth, width}});
    const Tensor y =
        emit(ops::MatMul({false, transposed}), {builder.input("x", {DType::F32, {rows, depth}}), weight})[0];
    builder.output("y", y);
    builder.output("back", emit(ops::MatMul({false, !transposed}), {y, weight})[0]);
    const PlanPtr plan = compile(builder.finish(), device.target(), options);
    Memory memory(device, {plan});
    Executable executable(plan, memory);
    for (const char* name : {"w", "x"}) {
        const ValueId id = executable.find(name);
        const std::vector<float> values = wave(plan->graph[id].type.shape.elements(), 0.7F);
        write_in_blocks(executable, id, [&](Index first, DType, std::span<std::byte> to) {
            std::ranges::copy(std::as_bytes(std::span(values).subspan(first)).first(to.size()), to.begin());
        });
    }
    executable.run();
    return {static_cast<bool>(plan->graph[executable.find("w")].type.panels),
            {read_doubles(executable, executable.find("y")), read_doubles(executable, executable.find("back"))}};
}

} // namespace

class PrepackTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_weight_in_panels_changes_no_bit() {
        for (Variant variant : find_backend("cpu").variants()) {
            if (variant.unavailable || variant.options.gemm != "packed") {
                continue;
            }
            variant.options.threads = 3;
            const std::unique_ptr<Device> device = find_backend("cpu").open(variant.options);
            for (const bool transposed : {false, true}) {
                const Products packed = both_ways(*device, 13, 576, transposed, {.constant = {"w"}});
                const Products plain = both_ways(*device, 13, 576, transposed, {});
                QVERIFY(packed.is_in_panels && !plain.is_in_panels);
                QVERIFY(packed.results == plain.results);
            }
        }
    }

    void a_weight_stays_as_it_is_where_panels_would_not_do() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        const CompileOptions constant{.constant = {"w"}};
        QVERIFY(!both_ways(*device, 13, 575, false, constant).is_in_panels); // They would take more memory.
        QVERIFY(!both_ways(*device, 1, 576, false, constant).is_in_panels);  // One row is multiplied with no packing.
    }
};

QTEST_APPLESS_MAIN(PrepackTest)
#include "prepack_test.moc"
