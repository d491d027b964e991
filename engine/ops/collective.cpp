#include "engine/ops/collective.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace vernier::ops {

std::string_view Collective::name() const {
    constexpr std::array names{"all_reduce", "await_all_reduce", "broadcast"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string Collective::attributes() const {
    return kind == Kind::Broadcast ? fmt::format("from rank {}", root) : "";
}

double Collective::bytes(const Signature& types) const {
    return kind == Kind::AwaitAllReduce ? 0 : Op::bytes(types);
}

std::vector<Overwrite> Collective::overwrites(const Types& inputs) const {
    std::vector<Overwrite> all(inputs.size());
    for (Index i = 0; i < std::ssize(all); ++i) {
        all[i] = {i, i};
    }
    return all;
}

void Collective::reference(const ReferenceCall& call) const {
    for (std::size_t i = 0; i < call.inputs.size(); ++i) {
        std::ranges::copy(call.inputs[i], call.outputs[i].begin());
    }
}

} // namespace vernier::ops
