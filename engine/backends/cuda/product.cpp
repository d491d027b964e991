// Products, staged and cut up as cuBLASLt takes them.

#include "engine/backends/cuda/machine.h"
#include "engine/backends/gpu/kernel_builder.h"
#include "engine/core/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace vernier::cuda {
namespace {

using gpu::Address;
using gpu::Matrix;
using gpu::NodeWriter;
using kernels::Format;
using Operand = gpu::Gemm::Operand;

bool is_fp8(const Operand& operand) {
    return size_of(operand.stored.values.format) == 1;
}

/// tf32 operands are rounded here too, because how cuBLASLt would round them is not documented.
Operand converted(NodeWriter& node, const Operand& operand, Format format) {
    return {node.as(operand.stored, format, operand.stored.rows, operand.stored.columns), operand.transposed};
}

/// fp8 tensor cores read both operands along the summed axis, in whole 16-byte pieces.
Matrix along_depth(NodeWriter& node, const Matrix& stored, bool transposes, Index rows, Index depth) {
    const Format format = stored.values.format;
    return transposes || stored.stride % node.operand_multiple() != 0
               ? node.staged(stored, format, rows, depth, transposes)
               : node.as(stored, format, rows, depth);
}

/// The product with operands that cuBLASLt takes. In fp8, b may have gained columns of zeros.
gpu::Gemm with_staged_operands(NodeWriter& node, const Operand& a, const Operand& b) {
    Format format = node.input_format(a.stored);
    if (format == Format::E5M2 && node.input_format(b.stored) == Format::E5M2) {
        format = Format::BF16; // There is no such fp8 product, and bf16 holds these numbers exactly.
    }
    if (size_of(format) > 1) {
        return {converted(node, a, format), converted(node, b, format)};
    }
    const Index depth = round_up(a.columns(), node.operand_multiple());
    return {{along_depth(node, a.stored, a.transposed, a.rows(), depth), false},
            {along_depth(node, b.stored, !b.transposed, round_up(b.columns(), node.operand_multiple()), depth), true}};
}

/// NVIDIA advises 32 MiB from Hopper on, and 4 MiB before. It holds partial results, so a small product needs less.
void add_workspace(NodeWriter& node, gpu::Gemm& gemm) {
    constexpr Index most_partial_results = 64;
    const Index advised = (node.machine().gpu.capability >= 90 ? 32 : 4) * mebibyte;
    const Index result_bytes = std::min(gemm.a.rows() * gemm.b.columns() * Index{sizeof(float)}, advised);
    gemm.workspace_bytes = std::clamp(most_partial_results * result_bytes, mebibyte, advised);
    gemm.workspace = node.scratch_bytes(gemm.workspace_bytes, 256);
}

/// Whether cuBLASLt has the whole epilogue, with no rounding but the last. Its GELU has no documented accuracy.
bool has_epilogue(const gpu::Gemm& gemm) {
    const gpu::Epilogue& e = gemm.epilogue;
    const Format format = e.result.values.format;
    const bool writes_format = is_fp8(gemm.a)
                                   ? e.result.columns == gemm.b.columns() && !(e.bias && format == Format::F32)
                                   : format == Format::F32 || format == gemm.a.stored.values.format;
    const auto is_alike = [&](const Address& other) { return !other || other.format == format; };
    return gemm.accumulation == Format::F32 && writes_format && is_alike(e.bias) && is_alike(e.addend) &&
           !e.activated && !e.preactivation;
}

gpu::Epilogue some_rows(gpu::Epilogue epilogue, Index first, Index rows) {
    for (Address* tensor : {&epilogue.addend, &epilogue.preactivation, &epilogue.activated}) {
        *tensor = *tensor + first * epilogue.result.stride;
    }
    epilogue.result = epilogue.result.part(first, 0, rows, epilogue.result.columns);
    return epilogue;
}

/// Room for the sums of some rows: few enough to stay in a large GPU's cache until the epilogue has read them.
Matrix room_for_sums(NodeWriter& node, const gpu::Gemm& gemm) {
    constexpr Index row_multiple = 128;
    const Index most = std::max(32 * mebibyte / (gemm.b.columns() * Index{sizeof(float)}), row_multiple);
    const Index rows = round_up(ceil_div(gemm.a.rows(), ceil_div(gemm.a.rows(), most)), row_multiple);
    return node.scratch_matrix(gemm.accumulation, std::min(rows, gemm.a.rows()), gemm.b.columns());
}

/// The bare product goes to `sums`, some rows at a time, and a kernel of our own takes it through the epilogue.
void multiply_by_way_of(NodeWriter& node, const gpu::Gemm& gemm, const Matrix& sums) {
    const Matrix& a = gemm.a.stored;
    for (Index first = 0; first < gemm.a.rows(); first += sums.rows) {
        const Index rows = std::min(sums.rows, gemm.a.rows() - first);
        gpu::Gemm part = gemm;
        part.a.stored = gemm.a.transposed ? a.part(0, first, a.rows, rows) : a.part(first, 0, rows, a.columns);
        part.epilogue = {.result = sums.part(0, 0, rows, sums.columns)};
        node.add(part);
        node.add(
            gpu::Pointwise{sums.part(0, 0, rows, gemm.epilogue.result.columns), some_rows(gemm.epilogue, first, rows)});
    }
}

/// cuBLASLt does not count what its stores lose. So a probed step first repeats a product that is stored in fp16, only
/// to count. bf16 has the range of the fp32 sums, and has nothing to count.
void repeat_to_count(NodeWriter& node, gpu::Gemm gemm) {
    if (gemm.epilogue.result.values.format != Format::F16) {
        return;
    }
    const Matrix sums = room_for_sums(node, gemm); // It is planned whether or not the step is probed.
    if (gemm.epilogue.result.values.tally != nullptr) {
        gemm.epilogue.result.values.data = nullptr;
        multiply_by_way_of(node, gemm, sums);
    }
}

/// cuBLASLt promises no epilogue. Where it refuses one, half of its workspace takes the sums of the bare product.
void multiply_as_offered(const Machine& machine, NodeWriter& node, gpu::Gemm gemm) {
    const Index columns = gemm.b.columns();
    const Index half = gemm.workspace_bytes / 2 / 256 * 256;
    const Index rows = std::min(
        half / Index{sizeof(float)} / columns / node.operand_multiple() * node.operand_multiple(), gemm.a.rows());
    if (machine.offers(gemm) || rows == 0) {
        node.add(gemm);
        return;
    }
    gemm.workspace_bytes = half;
    multiply_by_way_of(node, gemm, {{gemm.workspace + half}, rows, columns, columns});
}

std::string describe_cublaslt(const Machine& machine, const NodeWriter& node) {
    const Index algorithm = machine.algorithm();
    return fmt::format("cuBLASLt in {}{}", input_name(node.types().arithmetic.input),
                       algorithm > 0 ? fmt::format(", with its heuristic's choice number {}", algorithm + 1) : "");
}

/// Whether a batch is one launch: it needs no copy and no epilogue, and each of its matrices is aligned.
bool is_one_launch(const NodeWriter& node, const gpu::Gemm& gemm) {
    const Format format = gemm.a.stored.values.format;
    const Matrix& result = gemm.epilogue.result;
    const auto is_aligned = [](Index stride) { return stride % (gpu::operand_alignment / 2) == 0; };
    return size_of(format) > 1 && format == node.input_format(gemm.a.stored) && gemm.b.stored.values.format == format &&
           result.values.format == format && gemm.accumulation == Format::F32 && is_aligned(gemm.a.batch_stride) &&
           is_aligned(gemm.b.batch_stride) && is_aligned(gemm.result_batch_stride);
}

std::string multiply_with_cublaslt(const Machine& machine, NodeWriter& node, gpu::Gemm gemm) {
    add_workspace(node, gemm);
    if (!has_epilogue(gemm)) {
        const Matrix sums = room_for_sums(node, gemm);
        multiply_by_way_of(node, gemm, sums);
        return fmt::format("{}, then the epilogue as a pass over the sums of {} rows at a time",
                           describe_cublaslt(machine, node), sums.rows);
    }
    repeat_to_count(node, gemm);
    gemm.epilogue.result.values.tally = nullptr;
    multiply_as_offered(machine, node, gemm);
    return describe_cublaslt(machine, node);
}

gpu::Epilogue some_columns(gpu::Epilogue epilogue, Index first, Index columns) {
    for (Address* tensor : {&epilogue.bias, &epilogue.addend, &epilogue.preactivation, &epilogue.activated}) {
        *tensor = *tensor + first;
    }
    epilogue.result = epilogue.result.part(0, first, epilogue.result.rows, columns);
    return epilogue;
}

/// A tile is some columns of b: few enough to stay in a large GPU's cache until they are multiplied.
std::string multiply_blocks(NodeWriter& node, const Operand& a, const Operand& b, const gpu::Epilogue& epilogue) {
    constexpr Index column_multiple = 256;
    const Format input = node.input_format(b.stored);
    const Format format = input == Format::TF32 ? Format::F32 : input;
    const Index fitting = 32 * mebibyte / size_of(format) / b.rows() / column_multiple * column_multiple;
    const Index width = std::min(std::max(fitting, column_multiple), b.columns());
    const Operand left = converted(node, a, input);
    const Matrix room = node.scratch_matrix(format, b.transposed ? width : b.rows(), b.transposed ? b.rows() : width);
    std::string how;
    for (Index first = 0; first < b.columns(); first += width) {
        const Index columns = std::min(width, b.columns() - first);
        const Matrix tile = room.part(0, 0, b.transposed ? columns : room.rows, b.transposed ? room.columns : columns);
        node.add(gpu::Dequantize{b.stored, tile, b.transposed ? first : 0, b.transposed ? 0 : first});
        how = node.multiply(left, {tile, b.transposed}, some_columns(epilogue, first, columns));
    }
    return fmt::format("the weight is dequantised {} columns at a time; {}", width, how);
}

} // namespace

