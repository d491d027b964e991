#include "engine/runtime/transfer.h"

#include "engine/core/encoding.h"
#include "engine/core/error.h"
#include "engine/core/rounding.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// Calls `visit(first, count)` for each block.
template <class Visit>
void for_each_block(const TensorType& type, const Visit& visit) {
    for (Index first = 0; first < type.shape.elements(); first += block_elements) {
        visit(first, std::min(block_elements, type.shape.elements() - first));
    }
}

BufferView scale_of(const Executable& executable, ValueId value) {
    return executable.view(value).part(scale_offset(executable.plan().graph[value].type.shape.elements()),
                                       sizeof(float));
}

/// Finds an fp8 value's scale and writes it. Returns a source of the elements as they are stored.
BlockSource scaled(Executable& executable, ValueId value, const BlockSource& source) {
    const TensorType& type = executable.plan().graph[value].type;
    // By way of fp32, so that the elements are those that a cast of an fp32 master would give.
    const auto fetch = [&source](Index first, Index count) {
        std::vector<float> values(count);
        source(first, DType::F32, std::as_writable_bytes(std::span(values)));
        return std::vector<double>(values.begin(), values.end());
    };
    double largest = 0;
    for_each_block(type, [&](Index first, Index count) {
        largest = std::max(largest, largest_finite_magnitude(fetch(first, count)));
    });
    const float scale = scale_for(type.dtype, largest);
    executable.stream().upload(std::as_bytes(std::span(&scale, 1)), scale_of(executable, value));
    executable.wait();
    return [=](Index first, DType dtype, std::span<std::byte> to) {
        const std::vector<double> values = fetch(first, std::ssize(to));
        convert(DType::F64, std::as_bytes(std::span(values)), dtype, to, 1.0 / scale);
    };
}

const TensorType& row_major_type(const Executable& executable, ValueId value) {
    const TensorType& type = executable.plan().graph[value].type;
    ensure(!type.panels, "a value in panels is only ever written, and in blocks");
    return type;
}

/// A band of rows at a time. Laid out as a matrix of its own, it is either whole panels or a part of each panel.
void write_panels(Executable& executable, ValueId value, const BlockSource& source) {
    const auto& [dtype, shape, panels] = executable.plan().graph[value].type;
    ensure(dtype == DType::F32, "only fp32 is stored in panels");
    const Index columns = shape.columns();
    const Index band = panels.of_rows ? panels.width : ceil_div(block_elements / 2, columns);
    const Index pieces = panels.of_rows ? 1 : columns / panels.width;
    std::vector<float> plain;
    std::vector<float> laid_out;
    for (Index first = 0; first < shape.rows(); first += band) {
        const Index rows = std::min(band, shape.rows() - first);
        plain.resize(rows * columns);
        laid_out.resize(rows * columns);
        source(first * columns, dtype, std::as_writable_bytes(std::span(plain)));
        panels.lay_out(plain, rows, columns, laid_out);
        const Index row_bytes = columns / pieces * size_of(dtype);
        for (Index piece = 0; piece < pieces; ++piece) {
            executable.stream().upload(
                std::as_bytes(std::span(laid_out)).subspan(piece * rows * row_bytes, rows * row_bytes),
                executable.view(value).part((piece * shape.rows() + first) * row_bytes, rows * row_bytes));
        }
        executable.wait();
    }
}

} // namespace

void write_doubles(Executable& executable, ValueId value, std::span<const double> from) {
    const TensorType& type = row_major_type(executable, value);
    std::vector<std::byte> stored(type.bytes());
    encode(from, type, stored);
    executable.write(value, stored);
    executable.wait();
}

std::vector<double> read_doubles(Executable& executable, ValueId value) {
    const TensorType type = row_major_type(executable, value).in_use(executable.counts());
    std::vector<std::byte> stored(type.bytes());
    executable.stream().download(executable.view(value).part(0, type.bytes()), stored);
    executable.wait();
    std::vector<double> values(type.shape.elements());
    decode(stored, type, values);
    return values;
}

BlockSource elements_of(Executable& executable, ValueId value, double factor) {
    const DType held = row_major_type(executable, value).dtype;
    float scale = 1;
    if (is_scaled(held)) {
        executable.stream().download(scale_of(executable, value), std::as_writable_bytes(std::span(&scale, 1)));
        executable.wait();
    }
    return [=, &executable](Index first, DType dtype, std::span<std::byte> to) {
        std::vector<std::byte> stored(bytes_for(held, elements_in(dtype, std::ssize(to))));
        executable.stream().download(executable.view(value).part(bytes_for(held, first), std::ssize(stored)), stored);
        executable.wait();
        convert(held, stored, dtype, to, factor * scale);
    };
}

void visit_blocks(const BlockSource& source, const TensorType& type, const BlockVisitor& visit) {
    std::vector<std::byte> block;
    for_each_block(type, [&](Index first, Index count) {
        block.resize(bytes_for(type.dtype, count));
        source(first, type.dtype, block);
        visit(block);
    });
}

bool is_finite(const BlockSource& source, const TensorType& type) {
    bool finite = true;
    std::vector<float> values;
    visit_blocks(source, type, [&](std::span<const std::byte> bytes) {
        values.resize(elements_in(type.dtype, std::ssize(bytes)));
        convert(type.dtype, bytes, DType::F32, std::as_writable_bytes(std::span(values)));
        finite = finite && std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
    });
    return finite;
}

void read_in_blocks(Executable& executable, ValueId value, DType dtype, double factor, const BlockVisitor& visit) {
    visit_blocks(elements_of(executable, value, factor), {dtype, executable.plan().graph[value].type.shape}, visit);
}

void write_in_blocks(Executable& executable, ValueId value, const BlockSource& source) {
    const TensorType& type = executable.plan().graph[value].type;
    if (type.panels) {
        return write_panels(executable, value, source);
    }
    const BlockSource elements = is_scaled(type.dtype) ? scaled(executable, value, source) : source;
    std::vector<std::byte> stored;
    for_each_block(type, [&](Index first, Index count) {
        stored.resize(bytes_for(type.dtype, count));
        elements(first, type.dtype, stored);
        executable.stream().upload(stored,
                                   executable.view(value).part(bytes_for(type.dtype, first), std::ssize(stored)));
        executable.wait();
    });
}

} // namespace vernier
