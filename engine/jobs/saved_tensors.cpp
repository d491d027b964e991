#include "engine/jobs/saved_tensors.h"

#include "engine/core/meter.h"
#include "engine/core/units.h"
#include "engine/io/safetensors.h"
#include "engine/precision/resolver.h"
#include "engine/runtime/transfer.h"

#include <algorithm>

namespace vernier {
namespace {

std::vector<ValueId> state_of(const Graph& graph) {
    std::vector<ValueId> state = graph.sources(Role::OptimizerState);
    for (const Update& update : graph.updates()) {
        if (const Role role = graph[update.state].role; role == Role::Parameter || role == Role::Master) {
            state.push_back(update.state);
        }
    }
    return state;
}

Meter meter_for(const Graph& graph, const std::vector<ValueId>& state, std::string_view stage, Monitor& monitor) {
    Index bytes = 0;
    for (const ValueId id : state) {
        bytes += graph[id].type.bytes();
    }
    return {monitor, stage, Progress::Unit::Bytes, bytes};
}

// An fp8 tensor ends with its scale, so it is saved as words, under a name that says what they hold.

std::string saved_name(const Value& value) {
    return is_scaled(value.type.dtype) ? fmt::format("{}:{}", value.name, name_of(value.type.dtype)) : value.name;
}

TensorType saved_type(const Value& value) {
    return is_scaled(value.type.dtype) ? TensorType{DType::I32, {value.type.bytes() / size_of(DType::I32)}}
                                       : value.type;
}

/// Calls `move(offset, part of the value, buffer)` for each block of a value's bytes.
template <class Move>
void in_blocks(Executable& executable, ValueId id, const Move& move) {
    const Index bytes = executable.plan().graph[id].type.bytes();
    std::vector<std::byte> buffer;
    for (Index offset = 0; offset < bytes; offset += mebibyte) {
        buffer.resize(std::min(mebibyte, bytes - offset));
        move(offset, executable.view(id).part(offset, std::ssize(buffer)), std::span(buffer));
    }
}

/// The best that the file has for a value that it does not hold as it is.
const StoredTensor* substitute_for(const Value& value, const StoredTensors& saved) {
    const std::string weight = value.name.substr(0, value.name.rfind(suffix::master));
    for (const std::string& name : {weight + suffix::master, weight}) {
        if (const auto found = saved.find(name); found != saved.end() && found->second.shape == value.type.shape) {
            return &found->second;
        }
    }
    return nullptr;
}

void restore(Executable& executable, ValueId id, const StoredTensors& saved, const fs::path& path) {
    const Value& value = executable.plan().graph[id];
    const TensorType type = saved_type(value);
    const auto same = saved.find(saved_name(value));
    if (same != saved.end() && same->second.dtype == type.dtype && same->second.shape == type.shape) {
        in_blocks(executable, id, [&](Index offset, const BufferView& part, std::span<std::byte> buffer) {
            same->second.file->read_at(same->second.offset + offset, buffer);
            executable.stream().upload(buffer, part);
            executable.wait();
        });
    } else if (const StoredTensor* other = substitute_for(value, saved)) {
        write_in_blocks(executable, id, std::bind_front(&StoredTensor::read, other));
    } else if (value.type.shape.rank() > 0) { // The scalars are of loss scaling, which begins anew if it was off.
        throw bad_input("{}: there is no tensor {} of shape {}, which this run needs", path.string(), value.name,
                        to_string(value.type.shape));
    }
}

} // namespace

void save_tensors(Executable& training, const fs::path& path, Monitor& monitor) {
    const Graph& graph = training.plan().graph;
    const std::vector<ValueId> state = state_of(graph);
    Meter meter = meter_for(graph, state, "save checkpoint", monitor);
    std::vector<TensorToWrite> tensors;
    for (const ValueId id : state) {
        const auto write = [&, id](File& file) {
            in_blocks(training, id, [&](Index /*offset*/, const BufferView& part, std::span<std::byte> buffer) {
                training.stream().download(part, buffer);
                training.wait();
                file.write(buffer);
            });
            meter.advance(graph[id].type.bytes());
        };
        tensors.push_back({saved_name(graph[id]), saved_type(graph[id]), write});
    }
    write_safetensors_file(path, tensors);
}

bool has_finite_weights(Executable& training) {
    const Graph& graph = training.plan().graph;
    return std::ranges::all_of(state_of(graph), [&](ValueId id) {
        return graph[id].role == Role::OptimizerState ||
               is_finite(elements_of(training, id), {DType::F32, graph[id].type.shape});
    });
}

void restore_tensors(Executable& training, const fs::path& path, Monitor& monitor) {
    const Graph& graph = training.plan().graph;
    const std::vector<ValueId> state = state_of(graph);
    const StoredTensors saved = open_safetensors(path);
    Meter meter = meter_for(graph, state, "load checkpoint", monitor);
    for (const ValueId id : state) {
        monitor.throw_if_stopped();
        restore(training, id, saved, path);
        meter.advance(graph[id].type.bytes());
    }
}

} // namespace vernier
