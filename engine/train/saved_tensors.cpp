#include "engine/train/saved_tensors.h"

#include "engine/core/meter.h"
#include "engine/core/units.h"
#include "engine/formats/safetensors.h"
#include "engine/precision/resolver.h"
#include "engine/runtime/transfer.h"

#include <algorithm>

namespace vernier {
namespace {

using Saved = TrainingState::Tensor;

Meter meter_for(const TrainingState& state, std::string_view stage, Monitor& monitor) {
    Index bytes = 0;
    for (const Saved& tensor : state.tensors()) {
        bytes += tensor.type.bytes();
    }
    return {monitor, stage, Progress::Unit::Bytes, bytes};
}

// An fp8 tensor ends with its scale, so it is saved as words, under a name that says what they hold.

std::string saved_name(const Saved& value) {
    return is_scaled(value.type.dtype) ? fmt::format("{}:{}", value.name, name_of(value.type.dtype)) : value.name;
}

TensorType saved_type(const Saved& value) {
    return is_scaled(value.type.dtype) ? TensorType{DType::I32, {value.type.bytes() / size_of(DType::I32)}}
                                       : value.type;
}

/// Calls `move(offset, buffer)` for each block of a tensor's bytes.
template <class Move>
void in_blocks(const Saved& value, const Move& move) {
    std::vector<std::byte> buffer;
    for (Index offset = 0; offset < value.type.bytes(); offset += mebibyte) {
        buffer.resize(std::min(mebibyte, value.type.bytes() - offset));
        move(offset, std::span(buffer));
    }
}

/// The best that the file has for a value that it does not hold as it is.
const StoredTensor* substitute_for(const Saved& value, const StoredTensors& saved) {
    const std::string weight = value.name.substr(0, value.name.rfind(suffix::master));
    for (const std::string& name : {weight + suffix::master, weight}) {
        if (const auto found = saved.find(name); found != saved.end() && found->second.shape == value.type.shape) {
            return &found->second;
        }
    }
    return nullptr;
}

void restore(Executable& executable, const Saved& value, const StoredTensors& saved, const fs::path& path) {
    const TensorType type = saved_type(value);
    const auto same = saved.find(saved_name(value));
    if (same != saved.end() && same->second.dtype == type.dtype && same->second.shape == type.shape) {
        in_blocks(value, [&](Index offset, std::span<std::byte> buffer) {
            same->second.file->read_at(same->second.offset + offset, buffer);
            executable.stream().upload(buffer, executable.view(value.id).part(offset, std::ssize(buffer)));
            executable.wait();
        });
    } else if (const StoredTensor* other = substitute_for(value, saved)) {
        write_in_blocks(executable, value.id, std::bind_front(&StoredTensor::read, other));
    } else if (value.type.shape.rank() > 0) { // The scalars are of loss scaling, which begins anew if it was off.
        throw bad_input("{}: there is no tensor {} of shape {}, which this run needs", path.string(), value.name,
                        to_string(value.type.shape));
    }
}

} // namespace

void save_tensors(const TrainingState& state, const fs::path& path, Monitor& monitor) {
    Meter meter = meter_for(state, "save checkpoint", monitor);
    std::vector<TensorToWrite> tensors;
    for (const Saved& tensor : state.tensors()) {
        const auto write = [&](File& file) {
            in_blocks(tensor, [&](Index offset, std::span<std::byte> buffer) {
                state.read(tensor, offset, buffer);
                file.write(buffer);
            });
            meter.advance(tensor.type.bytes());
        };
        tensors.push_back({saved_name(tensor), saved_type(tensor), write});
    }
    write_safetensors_file(path, tensors);
}

bool has_finite_weights(const TrainingState& state) {
    return std::ranges::all_of(state.tensors(), [&](const Saved& tensor) {
        return tensor.role == Role::OptimizerState ||
               is_finite(state.elements(tensor), {DType::F32, tensor.type.shape});
    });
}

void restore_tensors(Executable& training, const fs::path& path, Monitor& monitor) {
    const TrainingState own(training);
    const StoredTensors saved = open_safetensors(path);
    Meter meter = meter_for(own, "load checkpoint", monitor);
    for (const Saved& tensor : own.tensors()) {
        monitor.throw_if_stopped();
        restore(training, tensor, saved, path);
        meter.advance(tensor.type.bytes());
    }
}

} // namespace vernier
