#pragma once

// Numbers in the program's own memory: data, weights and results. Every mistake throws a std::runtime_error.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace vernier::nn {

using Size = std::ptrdiff_t;

enum class Type : std::uint8_t { F64, F32, F16, BF16, I32 };

/// A dense tensor, with its last axis running fastest.
class Array {
public:
    Array() = default;
    /// The values are rounded to the type.
    Array(std::vector<Size> shape, const std::vector<double>& values, Type type = Type::F32);

    [[nodiscard]] const std::vector<Size>& shape() const { return shape_; }
    [[nodiscard]] Type type() const { return type_; }
    [[nodiscard]] std::vector<double> values() const;
    [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }
    /// A line for each place along all axes but the last. It leaves out the middle of more than `most` lines or
    /// columns.
    [[nodiscard]] std::string table(Size most = 8) const;

    bool operator==(const Array&) const = default;

private:
    std::vector<Size> shape_{0};
    Type type_ = Type::F32;
    std::vector<std::byte> bytes_;
};

using Arrays = std::map<std::string, Array>;

/// The file appears whole or not at all.
void save(const Arrays& arrays, const std::string& safetensors_file);
/// Integers of any width become I32, if they fit.
Arrays load(const std::string& safetensors_file);
/// The same for a .npy or an IDX file.
Array load_array(const std::string& file);
/// Replaces each array by the file's of its name, which must have its shape and its type. If any does not, none
/// changes.
void restore(Arrays& arrays, const std::string& safetensors_file);

} // namespace vernier::nn
