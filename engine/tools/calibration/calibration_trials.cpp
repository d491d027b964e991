#include "engine/tools/calibration/calibration_trials.h"

#include "engine/ops/matmul.h"
#include "engine/runtime/microbenchmark.h"
#include "engine/tools/tuning/lone_product.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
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

/// Small, then as in a pass of GPT-2, then large enough to fill a card.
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
        add_peak(DType::F32); // The figure that matters most gets a second chance in each round.
        add({.kernel = "launch", .flops = exactly(0), .bytes = exactly(0)}, {Kind::Empty});
        for (const Index bytes : working_sets(sizes, spec_->threads)) {
            for (const StreamKernel& kernel : stream_kernels) {
                add_sweep(kernel, bytes);
            }
        }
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
            add({.kernel = "peak", .input = input, .native = prepared.native, .flops = {prepared.peak_flops, true}},
                peak(input));
        }
    }

    void add_sweep(const StreamKernel& kernel, Index bytes) {
        const Microbenchmark request{kernel.kind, memory_.part(0, bytes)};
        const Index elements = bytes / (request.arrays() * Index{sizeof(float)});
        add({.kernel = kernel.name,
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

} // namespace

std::vector<CalibrationTrial> calibration_trials(Device& device, BufferView memory, SweepSizes sizes) {
    return Trials(device, memory).all(sizes);
}

} // namespace vernier
