#include "engine/tools/calibration/calibration_timing.h"

#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "engine/ops/matmul.h"
#include "engine/runtime/microbenchmark.h"
#include "engine/tools/tuning/lone_kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <utility>

namespace vernier {
namespace {

using Kind = Microbenchmark::Kind;

struct StreamKernel {
    const char* name;
    Kind kind;
    Index flops; ///< For each element of the result.
};

constexpr std::array<StreamKernel, 4> stream_kernels{
    {{"copy", Kind::Copy, 0}, {"scale", Kind::Scale, 1}, {"add", Kind::Add, 1}, {"triad", Kind::Triad, 2}}};

/// Behind a large cache, a sweep takes so long that it leaves the rest to one kernel.
constexpr Index most_for_every_kernel = 256 * mebibyte;

/// Small, then as in a pass of GPT-2, then large enough to fill a GPU.
constexpr std::array<ProductShape, 5> product_sizes{
    {{64, 64, 64}, {256, 256, 256}, {1024, 768, 768}, {1024, 3072, 768}, {4096, 4096, 4096}}};

Count exactly(Index count) {
    return {static_cast<double>(count), true};
}

/// The parts start at 7.5 KiB, so that some size falls just short of each power of two, as caches' sizes are.
std::vector<Index> working_sets(SweepSizes sizes, Index threads) {
    const Index unit = Microbenchmark::part_multiple * threads;
    std::vector<Index> all;
    for (double step = 0; all.empty() || all.back() < sizes.largest / unit * unit; ++step) {
        const Index units = std::llround(5 * std::exp2(step / static_cast<double>(sizes.per_doubling)));
        all.push_back(std::min(units, sizes.largest / unit) * unit);
    }
    return all;
}

class Trials {
public:
    Trials(Device& device, BufferView memory)
        : device_(&device),
          spec_(&device.target().spec()),
          memory_(memory),
          has_fp32_(device.prepare_benchmark(peak(DType::F32)).native) {}

    std::vector<CalibrationTrial> all(SweepSizes sizes) {
        for (const DType input : inputs()) {
            add_peak(input);
            for (const ProductShape& size : product_sizes) {
                add_product(input, size);
            }
        }
        add_main_peaks();
        add({.kernel = "launch", .flops = exactly(0), .bytes = exactly(0)}, {Kind::Empty});
        for (const Index bytes : working_sets(sizes, spec_->threads)) {
            for (const StreamKernel& kernel : stream_kernels) {
                if (bytes <= most_for_every_kernel || kernel.kind == Kind::Triad) {
                    add_sweep(kernel, bytes);
                }
            }
        }
        add_main_peaks();
        return std::move(trials_);
    }

private:
    [[nodiscard]] std::vector<DType> inputs() const {
        std::vector all{DType::F32, DType::TF32, DType::BF16, DType::F16, DType::E4M3};
        if (std::ranges::count(spec_->dtypes, DType::F64) > 0) {
            all.push_back(DType::F64);
        }
        return all;
    }

    [[nodiscard]] Microbenchmark peak(DType input) const {
        return {Kind::Peak, memory_.part(0, Microbenchmark::peak_bytes), input};
    }

    void add(CalibrationRow row, const Microbenchmark& request) {
        row.backend = spec_->name;
        trials_.push_back({std::move(row), request.kind != Kind::Empty, [device = device_, request](Index passes) {
                               Microbenchmark repeated = request;
                               repeated.passes = passes;
                               return device->prepare_benchmark(repeated).kernel;
                           }});
    }

    void add_peak(DType input) {
        if (const PreparedBenchmark prepared = device_->prepare_benchmark(peak(input)); prepared.kernel) {
            add({.kernel = "peak",
                 .shape = input == DType::BF16 ? spec_->bf16_unit : "",
                 .input = input,
                 .native = prepared.native,
                 .flops = {prepared.peak_flops, true}},
                peak(input));
        }
    }

    /// The figures that matter most get more chances in each round.
    void add_main_peaks() {
        add_peak(DType::F32);
        if (!spec_->bf16_unit.empty()) {
            add_peak(DType::BF16);
        }
    }

    void add_sweep(const StreamKernel& kernel, Index bytes) {
        const Microbenchmark request{kernel.kind, memory_.part(0, bytes)};
        const Index elements = bytes / (request.arrays() * Index{sizeof(float)});
        add({.kernel = kernel.name,
             .native = has_fp32_,
             .working_set = bytes,
             .flops = exactly(kernel.flops * elements),
             .bytes = exactly(bytes)},
            request);
    }

