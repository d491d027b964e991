#include "engine/backends/registry.h"
#include "engine/compile/compile.h"
#include "engine/formats/safetensors.h"
#include "engine/ops/sparse.h"
#include "engine/runtime/transfer.h"
#include "tests/support/support.h"

#include <cmath>

using namespace vernier;
using namespace vernier::testing;

namespace {

using Values = std::vector<double>;

struct Matrix {
    Shape shape;
    Values values;

    [[nodiscard]] Matrix transposed() const {
        Matrix result{{shape[1], shape[0]}, values};
        for (Index i = 0; i < shape.elements(); ++i) {
            result.values[i % shape[1] * shape[0] + i / shape[1]] = values[i];
        }
        return result;
    }
};

Matrix from_pytorch(const std::string& name) {
    const StoredTensor tensor = open_safetensors(fixture("sparse.safetensors")).at(name);
    Matrix matrix{tensor.shape, Values(tensor.shape.elements())};
    tensor.read(0, DType::F64, std::as_writable_bytes(std::span(matrix.values)));
    return matrix;
}

std::vector<std::unique_ptr<Device>> devices_of(std::initializer_list<const char*> backends) {
    std::vector<std::unique_ptr<Device>> devices;
    for (const char* name : backends) {
        for (const Variant& variant : find_backend(name).variants()) {
            if (!variant.unavailable) {
                devices.push_back(find_backend(name).open(variant.options));
            }
        }
    }
    return devices;
}

struct Results {
    Values values;
    Values metadata;
    Values applied;
};

/// Packs `weight`, and applies `op` to `x` and the packed form: to its metadata alone, if it is a mask.
template <class ConcreteOp>
Results pack_and_apply(Device& device, const Matrix& weight, bool transposed, const ConcreteOp& op, const Matrix& x,
                       const CompileOptions& options = {}) {
    Builder builder;
    const Tensors packed = emit(ops::SparsePack(transposed), {builder.input("weight", {DType::F32, weight.shape})});
    Tensors operands{builder.input("x", {DType::F32, x.shape}), packed[1]};
    if (std::is_same_v<ConcreteOp, ops::SparseMatMul>) {
        operands.insert(operands.begin() + 1, packed[0]);
    }
    builder.output("values", packed[0]);
    builder.output("metadata", packed[1]);
    builder.output("applied", emit(op, operands)[0]);
    const PlanPtr plan = compile(builder.finish(), device.target(), options);
    Memory memory(device, {plan});
    Executable executable(plan, memory);
    write_doubles(executable, executable.find("weight"), weight.values);
    write_doubles(executable, executable.find("x"), x.values);
    executable.run();
    const auto read = [&](const char* name) { return read_doubles(executable, executable.find(name)); };
    return {read("values"), read("metadata"), read("applied")};
}

} // namespace

class SparseTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void packing_and_masking_match_pytorch() {
        for (const auto& device : devices_of({"reference", "cpu"})) {
            for (const bool transposed : {false, true}) {
                const auto stored = [&](const Matrix& matrix) { return transposed ? matrix.transposed() : matrix; };
                const Matrix weight = stored(from_pytorch("weight"));
                const Results ours = pack_and_apply(*device, weight, transposed, ops::SparseMask(transposed), weight);
                QVERIFY(ours.values == from_pytorch("values").values);
                QVERIFY(ours.metadata == from_pytorch("metadata").values);
                QVERIFY(ours.applied == stored(from_pytorch("pruned")).values);
            }
        }
    }

    void ties_and_special_values_have_their_places() {
        const double nan = std::nan("");
        const double inf = HUGE_VAL;
        const std::vector<std::pair<Values, std::int32_t>> nibbles{
            {{0, 0, 0, 0}, 0x4},        {{1, -2, 2, 2}, 0x9},       {{0, 0, 0, 3}, 0xC},
            {{inf, 1, -inf, nan}, 0xC}, {{1, nan, -nan, nan}, 0x9}, {{0, 0, 1e-42, -1e-41}, 0xE}};
        for (const auto& device : devices_of({"reference", "cpu"})) {
            for (const auto& [group, nibble] : nibbles) {
                const Results ours =
                    pack_and_apply(*device, {{1, 4}, group}, false, ops::SparseMask(false), {{1, 4}, Values(4, inf)});
                QCOMPARE(static_cast<std::int32_t>(ours.metadata[0]), 0x44444440 + nibble);
                for (std::int32_t i = 0; i < 4; ++i) {
                    QVERIFY(ours.applied[i] == (i == nibble % 4 || i == nibble / 4 ? inf : 0));
                }
            }
        }
    }

    void a_narrow_accumulator_rounds_after_each_word() {
        // The first word sums to 256, where bf16's spacing is 2, and each of the other three adds less than half of
        // that.
        Matrix weight{{1, 128}, Values(128, 1.0 / 32)};
        std::fill_n(weight.values.begin(), 32, 16);
        const Matrix ones{{1, 128}, Values(128, 1)};
        for (const auto& device : devices_of({"cpu"})) {
            for (const auto& [sums, expected] : {std::pair{DType::F32, 257.5}, {DType::BF16, 256.0}}) {
                const Policy policy{.defaults = {{Aspect::Accumulation, sums}}};
                QCOMPARE(
                    pack_and_apply(*device, weight, false, ops::SparseMatMul{}, ones, {.policy = policy}).applied[0],
                    expected);
            }
        }
    }

    void operands_that_do_not_fit_are_named() {
        Builder builder;
        const Tensor weight = builder.input("w", {DType::F32, {6, 8}});
        const Tensors packed = emit(ops::SparsePack(false), {weight});
        VERIFY_ERROR("(w fp32[6, 8]): 2:4 sparsity needs a multiple of 4", emit(ops::SparsePack(true), {weight}));
        VERIFY_ERROR("needs a matrix", emit(ops::SparsePack(false), {builder.input("v", {DType::F32, {8}})}));
        VERIFY_ERROR("the metadata must be", emit(ops::SparseMask(false), {weight, packed[0]}));
        VERIFY_ERROR("the values must be fp32[6, 4]", emit(ops::SparseMatMul{}, {weight, weight, packed[1]}));
    }
};

QTEST_APPLESS_MAIN(SparseTest)
#include "sparse_test.moc"
