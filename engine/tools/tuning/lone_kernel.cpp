#include "engine/tools/tuning/lone_kernel.h"

#include "engine/core/platform.h"
#include "engine/core/random.h"
#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/ops/matmul.h"
#include "engine/ops/sparse.h"
#include "engine/results/plan_report.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// As much as any backend can make use of.
constexpr Index alignment = 256;

/// The host's memory is only promised when it is allocated, so a lack of it would end the process.
std::unique_ptr<Buffer> allocate(Device& device, Index bytes) {
    if (!device.target().spec().has_own_memory() && bytes > mebibyte && bytes > available_memory() / 4) {
        throw unmet("it needs a buffer of {}, which is over a quarter of the available memory", format_bytes(bytes));
    }
    return device.allocate(bytes, alignment);
}

constexpr Index largest_extent = Index{1} << 24;

/// One block again and again, which is as good for timing and much sooner made. Zeros would not do: a processor draws
/// less power on them, and so may run faster.
void fill_at_random(Stream& stream, BufferView tensor, const TensorType& type) {
    constexpr Index block = 65'521;
    std::vector<double> values(std::min(block, type.shape.elements()));
    std::ranges::generate(values, [key = RandomKey(0), i = Index{0}]() mutable { return key.uniform(i++) - 0.5; });
    std::vector<std::byte> stored(values.size() * size_of(type.dtype));
    convert(DType::F64, std::as_bytes(std::span(values)), type.dtype, stored);
    const Index bytes = type.shape.elements() * size_of(type.dtype);
    for (Index first = 0; first < bytes; first += std::ssize(stored)) {
        const Index count = std::min(std::ssize(stored), bytes - first);
        stream.upload(std::span(stored).first(count), tensor.part(first, count));
    }
    const float scale = 1;
    if (is_scaled(type.dtype)) {
        stream.upload(std::as_bytes(std::span(&scale, 1)), tensor.part(scale_offset(bytes), sizeof scale));
    }
    stream.wait();
}

} // namespace

Buffers::Buffers(Device& device, const Types& types) {
    for (const TensorType& type : types) {
        buffers_.push_back(allocate(device, type.bytes()));
        views_.push_back({buffers_.back().get(), 0, type.bytes()});
    }
}

LoneKernel::LoneKernel(Device& device, KernelRequest request)
    : choice_(request.choice), workspace_(allocate(device, choice_.workspace_bytes)) {
    request.workspace = {workspace_.get(), 0, choice_.workspace_bytes};
    kernel_ = device.prepare(request);
    stream_ = device.make_stream();
}

double LoneKernel::run(Index launches) {
    const Stopwatch stopwatch;
    for (Index launch = 0; launch < launches; ++launch) {
        stream_->launch(*kernel_);
    }
    stream_->wait();
    return stopwatch.seconds() / static_cast<double>(launches);
}

Timing Timing::of(std::vector<double> seconds) {
    std::ranges::sort(seconds);
    const std::size_t count = seconds.size();
    return {seconds.front(), (seconds[(count - 1) / 2] + seconds[count / 2]) / 2, std::ssize(seconds)};
}

std::vector<Timing> time_in_turns(const std::vector<LoneKernel*>& kernels, double seconds, Index least_rounds,
                                  const Monitor& monitor) {
    constexpr double turn_seconds = 0.004; // Long beside waking a stream, and waiting for it.
    constexpr Index most_launches = 1000;
    std::vector<std::vector<double>> timings(kernels.size());
    std::vector<Index> launches(kernels.size(), 1);
    const Stopwatch stopwatch;
    while (std::ssize(timings.front()) < least_rounds ||
           stopwatch.seconds() < seconds * static_cast<double>(kernels.size())) {
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            monitor.throw_if_stopped();
            double each = kernels[i]->run(launches[i]);
            while (each * static_cast<double>(launches[i]) < turn_seconds / 2 && launches[i] < most_launches) {
                launches[i] = std::llround(std::min<double>(turn_seconds / each, most_launches));
                each = kernels[i]->run(launches[i]);
            }
            timings[i].push_back(each);
        }
    }
    std::vector<Timing> result(kernels.size());
    std::ranges::transform(timings, result.begin(), Timing::of);
    return result;
}

Signature ProductCase::types() const {
    const auto matrix = [&](DType dtype, Index rows, Index columns, bool transposed) {
        if (transposed) {
            std::swap(rows, columns);
        }
        return TensorType{dtype, shape.batch > 1 ? Shape{shape.batch, rows, columns} : Shape{rows, columns}};
    };
    return {{matrix(stored(), shape.m, shape.k, shape.transposes.a),
             matrix(stored(), shape.k, shape.n, shape.transposes.b)},
            {matrix(is_scaled(input) ? DType::BF16 : stored(), shape.m, shape.n, false)},
            {input == DType::F64 ? DType::F32 : input}};
}

