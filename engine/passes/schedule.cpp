#include "engine/passes/schedule.h"

#include "engine/core/error.h"
#include "engine/graph/rewriter.h"

#include <algorithm>
#include <set>

namespace vernier {
namespace {

class Scheduler {
public:
    explicit Scheduler(const Graph& graph)
        : graph_(&graph), uses_(graph), followers_(graph.nodes().size()), waits_for_(graph.nodes().size()) {
        for (const ValueId id : graph.value_ids()) {
            reads_left_.push_back(std::ssize(uses_.readers(id)));
            for (const NodeId reader : uses_.readers(id)) {
                order(graph[id].producer, reader);
            }
        }
        for (const Update& update : graph.updates()) {
            order_readers(update.state, graph[update.next].producer);
        }
        for (const NodeId id : graph.node_ids()) {
            release_if_ready(id);
        }
    }

    NodeId take_next() {
        if (ready_.empty()) {
            throw bad_input("two states are each updated from the other's old value, but a state is updated in place");
        }
        const NodeId next = std::get<NodeId>(ready_.extract(ready_.begin()).value());
        for (const ValueId input : (*graph_)[next].inputs) {
            if (--reads_left_[index_of(input)] == 1) {
                reconsider_readers(input);
            }
        }
        for (const NodeId follower : followers_[index_of(next)]) {
            --waits_for_[index_of(follower)];
            release_if_ready(follower);
        }
        return next;
    }

private:
    using Priority = std::tuple<bool, bool, NodeId>; ///< The lowest runs first.

    void order(std::optional<NodeId> before, std::optional<NodeId> after) {
        if (before && after && before != after) {
            followers_[index_of(*before)].push_back(*after);
            ++waits_for_[index_of(*after)];
        }
    }

    /// Those of its views too.
    void order_readers(ValueId id, std::optional<NodeId> after) {
        for (const NodeId reader : uses_.readers(id)) {
            order(reader, after);
            if ((*graph_)[reader].op->is_view()) {
                order_readers((*graph_)[reader].outputs[0], after);
            }
        }
    }

    void release_if_ready(NodeId id) {
        if (waits_for_[index_of(id)] == 0) {
            ready_.insert(priority(id, growth(id) > 0));
        }
    }

    /// The last of them would now free it.
    void reconsider_readers(ValueId id) {
        for (const NodeId reader : uses_.readers(id)) {
            if (ready_.erase(priority(reader, true)) > 0) {
                release_if_ready(reader);
            }
        }
    }

    [[nodiscard]] Priority priority(NodeId id, bool grows) const {
        return {(*graph_)[id].origin.phase == Phase::Optimizer, grows, id};
    }

    [[nodiscard]] Index activation_bytes(ValueId id) const {
        return (*graph_)[id].role == Role::Activation ? (*graph_)[id].type.bytes() : 0;
    }

    /// How many more bytes of activations would be live after this node than are now.
    [[nodiscard]] Index growth(NodeId id) const {
        Index bytes = 0;
        for (const ValueId output : (*graph_)[id].outputs) {
            bytes += activation_bytes(output);
        }
        for (const ValueId input : (*graph_)[id].inputs) {
            if (reads_left_[index_of(input)] == 1 && !uses_.escapes(input)) {
                bytes -= activation_bytes(input);
            }
        }
        return bytes;
    }

    const Graph* graph_;
    Uses uses_;
    std::vector<std::vector<NodeId>> followers_;
    std::vector<Index> waits_for_;
    std::vector<Index> reads_left_;
    std::set<Priority> ready_;
};

} // namespace

Graph schedule(const Graph& graph) {
    Scheduler scheduler(graph);
    Rewriter rewriter(graph);
    for (std::size_t i = 0; i < graph.nodes().size(); ++i) {
        rewriter.copy(graph[scheduler.take_next()]);
    }
    return rewriter.finish();
}

} // namespace vernier
