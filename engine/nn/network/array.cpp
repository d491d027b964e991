#include "engine/core/strings.h"
#include "engine/formats/safetensors.h"
#include "engine/nn/network/net_data.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace vernier::nn {
namespace {

constexpr std::array<std::string_view, 5> stored_names{"F64", "F32", "F16", "BF16", "I32"};

DType dtype_of(Type type) {
    constexpr std::array dtypes{DType::F64, DType::F32, DType::F16, DType::BF16, DType::I32};
    return dtypes.at(static_cast<std::size_t>(type));
}

TensorType type_of(const Array& array) {
    return {dtype_of(array.type()), Shape(array.shape())};
}

Array array_of(const StoredArray& stored) {
    const auto* same = std::ranges::find(stored_names, stored.element);
    std::vector<double> values(stored.shape.elements());
    stored.read(0, values);
    try {
        return {stored.shape.extents(), values,
                same == stored_names.end() ? Type::I32 : static_cast<Type>(same - stored_names.begin())};
    } catch (const Error& error) {
        throw error.at(stored.source);
    }
}

/// The first and the last few of `count` places, with -1 for those between.
std::vector<Index> places_shown(Index count, Index most) {
    std::vector<Index> places;
    for (Index place = 0; place < count; ++place) {
        if (count > most && place == most / 2) {
            places.push_back(-1);
            place = count - most / 2;
        }
        places.push_back(place);
    }
    return places;
}

/// "1, 0": where a row lies along all axes but the last.
std::string place_of(Index row, const Shape& shape) {
    std::vector<Index> place(std::max<Index>(shape.rank() - 1, 0));
    for (Index axis = std::ssize(place) - 1; axis >= 0; row /= shape[axis--]) {
        place[axis] = row % shape[axis];
    }
    return fmt::format("{}", fmt::join(place, ", "));
}

std::string aligned(const std::vector<std::vector<std::string>>& cells) {
    std::vector<std::size_t> widths(cells.front().size());
    for (const std::vector<std::string>& line : cells) {
        std::ranges::transform(line, widths, widths.begin(),
                               [](const std::string& cell, std::size_t width) { return std::max(cell.size(), width); });
    }
    std::string text;
    for (const std::vector<std::string>& line : cells) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            text += fmt::format("{}{:>{}}", i == 0 ? "" : i == 1 ? " | " : "  ", line[i], widths[i]);
        }
        text += '\n';
    }
    return text;
}

} // namespace

Array::Array(std::vector<Size> shape, const std::vector<double>& values, Type type)
    : shape_(std::move(shape)), type_(type) {
    const TensorType whole = type_of(*this);
    if (whole.shape.elements() != std::ssize(values)) {
        throw bad_input("an array of shape {} has {} elements, and {} were given", to_string(whole.shape),
                        whole.shape.elements(), values.size());
    }
    for (const double value : values) {
        if (type == Type::I32 &&
            (value != std::floor(value) || std::abs(value) > std::numeric_limits<std::int32_t>::max())) {
            throw bad_input("{} is no integer of 32 bits", value);
        }
    }
    bytes_.resize(whole.bytes());
    convert(DType::F64, std::as_bytes(std::span(values)), whole.dtype, bytes_);
}

std::vector<double> Array::values() const {
    std::vector<double> all(std::ssize(bytes_) / size_of(dtype_of(type_)));
    convert(dtype_of(type_), bytes_, DType::F64, std::as_writable_bytes(std::span(all)));
    return all;
}

std::string Array::table(Size most) const {
    const TensorType whole = type_of(*this);
    const std::vector<double> all = values();
    const std::vector<Index> columns = places_shown(whole.shape.columns(), std::max<Size>(most, 2));
    std::vector<std::vector<std::string>> cells{{""}};
    for (const Index column : columns) {
        cells[0].push_back(column < 0 ? "..." : std::to_string(column));
    }
    for (const Index row : places_shown(whole.shape.rows(), std::max<Size>(most, 2))) {
        std::vector<std::string>& line = cells.emplace_back(1, row < 0 ? "..." : place_of(row, whole.shape));
        for (const Index column : columns) {
            line.push_back(row < 0 || column < 0 ? "..."
                                                 : fmt::format("{:.{}g}", all[row * whole.shape.columns() + column],
                                                               type_ == Type::I32 ? 10 : 4));
        }
    }
    return to_string(whole) + "\n" + aligned(cells);
}

StoredArrays stored(const Arrays& arrays) {
    StoredArrays views;
    for (const auto& [name, array] : arrays) {
        views[name] = {"the array " + excerpt(name),
                       std::string(stored_names.at(static_cast<std::size_t>(array.type()))), Shape(array.shape()),
                       array.bytes()};
    }
    return views;
}

void save(const Arrays& arrays, const std::string& safetensors_file) {
    std::vector<TensorToWrite> tensors;
    for (const auto& entry : arrays) {
        if (entry.first == "__metadata__") {
            throw bad_input("{}: the format keeps the name __metadata__ for itself", safetensors_file);
        }
        tensors.push_back(
            {entry.first, type_of(entry.second), [&entry](File& file) { file.write(entry.second.bytes()); }});
    }
    write_safetensors_file(safetensors_file, tensors);
}

Arrays load(const std::string& safetensors_file) {
    Arrays arrays;
    for (const auto& [name, array] : read_arrays(safetensors_file)) {
        arrays.emplace(name, array_of(array));
    }
    return arrays;
}

Array load_array(const std::string& file) {
    return array_of(read_array(file));
}

void restore(Arrays& arrays, const std::string& safetensors_file) {
    const StoredArrays saved = read_arrays(safetensors_file);
    Arrays restored;
    for (const auto& [name, expected] : stored(arrays)) {
        const auto found = saved.find(name);
        if (found == saved.end()) {
            throw bad_input("{}: tensor {} is missing", safetensors_file, excerpt(name));
        }
        const StoredArray& array = found->second;
        if (array.element != expected.element || array.shape != expected.shape) {
            throw bad_input("{} is {} {}, and is to restore one of {} {}", array.source, array.element,
                            to_string(array.shape), expected.element, to_string(expected.shape));
        }
        restored.emplace(name, array_of(array));
    }
    arrays = std::move(restored);
}

} // namespace vernier::nn
