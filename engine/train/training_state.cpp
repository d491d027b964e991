#include "engine/train/training_state.h"

#include "engine/formats/json.h"
#include "engine/train/feeder.h"
#include "engine/train/together.h"

#include <nlohmann/json.hpp>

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

} // namespace vernier