    /// As in a linear layer. Its bytes are those of its operands, though a kernel moves them more than once.
    void add_product(DType input, const ProductShape& size) {
        static const ops::MatMul op({.b = true});
        const Signature types = ProductCase{{size.m, size.n, size.k, op.transposes}, input}.types();
        const Selection selection = device_->target().select(op, types);
        const auto* choice = std::get_if<KernelChoice>(&selection);
        if (choice == nullptr) {
            return;
        }
        Index used = 0;
        const auto take = [&](Index bytes) {
            return memory_.part(std::exchange(used, round_up(used + bytes, 256)), bytes);
        };
        KernelRequest request{&op, types, *choice, {take(types.inputs[0].bytes()), take(types.inputs[1].bytes())}};
        const BufferView operands = memory_.part(0, used);
        request.outputs = {take(types.outputs[0].bytes())};
        request.workspace = take(choice->workspace_bytes);
        if (used > memory_.bytes) {
            return;
        }
        const CalibrationRow row{.backend = spec_->name,
                                 .kernel = "matmul",
                                 .shape = fmt::format("{} x {} x {}", size.m, size.n, size.k),
                                 .input = input,
                                 .native = choice->is_native || multiplies_in(input),
                                 .working_set = static_cast<Index>(op.bytes(types)),
                                 .flops = {size.flops(), true},
                                 .bytes = {op.bytes(types), false}};
        trials_.push_back(
            {row, false, [device = device_, request](Index /*passes*/) { return device->prepare(request); }, operands});
    }

    [[nodiscard]] bool multiplies_in(DType input) const {
        return input == DType::F32 ? has_fp32_
                                   : input == DType::F64 || std::ranges::count(spec_->native_inputs, input) > 0;
    }

    Device* device_;
    const DeviceSpec* spec_;
    BufferView memory_;
    bool has_fp32_;
    std::vector<CalibrationTrial> trials_;
};

/// A kernel that is predicted to take longer than this is not run, so that a stop is heard within a second.
constexpr double longest_launch = 0.8;
/// A product gets less, since no roof needs the largest.
constexpr double longest_product = 0.2;
/// Fewer timings would give no median.
constexpr Index least_rounds = 3;

/// Times one trial, once in each round.
class Timer {
public:
    /// `cores` are those that the trial keeps busy, if that is to be checked.
    Timer(CalibrationTrial trial, const CalibrationEffort& effort, std::optional<Index> cores)
        : trial_(std::move(trial)), cores_(cores), aim_(effort.timing_seconds * (is_arithmetic() ? 5 : 1)) {}

    [[nodiscard]] bool has_run() const { return !seconds_.empty(); }
    [[nodiscard]] std::pair<std::string, DType> family() const { return {trial_.row.kernel, trial_.row.input}; }

    /// Going by a smaller trial of its family, which has run.
    [[nodiscard]] bool is_short_enough(const Timer& smaller) const {
        return std::ranges::min(smaller.seconds_) * work() / smaller.work() <
               (is_arithmetic() ? longest_product : longest_launch);
    }

    /// A timing that is too short only serves to choose the next one's passes. That may happen in any round, so a
    /// disturbance in the first does not fix too few for good.
    void time(Stream& stream) {
        stream.fill(trial_.operands, ordinary_byte);
        if (!kernel_) {
            kernel_ = trial_.prepare(passes_);
        }
        if (!has_run() || passes_ > 1) {
            run(stream); // It fills the caches, and wakes the threads.
        }
        double seconds = run(stream);
        while (seconds < aim_ / 2) {
            passes_ = std::llround(static_cast<double>(passes_) * std::min(aim_ / seconds, 100.0));
            if (trial_.loops) {
                kernel_ = trial_.prepare(passes_);
            }
            seconds = run(stream);
        }
        seconds_.push_back(seconds / static_cast<double>(passes_));
    }

    [[nodiscard]] CalibrationRow row() const {
        std::vector<double> sorted = seconds_;
        std::ranges::sort(sorted);
        CalibrationRow row = trial_.row;
        row.timings = std::ssize(sorted);
        row.seconds = sorted.front();
        row.median_seconds = sorted[sorted.size() / 2];
        if (!shares_.empty()) {
            std::vector<double> shares = shares_;
            std::ranges::sort(shares);
            row.core_share = shares[shares.size() / 2];
        }
        return row;
    }

private:
    [[nodiscard]] bool is_arithmetic() const { return trial_.row.flops.value > trial_.row.bytes.value; }
    [[nodiscard]] double work() const { return trial_.row.flops.value + trial_.row.bytes.value; }

    double run(Stream& stream) {
        stream.wait();
        const std::clock_t start = std::clock();
        const Stopwatch stopwatch;
        for (Index launch = 0; launch < (trial_.loops ? 1 : passes_); ++launch) {
            stream.launch(*kernel_);
        }
        stream.wait();
        const double seconds = stopwatch.seconds();
        if (cores_ && seconds >= aim_ / 2) {
            const double busy = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
            const double share = std::min(busy / seconds / static_cast<double>(*cores_), 1.0);
            shares_.push_back(share);
        }
        return seconds;
    }

