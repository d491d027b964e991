#include "engine/passes/distribute.h"

#include "engine/graph/meaning.h"
#include "engine/graph/purpose.h"
#include "engine/graph/rewriter.h"
#include "engine/ops/collective.h"
#include "engine/precision/resolver.h"

#include <algorithm>
#include <numeric>

namespace vernier {
namespace {

using Kind = ops::Collective::Kind;

/// Large enough for a network's latency not to count, and small enough that the last leaves little to wait for.
constexpr Index bucket_elements = Index{1} << 22;

/// The number of nodes up to the last that touches the value before the optimizer does.
Index done_with(const Graph& graph, const Uses& uses, ValueId id) {
    Index end = index_of(graph[id].producer.value_or(NodeId{})) + 1;
    for (const NodeId reader : uses.readers(id)) {
        const Node& node = graph[reader];
        if (node.origin.phase != Phase::Optimizer && !node.op->is_collective()) {
            end = std::max(end, node.op->is_view() ? done_with(graph, uses, node.outputs[0]) : index_of(reader) + 1);
        }
    }
    return end;
}

class Distributor {
public:
    Distributor(const Graph& graph, const Sharding& sharding) : graph_(&graph), rewriter_(graph) {
        std::vector<Bucket> buckets = buckets_of(graph);
        buckets.back().gradients.push_back(graph.find(port::loss).value_or(ValueId{}));
        buckets.back().ready = graph.nodes_before_optimizer();

        std::vector<ValueId> summed;
        for (const Bucket& bucket : buckets) {
            copy_until(bucket.ready);
            exchange(ops::Collective(Kind::AllReduce), bucket.gradients, Phase::Backward);
            summed.insert(summed.end(), bucket.gradients.begin(), bucket.gradients.end());
        }
        exchange(ops::Collective(Kind::AwaitAllReduce), summed, Phase::Optimizer);
        copy_until(std::ssize(graph.nodes()));
        for (const auto& [root, weights] : weights_by_sender(sharding)) {
            send(weights, root);
        }
    }

    Graph finish() { return rewriter_.finish(); }

private:
    void copy_until(Index end) {
        for (; copied_ < end; ++copied_) {
            rewriter_.copy(graph_->nodes()[copied_]);
        }
    }

    Tensors apply(const ops::Collective& op, const std::vector<ValueId>& values, Phase phase) {
        Builder& builder = rewriter_.builder();
        std::vector<ValueId> inputs;
        std::vector<DType> dtypes;
        for (const Tensor& input : rewriter_(values)) {
            if (is_scaled(input.type().dtype) && op.kind != Kind::Broadcast) {
                throw PolicyError("gradients: {} is {}, which cannot be summed over ranks; give it a wider type",
                                  builder.graph()[input.id()].name, name_of(input.type().dtype));
            }
            inputs.push_back(input.id());
            dtypes.push_back(input.type().dtype);
        }
        const NodeId node =
            builder.graph().add_node(std::make_shared<const ops::Collective>(op), inputs, {"", phase}, dtypes, {});
        return builder.tensors(builder.graph()[node].outputs);
    }

    void exchange(const ops::Collective& op, const std::vector<ValueId>& values, Phase phase) {
        rewriter_.replace(values, apply(op, values, phase));
    }

    /// Each rank has moved its running statistics by its own rows, and all take rank 0's.
    [[nodiscard]] std::map<Index, std::vector<ValueId>> weights_by_sender(const Sharding& sharding) const {
        std::map<Index, std::vector<ValueId>> senders;
        for (const Update& statistic : graph_->running_statistics()) {
            senders[0].push_back(statistic.state);
        }
        if (sharding.shards_optimizer) {
            for (const TrainedParameter& each : trained_parameters(*graph_, sharding.ranks)) {
                senders[each.owner].push_back(each.parameter);
            }
        }
        return senders;
    }

    void send(const std::vector<ValueId>& weights, Index root) {
        std::vector<ValueId> latest = weights;
        for (const Update& update : graph_->updates()) {
            std::ranges::replace(latest, update.state, update.next);
        }
        const Tensors sent = apply(ops::Collective(Kind::Broadcast, root), latest, Phase::Optimizer);
        for (std::size_t i = 0; i < weights.size(); ++i) {
            if (latest[i] == weights[i]) {
                rewriter_.builder().update(rewriter_({weights[i]})[0], sent[i]);
            } else {
                rewriter_.replace({latest[i]}, {sent[i]});
            }
        }
    }

    const Graph* graph_;
    Rewriter rewriter_;
    Index copied_ = 0;
};

} // namespace

std::vector<Index> owners_of(const std::vector<Index>& sizes, Index ranks) {
    std::vector<Index> order(sizes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index tensor) { return std::pair(-sizes[tensor], tensor); });
    std::vector<Index> loads(ranks);
    std::vector<Index> owners(sizes.size());
    for (const Index tensor : order) {
        owners[tensor] = std::ranges::min_element(loads) - loads.begin();
        loads[owners[tensor]] += sizes[tensor];
    }
    const Index fullest = std::ranges::max_element(loads) - loads.begin();
    std::ranges::transform(owners, owners.begin(), [&](Index owner) { return (owner + ranks - fullest) % ranks; });
    return owners;
}

std::vector<TrainedParameter> trained_parameters(const Graph& graph, Index ranks) {
    std::vector<TrainedParameter> trained;
    std::vector<Index> sizes;
    for (const ValueId parameter : graph.sources(Role::Parameter)) {
        if (const std::optional<ValueId> gradient = graph.find(graph[parameter].name + suffix::gradient)) {
            trained.push_back({parameter, *gradient});
            sizes.push_back(graph[parameter].type.shape.elements());
        }
    }
    const std::vector<Index> owners = owners_of(sizes, ranks);
    for (std::size_t i = 0; i < trained.size(); ++i) {
        trained[i].owner = owners[i];
    }
    return trained;
}

ValueId before_collectives(const Graph& graph, ValueId id) {
    const std::optional<NodeId> producer = graph[id].producer;
    if (!producer || !graph[*producer].op->is_collective()) {
        return id;
    }
    return before_collectives(graph, graph[*producer].inputs[index_of(id) - index_of(graph[*producer].outputs[0])]);
}

std::vector<Bucket> buckets_of(const Graph& graph) {
    const Uses uses(graph);
    std::vector<Bucket> buckets;
    std::vector<TrainedParameter> trained = trained_parameters(graph);
    std::ranges::reverse(trained);
    for (const TrainedParameter& each : trained) {
        const Index elements = graph[each.gradient].type.shape.elements();
        if (buckets.empty() || buckets.back().elements + elements > bucket_elements) {
            buckets.push_back({.ready = buckets.empty() ? 0 : buckets.back().ready});
        }
        Bucket& bucket = buckets.back();
        bucket.gradients.push_back(each.gradient);
        bucket.elements += elements;
        bucket.ready = std::max(bucket.ready, done_with(graph, uses, before_collectives(graph, each.gradient)));
    }
    return buckets;
}

Graph distribute(const Graph& graph, const Sharding& sharding) {
    return Distributor(graph, sharding).finish();
}

} // namespace vernier
