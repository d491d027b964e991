#include "engine/formats/tuning_file.h"
#include "engine/ops/matmul.h"
#include "engine/tools/tuning/kernel_search.h"
#include "engine/tools/tuning/lone_kernel.h"
#include "tests/support/forwarding_device.h"
#include "tests/support/rig.h"
#include "tests/support/wave.h"

#include <cmath>

using namespace vernier;
using namespace vernier::testing;
using Verdict = KernelCandidate::Verdict;

namespace {

constexpr Index side = 96;

void upload(Stream& stream, BufferView to, const std::vector<float>& values) {
    stream.upload(std::as_bytes(std::span(values)), to);
    stream.wait();
}

/// Two of its alternatives are faulty. One reads b transposed, and one writes its result somewhere else.
struct FaultyDevice final : ForwardingDevice {
    FaultyDevice() : ForwardingDevice("cpu", {.threads = 2}) {}

    [[nodiscard]] std::unique_ptr<Kernel> prepare(const KernelRequest& request) override {
        KernelRequest changed = request;
        if (has(request.choice.settings, "split", "fine")) {
            changed.op = &transposing;
        } else if (has(request.choice.settings, "provider", "cblas")) {
            changed.outputs = {{elsewhere.get(), 0, request.outputs[0].bytes}};
        }
        return ForwardingDevice::prepare(changed);
    }

    static bool has(const Settings& settings, const std::string& knob, const std::string& value) {
        return settings.contains(knob) && settings.at(knob) == value;
    }

    ops::MatMul transposing{{false, true}};
    std::unique_ptr<Buffer> elsewhere = allocate(side * side * Index{sizeof(float)}, 64);
};

SearchedKernel search_product(Device& device, const ProductShape& shape, bool tries_providers, double seconds) {
    const ops::MatMul op({});
    const Signature types = ProductCase{shape}.types();
    const Buffers inputs(device, types.inputs);
    const std::unique_ptr<Stream> stream = device.make_stream();
    upload(*stream, inputs[0], wave(shape.m * shape.k, 0.7F));
    upload(*stream, inputs[1], wave(shape.k * shape.n, 1.3F));
    const Monitor quiet;
    return search_kernel(device, {&op, types, require_kernel(device.target(), op, types), inputs.views()},
                         tries_providers, seconds, quiet);
}

} // namespace

class TuningTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_wrong_candidate_is_dropped_untimed() {
        FaultyDevice device;
        const SearchedKernel searched = search_product(device, {side, side, side}, true, HUGE_VAL);
        const auto idle = std::ranges::find_if(searched.candidates, [](const KernelCandidate& each) {
            return FaultyDevice::has(each.settings, "provider", "cblas");
        });
        QVERIFY(idle != searched.candidates.end());
        for (const KernelCandidate& each : searched.candidates) {
            const bool is_faulty = FaultyDevice::has(each.settings, "split", "fine") || &each == &*idle;
            if (each.difference) {
                QCOMPARE(each.verdict == Verdict::Wrong, is_faulty);
                QCOMPARE(each.timing.has_value(), !is_faulty);
            }
        }
        QVERIFY(std::ranges::count(searched.candidates, Verdict::Wrong, &KernelCandidate::verdict) > 0);
        QVERIFY(!FaultyDevice::has(searched.best, "split", "fine") && !searched.best.contains("provider"));
    }

    void with_no_time_only_the_default_is_timed() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({.threads = 2});
        const SearchedKernel searched = search_product(*device, {12, 1024, 1024}, false, 0);
        QVERIFY(searched.best.empty() && searched.time_ratio == 1);
        QVERIFY(searched.candidates[0].verdict == Verdict::Default && searched.candidates[0].timing);
        for (const KernelCandidate& each : std::span(searched.candidates).subspan(1)) {
            QVERIFY(!each.timing && !each.settings.contains("provider"));
            // With a few rows each, both threads would pack the whole of b.
            QCOMPARE(each.verdict == Verdict::Pruned, each.predicted > 1.05);
            QVERIFY(!FaultyDevice::has(each.settings, "split", "rows") || each.verdict == Verdict::Pruned);
        }
        QVERIFY(std::ranges::count(searched.candidates, Verdict::Pruned, &KernelCandidate::verdict) > 0);
        QVERIFY(std::ranges::count(searched.candidates, Verdict::OutOfTime, &KernelCandidate::verdict) > 0);
    }

    void a_difference_is_relative_and_a_new_nan_is_infinitely_far() {
        const std::unique_ptr<Device> device = find_backend("cpu").open({});
        const std::unique_ptr<Stream> stream = device->make_stream();
        const Types types{{DType::F32, {3}}};
        const auto difference = [&](const std::vector<float>& actual, const std::vector<float>& expected) {
            const Buffers got(*device, types);
            const Buffers wanted(*device, types);
            upload(*stream, got[0], actual);
            upload(*stream, wanted[0], expected);
            return largest_difference(*stream, types, got, wanted);
        };
        QCOMPARE(difference({3, 4, 1}, {3, 4, 0}), 0.2);
        QCOMPARE(difference({0, 0, -HUGE_VALF}, {0, 0, -HUGE_VALF}), 0.0);
        QCOMPARE(difference({3, 4, NAN}, {3, 4, 0}), HUGE_VAL);
    }

    /// Stored tunings name kernels by their forms, so this fails if the text of one changes.
    void a_stored_tuning_still_finds_its_kernels() {
        const std::string file = fixture("tuning-v1.json");
        const Tuning tuning = load_tuning(file);
        QVERIFY(tuning.keeps_low_precision_copies == false && load_tuning(tuning_source(tuning)) == tuning);
        RunOptions options =
            options_for("gpt2", {{"tuning", file}, {"policy", "bf16-mixed"}, {"batch", "2"}, {"seq", "16"}});
        options.data.clear(); // It was tuned on full rows.
        Rig rig(options);
        const Plan& plan = rig.loaded[0].plan();
        KernelTuning applied;
        for (Index step = 0; step < std::ssize(plan.steps); ++step) {
            const Node& node = plan.graph.nodes()[step];
            if (const Settings& settings = plan.steps[step].kernel.settings; !settings.empty()) {
                applied[form_of(*node.op, plan.graph.signature(node))] = settings;
            }
        }
        QVERIFY(applied == tuning.kernels && !plan.policy.keeps_low_precision_copies);
    }

    void a_setting_that_a_kernel_lacks_is_refused() {
        const std::unique_ptr<Target> target = find_backend("cpu").make_target({});
        const Signature types = ProductCase{{side, side, side}}.types();
        for (const Settings& setting : {Settings{{"strip", "32"}}, {{"depth", "7"}}, {{"provider", "native"}}}) {
            const Selection selection = select_tuned(*target, ops::MatMul({}), types, setting);
            QCOMPARE(std::get<Unsupported>(selection).reason, "its matmul kernel has no " + to_string(setting));
        }
    }
};

QTEST_APPLESS_MAIN(TuningTest)
#include "tuning_test.moc"
