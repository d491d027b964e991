#include "engine/formats/stored_tensor.h"

namespace vernier {

void StoredTensor::read(Index first, DType as, std::span<std::byte> to) const {
    if (!dtype) {
        throw bad_input("{}: tensors of dtype {} cannot be read", file->path().string(), dtype_name);
    }
    const Index start = offset + bytes_for(*dtype, first);
    if (*dtype == as) {
        file->read_at(start, to);
        return;
    }
    std::vector<std::byte> stored(bytes_for(*dtype, elements_in(as, std::ssize(to))));
    file->read_at(start, stored);
    convert(*dtype, stored, as, to);
}

BlockSource StoredTensor::elements() const {
    const BlockSource stored = std::bind_front(&StoredTensor::read, this);
    return restore ? restore(stored) : stored;
}

} // namespace vernier