std::string size_name(const ProductShape& shape) {
    return fmt::format("{}{} x {} x {}", shape.batch > 1 ? fmt::format("{} of ", shape.batch) : "", shape.m, shape.n,
                       shape.k);
}

std::string layout_name(Transposes transposes) {
    return {transposes.a ? 't' : 'n', transposes.b ? 't' : 'n'};
}

ProductShape parse_size(std::string_view text) {
    std::string list = lowercase(text);
    std::ranges::replace(list, 'x', ',');
    std::vector<Index> extents;
    for (const std::string& item : comma_separated(list)) {
        extents.push_back(whole_number(item).value_or(0));
    }
    const auto is_valid = [](Index extent) { return extent >= 1 && extent <= largest_extent; };
    if ((extents.size() != 1 && extents.size() != 3) || !std::ranges::all_of(extents, is_valid)) {
        throw bad_input("expected a size like 512 or 1024x768x64, with each extent from 1 to {}, found '{}'",
                        largest_extent, excerpt(text));
    }
    extents.resize(3, extents[0]);
    return {extents[0], extents[1], extents[2]};
}

Transposes parse_layout(std::string_view text) {
    for (const Transposes each : {Transposes{false, false}, {false, true}, {true, false}, {true, true}}) {
        if (lowercase(text) == layout_name(each)) {
            return each;
        }
    }
    throw bad_input("expected nn, nt, tn or tt, found '{}'", excerpt(text));
}

DType parse_input(std::string_view text) {
    for (const DType input : {DType::F32, DType::TF32, DType::BF16, DType::F16, DType::E4M3}) {
        if (lowercase(text) == input_name(input)) {
            return input;
        }
    }
    throw bad_input("expected fp32, tf32, bf16, fp16 or fp8, found '{}'", excerpt(text));
}

std::vector<PlannedProduct> products_of(const Plan& plan) {
    std::vector<PlannedProduct> all;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        const Node& node = plan.graph.nodes()[step];
        const Types inputs = plan.graph.types(node.inputs);
        std::size_t term = 0;
        for (const ProductShape& shape : node.op->products(inputs)) {
            using enum ProductCase::Weight;
            const std::vector<Index> operands = node.op->product_operands();
            const PanelLayout& panels = inputs[operands[std::min(2 * term++ + 1, operands.size() - 1)]].panels;
            const ProductCase product{shape, node.arithmetic.input,
                                      panels && panels.of_rows == shape.transposes.b ? InPanels : Dense};
            auto found = std::ranges::find(all, product, &PlannedProduct::product);
            if (found == all.end()) {
                found = all.insert(found, {product, in_any_layer(node.origin.module), step});
            }
            ++found->count;
        }
    }
    std::ranges::sort(all, {}, [](const PlannedProduct& each) {
        return std::tuple(-each.product.shape.flops() * static_cast<double>(each.count), each.step, each.product);
    });
    return all;
}

LoneProduct::LoneProduct(Device& device, const ProductCase& product)
    : operands_(device, product.types().inputs), result_(device, product.types().outputs) {
    Signature types = product.types();
    const std::unique_ptr<Stream> stream = device.make_stream();
    for (Index i = 0; i < 2; ++i) {
        fill_at_random(*stream, operands_[i], types.inputs[i]);
    }
    const Transposes transposes = product.shape.transposes;
    if (product.weight == ProductCase::Weight::Sparse) {
        const auto pack = std::make_shared<ops::SparsePack>(!transposes.b);
        const Types parts = pack->infer({types.inputs[1]});
        const Buffers& packed = packed_.emplace(device, parts);
        prepare(device, pack, {{types.inputs[1]}, parts}, {operands_[1]}, packed);
        types.inputs = {types.inputs[0], parts[0], parts[1]};
        prepare(device, std::make_shared<ops::SparseMatMul>(), types, {operands_[0], packed[0], packed[1]}, result_);
    } else if (product.shape.batch > 1) {
        prepare(device, std::make_shared<ops::BatchedMatMul>(transposes), types, operands_.views(), result_);
    } else {
        const auto op = std::make_shared<ops::MatMul>(transposes);
        if (product.weight == ProductCase::Weight::InPanels) {
            types.inputs[1].panels = device.target().preferred_panels(*op, types, 1);
        }
        prepare(device, op, types, operands_.views(), result_);
    }
}

void LoneProduct::prepare(Device& device, OpPtr op, const Signature& types, std::vector<BufferView> inputs,
                          const Buffers& outputs) {
    kernel_.reset();
    op_ = std::move(op);
    kernel_ = std::make_unique<LoneKernel>(device,
                                           KernelRequest{op_.get(), types, require_kernel(device.target(), *op_, types),
                                                         std::move(inputs), outputs.views()});
    kernel_->run();
}

} // namespace vernier
