// That the kernels of a calibration do the work that its rows say, on every device here. tests/simt/ runs it too.

#include "engine/backends/registry.h"
#include "engine/core/units.h"
#include "engine/cost/roofline.h"
#include "engine/runtime/microbenchmark.h"
#include "engine/tools/calibration/calibration_timing.h"
#include "tests/support/support.h"

#include <iterator>
#include <numeric>

using namespace vernier;
using Kind = Microbenchmark::Kind;

namespace {

constexpr Index threads = 3;

std::vector<std::unique_ptr<Device>> every_device() {
    std::vector<std::unique_ptr<Device>> devices;
    for (const DeviceStatus& status : list_devices()) {
        for (Variant variant : status.variants) {
            variant.options.threads = status.spec.name == "cpu" ? std::optional(threads) : std::nullopt;
            if (!variant.unavailable) {
                devices.push_back(find_backend(status.spec.name).open(variant.options));
            }
        }
    }
    return devices;
}

/// Runs it on the first `bytes` of `floats`.
PreparedBenchmark run(Device& device, Microbenchmark request, std::vector<float>& floats, Index bytes) {
    const std::span all = std::as_writable_bytes(std::span(floats));
    const std::unique_ptr<Buffer> buffer = device.allocate(std::ssize(all), 64);
    const BufferView memory{buffer.get(), 0, std::ssize(all)};
    request.memory = memory.part(0, bytes);
    PreparedBenchmark prepared = device.prepare_benchmark(request);
    const std::unique_ptr<Stream> stream = device.make_stream();
    stream->upload(all, memory);
    if (prepared.kernel) {
        stream->launch(*prepared.kernel);
    }
    stream->download(memory, all);
    stream->wait();
    return {nullptr, prepared.peak_flops, prepared.native};
}

void apply_stream_kernel(Kind kind, std::span<float> part, std::size_t arrays) {
    const std::size_t count = part.size() / arrays;
    for (std::size_t i = 0; i < count; ++i) {
        const float a = part[i];
        const float b = part[count + i];
        part[part.size() - count + i] = kind == Kind::Copy    ? a
                                        : kind == Kind::Scale ? 3 * a
                                        : kind == Kind::Add   ? a + b
                                                              : a + 3 * b;
    }
}

constexpr CalibrationEffort hasty{.rounds = 1, .timing_seconds = 1e-5, .sizes_per_doubling = 1};

} // namespace

class MicrobenchmarkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void a_sweep_moves_all_of_its_memory_and_no_more() {
        constexpr Index bytes = 71 * threads * Microbenchmark::part_multiple; // More than one stride of a small GPU.
        for (const auto& device : every_device()) {
            const Index parts = device->target().spec().threads;
            for (const auto& [kind, arrays] :
                 {std::pair{Kind::Copy, 2}, {Kind::Scale, 2}, {Kind::Add, 3}, {Kind::Triad, 3}}) {
                std::vector<float> floats(bytes / 4 + 1000);
                std::iota(floats.begin(), floats.end(), 1.0F);
                std::vector<float> expected = floats;
                for (Index part = 0, size = bytes / 4 / parts; part < parts; ++part) {
                    apply_stream_kernel(kind, std::span(expected).subspan(part * size, size), arrays);
                }
                run(*device, {.kind = kind, .passes = 2}, floats, bytes);
                QVERIFY2(floats == expected, device->target().spec().description.c_str());
            }
        }
    }

    void a_peak_kernel_does_the_flops_that_it_claims() {
        constexpr Index passes = 3;
        for (const auto& device : every_device()) {
            const std::string& backend = device->target().spec().name;
            for (const DType input : {DType::F32, DType::TF32, DType::BF16, DType::F16}) {
                std::vector<float> sums(Microbenchmark::peak_bytes / 4);
                const PreparedBenchmark peak =
                    run(*device, {Kind::Peak, {}, input, passes}, sums, Microbenchmark::peak_bytes);
                QVERIFY(peak.peak_flops > 0);
                QCOMPARE(2 * std::accumulate(sums.begin(), sums.end(), 0.0), passes * peak.peak_flops);
                const bool has_instructions =
                    input == DType::F32 || (input == DType::BF16 && !device->target().spec().bf16_unit.empty());
                QCOMPARE(peak.native, backend == "cuda" || (backend == "cpu" && has_instructions));
            }
        }
    }

    void a_machine_short_of_memory_does_not_take_a_cache_for_it() {
        const auto device = find_backend("cpu").open({});
        Monitor monitor;
        Calibration calibration = time_device(*device, 10 * mebibyte, hasty, monitor);
        const Index largest = std::ranges::max(calibration.rows, {}, &CalibrationRow::working_set).working_set;
        QVERIFY(largest > 4 * mebibyte && largest <= 5 * mebibyte);
        calibration.machine.last_cache_bytes = 2 * mebibyte;
        QVERIFY(!fit_roofline(calibration).peak_bandwidth());
        VERIFY_ERROR("needs 8.00 MiB of memory", time_device(*device, mebibyte, hasty, monitor));
    }

    void a_stop_is_heard_before_the_next_timing() {
        struct Impatient final : Monitor {
            Index reports = 0;
            void progress(const Progress& /*progress*/) override { ++reports; }
            [[nodiscard]] bool stop_requested() const override { return reports == 5; }
        } monitor;
        VERIFY_ERROR("stopped", time_device(*find_backend("cpu").open({}), 10 * mebibyte, hasty, monitor));
        QCOMPARE(monitor.reports, 5);
    }
};

QTEST_APPLESS_MAIN(MicrobenchmarkTest)
#include "microbenchmark_test.moc"
