#include "engine/train/training_state.h"

#include "engine/core/units.h"
#include "engine/formats/json.h"
#include "engine/formats/safetensors.h"
#include "engine/precision/resolver.h"
#include "engine/train/feeder.h"
#include "engine/train/together.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace vernier {
namespace {

/// The name, dtype, extents, role and id of each tensor of this rank.
Json describe_state(const Graph& graph) {
    std::vector<ValueId> state = graph.sources(Role::OptimizerState);
    for (const Update& update : graph.updates()) {
        if (const Role role = graph[update.state].role; role == Role::Parameter || role == Role::Master) {
            state.push_back(update.state);
        }
    }
    Json list = Json::array();
    for (const ValueId id : state) {
        const Value& value = graph[id];
        list.push_back({value.name, value.type.dtype, value.type.shape.extents(), value.role, id});
    }
    return list;
}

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

TrainingState::TrainingState(Executable& training, Communicator& group) : training_(&training), group_(&group) {
    const std::vector<std::string> lists = group.gather(to_text(describe_state(training.plan().graph)));
    std::set<std::string> known;
    for (Index rank = 0; rank < std::ssize(lists); ++rank) {
        for (const Json& each : Json::parse(lists[rank])) {
            if (const auto name = each[0].get<std::string>(); known.insert(name).second) {
                tensors_.push_back({name,
                                    {each[1].get<DType>(), Shape(each[2].get<std::vector<Index>>())},
                                    each[3].get<Role>(),
                                    rank,
                                    each[4].get<ValueId>()});
            }
        }
    }
}

TrainingState::Request TrainingState::announce(Request request) const {
    group_->broadcast_bytes(bytes_of(request), 0);
    return request;
}

void TrainingState::answer(const Request& request, std::span<std::byte> to) const {
    if (request.rank == group_->rank()) {
        training_->stream().download(training_->view(request.id).part(request.offset, request.bytes), to);
        training_->wait();
    }
    if (request.rank > 0) {
        group_->broadcast_bytes(to, request.rank);
    }
}

void TrainingState::lead(const std::function<void()>& work) const {
    std::exception_ptr failure;
    if (group_->leads()) {
        try {
            work();
        } catch (const Error& /*thrown_again_below*/) {
            failure = std::current_exception();
        }
    }
    std::vector<std::byte> buffer;
    for (Request request = announce({}); request.rank >= 0; request = announce({})) {
        buffer.resize(request.bytes);
        answer(request, buffer);
    }
    together(*group_, [&] {
        if (failure) {
            std::rethrow_exception(failure);
        }
    });
}

void TrainingState::read(const Tensor& tensor, Index offset, std::span<std::byte> to) const {
    const Request request{tensor.rank, tensor.id, offset, std::ssize(to)};
    answer(tensor.rank > 0 ? announce(request) : request, to);
}

BlockSource TrainingState::elements(const Tensor& tensor) const {
    if (tensor.rank == 0) {
        return elements_of(*training_, tensor.id);
    }
    const DType stored = tensor.type.dtype;
    ensure(!is_scaled(stored), "only masters are read by their elements from another rank");
    return [this, &tensor, stored](Index first, DType dtype, std::span<std::byte> to) {
        std::vector<std::byte> block(std::ssize(to) / size_of(dtype) * size_of(stored));
        read(tensor, first * size_of(stored), block);
        convert(stored, block, dtype, to);
    };
}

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
