#include "engine/formats/coreml_program.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <protozero/pbf_writer.hpp>
#include <set>

namespace vernier::coreml {
namespace {

constexpr const char* opset = "CoreML6";
constexpr std::int32_t specification_version = 7;
constexpr Index blob_alignment = 64;

/// An encoded message. The numbers of fields in this file are those of coremltools' Model.proto and MIL.proto.
class Message {
public:
    Message& bytes(protozero::pbf_tag_type field, const std::string& value) {
        protozero::pbf_writer(encoded_).add_bytes(field, value);
        return *this;
    }

    Message& number(protozero::pbf_tag_type field, Index value) {
        protozero::pbf_writer(encoded_).add_int64(field, value);
        return *this;
    }

    Message& numbers(protozero::pbf_tag_type field, const std::vector<Index>& values) {
        protozero::pbf_writer(encoded_).add_packed_int64(field, values.begin(), values.end());
        return *this;
    }

    /// Of a map.
    Message& entry(protozero::pbf_tag_type field, const std::string& key, const std::string& value) {
        return bytes(field, Message().bytes(1, key).bytes(2, value));
    }

    operator const std::string&() const { return encoded_; } // NOLINT(google-explicit-constructor): messages nest

private:
    std::string encoded_;
};

/// The kinds of a TensorValue.
enum Holding : std::uint8_t { Floats = 1, Ints = 2, Bools = 3, Strings = 4, Bytes = 7 };

std::string value_type(Type type, const Shape& shape) {
    Message tensor = Message().number(1, static_cast<Index>(type)).number(2, shape.rank());
    for (const Index extent : shape.extents()) {
        tensor.bytes(3, Message().bytes(1, Message().number(1, extent)));
    }
    return Message().bytes(1, tensor);
}

std::string named_type(const Var& var) {
    return Message().bytes(1, var.name).bytes(2, value_type(var.type, var.shape));
}

std::string immediate(Type type, const Shape& shape, Holding holding, const std::string& values) {
    return Message().bytes(2, value_type(type, shape)).bytes(3, Message().bytes(1, Message().bytes(holding, values)));
}

std::string text_value(const std::string& text) {
    return immediate(Type::Text, {}, Strings, Message().bytes(1, text));
}

/// How an app sees an input or an output.
std::string feature(const Var& var) {
    constexpr Index int32 = 0x20020;
    constexpr Index float32 = 0x10020;
    const std::string array =
        Message().numbers(1, var.shape.extents()).number(2, var.type == Type::I32 ? int32 : float32);
    return Message().bytes(1, var.name).bytes(3, Message().bytes(5, array));
}

std::string stored_as(Type type, std::span<const double> values) {
    std::string bytes(values.size() * size_of(dtype_of(type)), '\0');
    convert(DType::F64, std::as_bytes(values), dtype_of(type), std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

/// With an underscore for each character that a name cannot have, and after a word that the language keeps.
std::string identifier(std::string_view name) {
    static const std::set<std::string> keywords{"any",   "bf16",  "bool",    "dict",   "false",  "fp16",
                                                "fp32",  "fp64",  "func",    "int8",   "int16",  "int32",
                                                "int64", "list",  "program", "state",  "string", "tensor",
                                                "true",  "tuple", "uint8",   "uint16", "uint32", "uint64"};
    std::string text(name);
    std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (text.empty() || std::isdigit(static_cast<unsigned char>(text[0])) != 0) {
        return "_" + text;
    }
    return keywords.contains(text) ? text + "_" : text;
}

void require_few_axes(std::string_view what, const Shape& shape) {
    constexpr Index most_axes = 5;
    if (shape.rank() > most_axes) {
        throw unmet("{} a tensor of shape {}, and Core ML's have at most {} axes", what, to_string(shape), most_axes);
    }
}

constexpr std::string_view manifest = R"({
  "fileFormatVersion": "1.0.0",
  "itemInfoEntries": {
    "00000000-0000-4000-8000-000000000001": {
      "author": "com.apple.CoreML",
      "description": "The program",
      "name": "model.mlmodel",
      "path": "com.apple.CoreML/model.mlmodel"
    },
    "00000000-0000-4000-8000-000000000002": {
      "author": "com.apple.CoreML",
      "description": "Its weights",
      "name": "weights",
      "path": "com.apple.CoreML/weights"
    }
  },
  "rootModelIdentifier": "00000000-0000-4000-8000-000000000001"
}
)";

} // namespace

DType dtype_of(Type type) {
    return type == Type::F16 ? DType::F16 : DType::F32;
}

Var Program::port(const std::string& name, Type type, const Shape& shape) const {
    require_few_axes(name + " is", shape);
    Var var{identifier(name), type, shape};
    if (std::ranges::count(inputs_, var.name, &Var::name) + std::ranges::count(outputs_, var.name, &Var::name) > 0) {
        throw bad_input("Core ML needs a name for each input and output, and two would be {}", var.name);
    }
    return var;
}

Var Program::input(const std::string& name, Type type, const Shape& shape) {
    return inputs_.emplace_back(port(name, type, shape));
}

void Program::output(const std::string& name, const Var& value) {
    outputs_.push_back(add("identity", {{"x", cast(value, Type::F32)}}, port(name, Type::F32, value.shape)));
}

void Program::name_after(const std::string& module) {
    stem_ = identifier(module);
}

Var Program::add(const std::string& op, const Operands& operands, Var result, const std::string& value) {
    require_few_axes("it needs", result.shape);
    if (result.name.empty()) {
        result.name = fmt::format("{}__{}_{}", stem_, op, operations_.size());
    }
    Message operation = Message().bytes(1, op);
    for (auto each = operands.begin(); each != operands.end();) {
        const std::string& key = each->first;
        Message bindings;
        for (; each != operands.end() && each->first == key; ++each) {
            bindings.bytes(1, Message().bytes(1, each->second.name));
        }
        operation.entry(2, key, bindings);
    }
    operation.bytes(3, named_type(result)).entry(5, "name", text_value(result.name));
    operations_.push_back(value.empty() ? operation : operation.entry(5, "val", value));
    return result;
}

Var Program::apply(const std::string& op, const Operands& operands, Type type, const Shape& shape) {
    return add(op, operands, {"", type, shape});
}

Var Program::cast(const Var& x, Type type) {
    static const std::map<Type, std::string> names{{Type::F16, "fp16"}, {Type::F32, "fp32"}, {Type::Bool, "bool"}};
    return x.type == type ? x : apply("cast", {{"x", x}, {"dtype", text(names.at(type))}}, type, x.shape);
}

Var Program::constant(Type type, const Shape& shape, const std::string& value) {
    return add("const", {}, {"", type, shape}, value);
}

Var Program::boolean(bool value) {
    return constant(Type::Bool, {}, immediate(Type::Bool, {}, Bools, Message().numbers(1, {value ? 1 : 0})));
}

Var Program::text(const std::string& value) {
    return constant(Type::Text, {}, text_value(value));
}

Var Program::integers(const std::vector<Index>& values, const Shape& shape) {
    return constant(Type::I32, shape, immediate(Type::I32, shape, Ints, Message().numbers(1, values)));
}

Var Program::number(double value, Type type) {
    // Packed floats are their bytes, one after the other.
    return constant(
        type, {},
        immediate(type, {}, type == Type::F16 ? Bytes : Floats, Message().bytes(1, stored_as(type, {&value, 1}))));
}

Var Program::weight(Type type, const Shape& shape, std::function<void(File&)> write) {
    const Index end = blobs_.empty() ? blob_alignment : blobs_.back().offset + blob_alignment + blobs_.back().bytes;
    const Index offset = round_up(end, blob_alignment);
    blobs_.push_back({type, offset, TensorType{dtype_of(type), shape}.bytes(), std::move(write)});
    const std::string place = Message().bytes(1, "@model_path/weights/weight.bin").number(2, offset);
    return constant(type, shape, Message().bytes(2, value_type(type, shape)).bytes(5, place));
}

Var Program::table(Type type, const Shape& shape, std::function<double(Index)> element) {
    return weight(type, shape, [type, shape, element = std::move(element)](File& file) {
        std::vector<double> row(shape.columns());
        for (Index next = 0; next < shape.elements();) {
            std::ranges::generate(row, [&] { return element(next++); });
            file.write(stored_as(type, row));
        }
    });
}

std::string Program::model() const {
    Message description;
    Message function;
    Message block;
    for (const Var& each : inputs_) {
        description.bytes(1, feature(each));
        function.bytes(1, named_type(each));
    }
    for (const Var& each : outputs_) {
        description.bytes(10, feature(each));
        block.bytes(2, each.name);
    }
    for (const std::string& operation : operations_) {
        block.bytes(3, operation);
    }
    function.bytes(2, opset).entry(3, opset, block);
    return Message()
        .number(1, specification_version)
        .bytes(2, description)
        .bytes(502, Message().number(1, 1).entry(2, "main", function));
}

/// The file, and each weight in it, begins with 64 bytes that describe it.
void Program::write_weights(const fs::path& path) const {
    File file(path, File::Mode::CreateNew);
    const auto write_header = [&](std::uint64_t low, std::uint64_t high, Index bytes, Index offset) {
        const std::array<std::uint64_t, 8> words{low | high << 32U, static_cast<std::uint64_t>(bytes),
                                                 static_cast<std::uint64_t>(offset)};
        file.write(std::as_bytes(std::span(words)));
    };
    constexpr std::uint64_t version = 2;
    constexpr std::uint64_t sentinel = 0xDEADBEEF;
    write_header(blobs_.size(), version, 0, 0);
    for (const Blob& blob : blobs_) {
        file.write(std::string(blob.offset - file.size(), '\0'));
        write_header(sentinel, blob.type == Type::F16 ? 1 : 2, blob.bytes, blob.offset + blob_alignment);
        blob.write(file);
    }
    file.sync();
}

void Program::write(const fs::path& folder) const {
    const fs::path data = folder / "Data/com.apple.CoreML";
    make_folders(data / "weights");
    write_weights(data / "weights/weight.bin");
    write_file(data / "model.mlmodel", model());
    write_file(folder / "Manifest.json", manifest);
}

} // namespace vernier::coreml
