#pragma once

// Apple's ML Program format: a protobuf message that lists ops, and a file of weights beside it.

#include "engine/core/shape.h"
#include "engine/formats/files.h"

#include <functional>
#include <map>

namespace vernier::coreml {

/// By their numbers in the format.
enum class Type : std::uint8_t { Bool = 1, Text = 2, F16 = 10, F32 = 11, I32 = 23 };

struct Var {
    std::string name;
    Type type = Type::F32;
    Shape shape;
};

/// The operands of an op, by the names that Core ML gives them. One that takes a list has its name several times.
using Operands = std::multimap<std::string, Var>;

/// One function of Core ML 6, which macOS 13 and iOS 16 have. It infers nothing: its caller states each result's type.
/// It throws an Error for a tensor of too many axes, and for two inputs or outputs of one name.
class Program {
public:
    Var input(const std::string& name, Type type, const Shape& shape);
    /// As fp32, under this name.
    void output(const std::string& name, const Var& value);
    /// What follows is named after this, for Xcode's reports.
    void name_after(const std::string& module);

    Var apply(const std::string& op, const Operands& operands, Type type, const Shape& shape);
    Var cast(const Var& x, Type type);

    Var boolean(bool value);
    Var text(const std::string& value);
    Var integer(Index value) { return integers({value}, {}); }
    Var integers(const std::vector<Index>& values) { return integers(values, {std::ssize(values)}); }
    Var integers(const std::vector<Index>& values, const Shape& shape);
    Var number(double value, Type type);
    /// `write` appends its elements, when the package is written.
    Var weight(Type type, const Shape& shape, std::function<void(File&)> write);
    /// A weight that is a function of each element's index. Only a row of it is ever in memory.
    Var table(Type type, const Shape& shape, std::function<double(Index)> element);

    /// Fills a folder, which is then an .mlpackage.
    void write(const fs::path& folder) const;

private:
    struct Blob {
        Type type;
        Index offset; ///< Of its description, which its elements follow.
        Index bytes;
        std::function<void(File&)> write;
    };

    /// An input or an output.
    [[nodiscard]] Var port(const std::string& name, Type type, const Shape& shape) const;
    Var add(const std::string& op, const Operands& operands, Var result, const std::string& value = "");
    Var constant(Type type, const Shape& shape, const std::string& value);
    [[nodiscard]] std::string model() const;
    void write_weights(const fs::path& path) const;

    std::string stem_;
    std::vector<Var> inputs_;
    std::vector<Var> outputs_;
    std::vector<std::string> operations_; ///< Each an encoded message.
    std::vector<Blob> blobs_;
};

/// Of a float type.
DType dtype_of(Type type);

} // namespace vernier::coreml