    CalibrationTrial trial_;
    std::optional<Index> cores_;
    double aim_;
    Index passes_ = 1;
    std::unique_ptr<Kernel> kernel_;
    std::vector<double> seconds_; ///< For one pass.
    std::vector<double> shares_;
};

/// Of the sweep. A virtual machine may report less cache than it has, so a CPU's goes to 256 MiB in any case.
Index largest_working_set(const CalibratedMachine& machine, const DeviceSpec& spec, const CalibrationEffort& effort) {
    const Index wanted = std::min(effort.cache_multiple * machine.last_cache_bytes, 1024 * mebibyte);
    const bool is_trusted = spec.gpu && machine.last_cache_bytes > 0;
    return std::max({wanted, machine.beyond_caches() + machine.last_cache_bytes, is_trusted ? 0 : 256 * mebibyte});
}

/// Pages that were never written all read as one page of zeros, which a cache holds.
void touch(BufferView memory, Stream& stream, const Monitor& monitor) {
    constexpr Index piece = 32 * mebibyte;
    for (Index at = 0; at < memory.bytes; at += piece) {
        monitor.throw_if_stopped();
        stream.fill(memory.part(at, std::min(piece, memory.bytes - at)), ordinary_byte);
        stream.wait();
    }
}

/// Each round times every trial, so a row's timings lie seconds apart, and no one disturbance spoils them all.
Index time_rounds(std::vector<Timer>& timers, Stream& stream, const CalibrationEffort& effort, const Stopwatch& clock,
                  Monitor& monitor) {
    Progress progress{"calibrate", Progress::Unit::Cases};
    Index rounds = effort.rounds;
    for (Index round = 1; round <= rounds; ++round) {
        const Stopwatch this_round;
        progress.total = rounds * std::ssize(timers);
        std::map<std::pair<std::string, DType>, const Timer*> smaller;
        for (Timer& timer : timers) {
            monitor.throw_if_stopped();
            if (const Timer*& last = smaller[timer.family()]; last == nullptr || timer.is_short_enough(*last)) {
                timer.time(stream);
                last = &timer;
            }
            ++progress.done;
            progress.seconds = clock.seconds();
            monitor.progress(progress);
        }
        const auto affordable = static_cast<Index>((effort.most_seconds - clock.seconds()) / this_round.seconds());
        rounds = std::min(effort.rounds, std::max(round + std::max<Index>(affordable, 0), least_rounds));
    }
    return rounds;
}

} // namespace

std::vector<CalibrationTrial> calibration_trials(Device& device, BufferView memory, SweepSizes sizes) {
    return Trials(device, memory).all(sizes);
}

Calibration time_device(Device& device, Index available_memory, const CalibrationEffort& effort, Monitor& monitor) {
    const Stopwatch clock;
    const DeviceSpec& spec = device.target().spec();
    Calibration calibration{{spec.name, spec.description, spec.threads, device.last_cache_bytes()}};
    if (available_memory < 2 * Microbenchmark::peak_bytes) {
        throw unmet("a calibration needs {} of memory, and {} is available",
                    format_bytes(2 * Microbenchmark::peak_bytes), format_bytes(available_memory));
    }
    const Index largest =
        std::min({largest_working_set(calibration.machine, spec, effort), available_memory / 2, spec.largest_buffer()});
    const Index bytes = std::max(largest, Microbenchmark::peak_bytes);
    const std::unique_ptr<Buffer> buffer = device.allocate(bytes, 4096);
    const BufferView memory{buffer.get(), 0, bytes};

    std::vector<Timer> timers;
    for (CalibrationTrial& trial : calibration_trials(device, memory, {largest, effort.sizes_per_doubling})) {
        const bool fills_cores = spec.name == "cpu" && trial.row.kernel == "peak";
        timers.emplace_back(std::move(trial), effort,
                            fills_cores ? std::optional(std::min(spec.threads, usable_cores())) : std::nullopt);
    }
    const std::unique_ptr<Stream> stream = device.make_stream();
    touch(memory, *stream, monitor);
    const Index rounds = time_rounds(timers, *stream, effort, clock, monitor);

    for (const Timer& timer : timers) {
        if (timer.has_run()) {
            calibration.rows.push_back(timer.row());
        }
    }
    calibration.calibration_runs.push_back(
        {.method = fmt::format("STREAM up to {} at {} sizes for each doubling, peak arithmetic, products and empty "
                               "launches; the fastest of {} round{}",
                               format_bytes(calibration.rows.back().working_set), effort.sizes_per_doubling, rounds,
                               rounds == 1 ? "" : "s"),
         .seconds = clock.seconds(),
         .rows = std::ssize(calibration.rows)});
    return calibration;
}

} // namespace vernier
