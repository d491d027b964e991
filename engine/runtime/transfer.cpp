#include "engine/runtime/transfer.h"

namespace vernier {

void write_doubles(Executable& executable, ValueId value, std::span<const double> from) {
    const TensorType& type = executable.plan().graph[value].type;
    std::vector<std::byte> stored(type.bytes());
    convert(DType::F64, std::as_bytes(from), type.dtype, stored);
    executable.write(value, stored);
    executable.wait();
}

std::vector<double> read_doubles(Executable& executable, ValueId value) {
    const TensorType& type = executable.plan().graph[value].type;
    std::vector<std::byte> stored(type.bytes());
    executable.read(value, stored);
    executable.wait();
    std::vector<double> values(type.shape.elements());
    convert(type.dtype, stored, DType::F64, std::as_writable_bytes(std::span(values)));
    return values;
}

} // namespace vernier