std::string Machine::multiply(NodeWriter& node, const Operand& a, const Operand& b,
                              const gpu::Epilogue& epilogue) const {
    if (is_block(b.stored.values.format)) {
        return multiply_blocks(node, a, b, epilogue);
    }
    gpu::Gemm gemm = with_staged_operands(node, a, b);
    gemm.epilogue = epilogue;
    gemm.accumulation = kernel_format(node.types().arithmetic.accumulation);
    const int copies = (gemm.a.stored.values.data != a.stored.values.data ? 1 : 0) +
                       (gemm.b.stored.values.data != b.stored.values.data ? 1 : 0);
    constexpr std::array notes{"", "; one operand is first converted or laid out anew",
                               "; both operands are first converted or laid out anew"};
    if (cublaslt) {
        return multiply_with_cublaslt(*this, node, gemm) + notes.at(copies);
    }
    node.add(gemm);
    return std::string("the plain kernel, with no tensor cores") + notes.at(copies);
}

std::string Machine::multiply_batch(NodeWriter& node, const gpu::Gemm& whole) const {
    if (gpu::Gemm launch = whole; is_one_launch(node, launch)) {
        add_workspace(node, launch);
        node.add(launch);
        return "one launch of " + (cublaslt ? describe_cublaslt(*this, node) : "the plain kernel");
    }
    const auto member = [](Matrix first, Index offset) {
        first.values = first.values + offset;
        return first;
    };
    std::string how;
    for (Index i = 0; i < whole.batches; ++i) {
        how = node.multiply({member(whole.a.stored, i * whole.a.batch_stride), whole.a.transposed},
                            {member(whole.b.stored, i * whole.b.batch_stride), whole.b.transposed},
                            {member(whole.epilogue.result, i * whole.result_batch_stride)});
    }
    return "one after another; " + how;
}

} // namespace vernier::cuda
