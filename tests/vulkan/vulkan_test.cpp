#include "engine/backends/registry.h"
#include "engine/backends/vulkan/barriers.h"
#include "engine/core/random.h"
#include "engine/core/units.h"
#include "engine/ops/add.h"
#include "engine/ops/matmul.h"
#include "engine/runtime/tuning.h"
#include "engine/tools/checks/conformance.h"
#include "tests/support/set_device.h"
#include "tests/support/support.h"

using namespace vernier;
using namespace vernier::testing;

namespace {

ops::Case case_named(std::string_view start) {
    const std::vector<ops::Case> all = ops::conformance_cases();
    return *std::ranges::find_if(all, [&](const ops::Case& each) { return each.name.starts_with(start); });
}

} // namespace

class VulkanTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        if (list_devices().back().variants.empty()) {
            QSKIP("there is no software renderer for Vulkan");
        }
    }

    void a_barrier_parts_only_the_tasks_that_depend_on_each_other() {
        vulkan::Barriers barriers;
        QVERIFY(!barriers.add({.stream = 0}, false)); // From whatever ran before.
        QVERIFY(barriers.add({.stream = 1}, false));
        QVERIFY(!barriers.add({.stream = 0}, false));
        QVERIFY(barriers.add({.stream = 2, .waits = {1}}, false));
        QVERIFY(!barriers.add({.stream = 1, .waits = {3}}, true));
        QVERIFY(!barriers.add({.stream = 3}, false)); // The barrier that the last could not put.
        QVERIFY(barriers.add({.stream = 0, .waits = {4}}, false));
    }

    void transfers_of_any_size_and_place_arrive_whole() {
        const std::unique_ptr<Device> device = find_backend("vulkan").open({});
        std::vector<std::byte> sent(5'000'003);
        for (Index i = 0; i < std::ssize(sent); ++i) {
            sent[i] = static_cast<std::byte>(RandomKey(1).word(i));
        }
        const std::unique_ptr<Buffer> buffer = device->allocate(2 * std::ssize(sent), 64);
        const BufferView first{buffer.get(), 0, std::ssize(sent)};
        const BufferView second{buffer.get(), first.bytes, first.bytes};
        const std::unique_ptr<Stream> stream = device->make_stream();
        stream->upload(sent, first);
        for (const auto& [start, bytes] : {std::pair<Index, Index>{1, 2}, {7, 3'000'002}}) {
            stream->fill(first.part(start, bytes), std::byte{7});
            std::fill_n(sent.begin() + start, bytes, std::byte{7});
        }
        stream->copy(first, second);
        std::vector<std::byte> received(sent.size());
        stream->download(second, received);
        stream->wait();
        QVERIFY(received == sent);
    }

    /// The software renderer lets a descriptor reach 128 MiB. These also take more groups than one dispatch can have.
    void a_tensor_may_be_larger_than_a_descriptors_range() {
        const std::unique_ptr<Device> device = find_backend("vulkan").open({});
        constexpr Index bytes = 160 * mebibyte;
        const TensorType type{DType::F32, {bytes / 4}};
        const std::unique_ptr<Buffer> buffer = device->allocate(bytes, 64);
        const BufferView x{buffer.get(), 0, bytes};
        const ops::Add add;
        const Signature types{{type, type}, {type}};
        const auto kernel = device->prepare({&add, types, require_kernel(device->target(), add, types), {x, x}, {x}});
        const std::unique_ptr<Stream> stream = device->make_stream();
        stream->fill(x, std::byte{0x3F});
        stream->launch(*kernel);
        std::vector<float> sums(bytes / 4);
        stream->download(x, std::as_writable_bytes(std::span(sums)));
        stream->wait();
        QCOMPARE(std::ranges::count(sums, 2 * std::bit_cast<float>(0x3F3F3F3F)), bytes / 4);
    }

    void loops_that_the_renderer_cuts_short_are_an_error() {
        const std::unique_ptr<Device> device = find_backend("vulkan").open({});
        const ops::CaseInput x{ops::CaseInput::Kind::Constant, {1, 70'000}, 0, 1};
        const CaseOracle oracle({"long", {x, x}, [](const Tensors& in) { return emit(ops::MatMul({.b = true}), in); }});
        QVERIFY(oracle.check(*device).verdict == CaseResult::Verdict::Passed);
        // A 16-bit sum cannot be cut into parts, so one thread runs through all of it.
        Policy in_one_run{.defaults = uniform_choices(DType::F32, DType::F16)};
        in_one_run.defaults[Aspect::Accumulation] = DType::F16;
        VERIFY_ERROR("cuts long loops short", oracle.check(*device, in_one_run));
    }

    void whatever_tuning_may_choose_passes() {
        SetDevice device("vulkan", {});
        std::set<std::string> knobs;
        for (const char* name : {"matmul (53 x 201 x 77", "attention (sliding window", "head (fused, loss only"}) {
            const CaseOracle oracle(case_named(name));
            device.set.offered.clear();
            device.set.setting = {};
            (void)oracle.check(device);
            for (const Settings& setting : std::set(device.set.offered)) {
                device.set.setting = setting;
                const CaseResult result = oracle.check(device);
                QVERIFY2(result.verdict == CaseResult::Verdict::Passed, (to_string(setting) + result.detail).c_str());
                knobs.insert(setting.begin()->first);
            }
        }
        QVERIFY(knobs == std::set<std::string>({"chunk", "depth", "strip", "tile"}));
    }

    void cooperative_matrices_multiply_fp16() {
        SetDevice device("vulkan", {});
        if (device.target().spec().native_inputs.empty()) {
            QSKIP("this renderer, or this build, has no cooperative matrices");
        }
        const Policy fp16{.defaults = uniform_choices(DType::F16, DType::F16)};
        for (const char* name :
             {"matmul (53 x 201 x 77", "matmul (an adapter beside a weight in blocks", "matmul (an MLP with"}) {
            for (const Settings& setting : {Settings{}, {{"tile", "128x64"}, {"depth", "32"}}}) {
                device.set.setting = setting;
                const CaseResult result = CaseOracle(case_named(name)).check(device, fp16);
                QVERIFY2(result.verdict == CaseResult::Verdict::Passed, result.detail.c_str());
            }
        }
        const TensorType square{DType::F16, {64, 64}};
        const KernelChoice choice =
            require_kernel(device.target(), ops::MatMul({}), {{square, square}, {square}, {DType::F16}});
        QVERIFY2(choice.reason.ends_with("on cooperative matrices"), choice.reason.c_str());
    }
};

QTEST_APPLESS_MAIN(VulkanTest)
#include "vulkan_test.moc"
