#include "engine/compile/recompute.h"

#include "engine/graph/graph.h"
#include "engine/graph/rewriter.h"
#include "engine/ops/registry.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

namespace vernier {
namespace {

// What choosing a recomputation and applying it share.

/// One run of a node: its own, or its repetition.
struct Turn {
    Index node;
    bool is_recomputed;
};

/// Which values the backward pass takes from a repetition, and the order in which everything then runs.
class Ordering {
public:
    explicit Ordering(const Graph& graph) : graph_(&graph), maker_(graph.values().size(), none) {
        for (Index i = 0; i < std::ssize(graph.nodes()); ++i) {
            const Node& node = graph.nodes()[i];
            for (const ValueId output : node.outputs) {
                maker_[index_of(output)] = node.op->is_view() ? maker(node.inputs[0]) : i;
            }
        }
    }

    static constexpr Index none = -1;

    /// The node that wrote a value's memory: for a view, that of what it shows.
    [[nodiscard]] Index maker(ValueId id) const { return maker_[index_of(id)]; }

    [[nodiscard]] bool reads_recomputed(const std::vector<bool>& recomputed, Turn turn, ValueId input) const {
        return maker(input) != none && recomputed[maker(input)] &&
               (turn.is_recomputed || graph_->nodes()[turn.node].origin.phase != Phase::Forward);
    }

    [[nodiscard]] std::vector<Turn> turns(const std::vector<bool>& recomputed) const {
        std::vector<Turn> all;
        all.reserve(2 * recomputed.size());
        std::vector<bool> is_done(recomputed.size());
        for (Index node = 0; node < std::ssize(recomputed); ++node) {
            add(recomputed, {node, false}, is_done, all);
        }
        return all;
    }

private:
    void add(const std::vector<bool>& recomputed, Turn turn, std::vector<bool>& is_done, std::vector<Turn>& all) const {
        for (const ValueId input : graph_->nodes()[turn.node].inputs) {
            if (!reads_recomputed(recomputed, turn, input)) {
                continue;
            }
            const Index producer = index_of((*graph_)[input].producer.value_or(NodeId{}));
            if (graph_->nodes()[producer].origin.phase == Phase::Forward && !is_done[producer]) {
                is_done[producer] = true;
                add(recomputed, {producer, true}, is_done, all);
            }
        }
        all.push_back(turn);
    }

    const Graph* graph_;
    std::vector<Index> maker_;
};

/// Estimates the peak for a choice of nodes. It is asked many times, so it builds no graph.
class PeakModel {
public:
    PeakModel(const Plan& plan, Index bytes_per_recomputed_node)
        : plan_(&plan), bytes_per_recomputed_node_(bytes_per_recomputed_node), ordering_(plan.graph) {
        const Uses uses(plan.graph);
        for (const ValueId id : plan.graph.value_ids()) {
            const Value& value = plan.graph[id];
            const Node* node = value.producer ? &plan.graph[*value.producer] : nullptr;
            const bool is_view = node != nullptr && node->op->is_view();
            const bool counts = !is_view && plan.slot(id).arena == Arena::Activations;
            tensors_.push_back({is_view ? tensors_[index_of(node->inputs[0])].shown : index_of(id),
                                counts ? round_up(value.type.bytes(), plan.alignment) + 2 * plan.canary_bytes : 0});
            Tensor& shown = tensors_[tensors_.back().shown];
            shown.escapes = shown.escapes || uses.escapes(id);
            shown.is_kept = shown.is_kept || std::ranges::any_of(uses.readers(id), [&](NodeId reader) {
                                return plan.graph[reader].origin.phase != Phase::Forward;
                            });
        }
    }

    struct Tensor {
        Index shown; ///< The value whose memory it is: itself, unless it is a view.
        Index bytes;
        bool escapes = false;
        bool is_kept = false; ///< For the backward pass.
    };

    [[nodiscard]] const Tensor& tensor(ValueId id) const { return tensors_[tensors_[index_of(id)].shown]; }
    [[nodiscard]] const Ordering& ordering() const { return ordering_; }

    /// Walks backward, so that a tensor comes alive at its last reader and dies at its writer.
    [[nodiscard]] Index peak(const std::vector<bool>& recomputed) const {
        std::vector<bool> is_live(2 * tensors_.size());
        Index live = 0;
        const auto set = [&](const Tensor& tensor, bool is_recomputed, bool alive) {
            if (auto state = is_live[2 * tensor.shown + (is_recomputed ? 1 : 0)]; state != alive) {
                state = alive;
                live += alive ? tensor.bytes : -tensor.bytes;
            }
        };
        for (const Output& output : plan_->graph.outputs()) {
            set(tensor(output.value), false, true);
        }
        Index most = 0;
        const std::vector<Turn> turns = ordering_.turns(recomputed);
        for (Index i = std::ssize(turns) - 1; i >= 0; --i) {
            const Turn turn = turns[i];
            const Node& node = plan_->graph.nodes()[turn.node];
            if (node.op->is_view()) {
                continue;
            }
            for (const ValueId input : node.inputs) {
                set(tensor(input), ordering_.reads_recomputed(recomputed, turn, input), true);
            }
            for (const ValueId output : node.outputs) {
                set(tensor(output), turn.is_recomputed, true);
            }
            most = std::max(most, live + plan_->steps[turn.node].kernel.workspace_bytes);
            for (const ValueId output : node.outputs) {
                set(tensor(output), turn.is_recomputed, false);
            }
        }
        return most + bytes_per_recomputed_node_ * (std::ssize(turns) - std::ssize(recomputed));
    }

private:
    const Plan* plan_;
    Index bytes_per_recomputed_node_;
    Ordering ordering_;
    std::vector<Tensor> tensors_;
};

/// A node whose results are kept, with the nodes between it and the other tensors that are. They are repeated together,
/// or their results would have to be kept in its place.
struct Candidate {
    std::set<Index> nodes;
    double seconds_per_byte = 0;
};

bool can_recompute(const Plan& plan, const PeakModel& model, Index index) {
    const Node& node = plan.graph.nodes()[index];
    return node.origin.phase == Phase::Forward && !node.op->is_view() &&
           std::ranges::all_of(node.outputs,
                               [&](ValueId id) { return model.tensor(id).bytes > 0 && !model.tensor(id).escapes; });
}

void gather(const Plan& plan, const PeakModel& model, Index node, std::set<Index>& nodes) {
    if (node == Ordering::none || !can_recompute(plan, model, node) || !nodes.insert(node).second) {
        return;
    }
    for (const ValueId input : plan.graph.nodes()[node].inputs) {
        if (!model.tensor(input).is_kept) {
            gather(plan, model, model.ordering().maker(input), nodes);
        }
    }
}

/// The cheapest first. Among equals the earliest is, whose memory stays free for longest.
std::vector<Candidate> find_candidates(const Plan& plan, const PeakModel& model) {
    std::vector<Candidate> candidates;
    for (Index index = 0; index < std::ssize(plan.steps); ++index) {
        Index bytes = 0;
        for (const ValueId output : plan.graph.nodes()[index].outputs) {
            bytes += model.tensor(output).is_kept ? model.tensor(output).bytes : 0;
        }
        if (bytes > 0 && can_recompute(plan, model, index)) {
            Candidate& candidate = candidates.emplace_back();
            gather(plan, model, index, candidate.nodes);
            for (const Index node : candidate.nodes) {
                candidate.seconds_per_byte += plan.nominal_seconds(node) / static_cast<double>(bytes);
            }
        }
    }
    std::ranges::sort(candidates, {},
                      [](const Candidate& each) { return std::pair(each.seconds_per_byte, *each.nodes.rbegin()); });
    return candidates;
}

/// A set of candidates, which can share nodes.
class Choice {
public:
    Choice(const PeakModel& model, std::size_t nodes)
        : model_(&model), votes_(nodes), chosen_{std::vector<bool>(nodes), model.peak(std::vector<bool>(nodes))} {}

    [[nodiscard]] const Recomputation& chosen() const { return chosen_; }

    /// Adds candidates (+1) or takes them out (-1), if the estimate is then at most `limit`.
    bool try_change(std::span<const Candidate> candidates, int change, Index limit) {
        vote(candidates, change);
        const Index peak = model_->peak(chosen_.recomputed);
        if (peak > limit) {
            vote(candidates, -change);
            return false;
        }
        chosen_.live_bytes = peak;
        return true;
    }

private:
    void vote(std::span<const Candidate> candidates, int change) {
        for (const Candidate& candidate : candidates) {
            for (const Index node : candidate.nodes) {
                chosen_.recomputed[node] = (votes_[node] += change) > 0;
            }
        }
    }

    const PeakModel* model_;
    std::vector<int> votes_;
    Recomputation chosen_;
};

} // namespace

Recomputation choose_recomputation(const Plan& plan, Index live_bytes, Index bytes_per_recomputed_node, bool alike) {
    const PeakModel model(plan, bytes_per_recomputed_node);
    const std::vector<Candidate> candidates = find_candidates(plan, model);
    Choice choice(model, plan.first_optimizer_step());
    const auto peak = [&] { return choice.chosen().live_bytes; };
    // Like layers have candidates of one price. Trying those together keeps the tries from growing with the layers.
    std::vector<std::span<const Candidate>> taken;
    const auto take = [&](std::span<const Candidate> group) {
        const bool helps = choice.try_change(group, +1, peak() - 1);
        if (helps) {
            taken.push_back(group);
        }
        return helps;
    };
    for (auto next = candidates.begin(); next != candidates.end() && peak() > live_bytes;) {
        const auto end = std::ranges::upper_bound(candidates, next->seconds_per_byte, {}, &Candidate::seconds_per_byte);
        std::span group(std::exchange(next, end), end);
        if (take(group) || alike) {
            continue;
        }
        // Some of them may help where all do not, as with the residual stream, which makes one long chain.
        constexpr std::size_t most_parts = 64;
        for (const std::size_t part = 1 + group.size() / most_parts; !group.empty() && peak() > live_bytes;) {
            take(group.first(std::min(part, group.size())));
            group = group.subspan(std::min(part, group.size()));
        }
    }
    // The last may have freed more than was needed, and so made cheaper ones idle. Each gives back what it can of its
    // end, by bisection.
    const Index limit = std::max(live_bytes, peak());
    for (std::span<const Candidate> group : std::views::reverse(taken)) {
        for (std::size_t count = std::bit_floor(group.size()); count > 0; count /= 2) {
            if (count <= group.size() && choice.try_change(group.last(count), -1, limit)) {
                group = group.first(group.size() - count);
            }
        }
    }
    return choice.chosen();
}

Recomputation cheap_recomputation(const Graph& graph) {
    const Uses uses(graph);
    Recomputation chosen;
    for (const Node& node : graph.nodes()) {
        chosen.recomputed.push_back(node.origin.phase == Phase::Forward && ops::is_always_recomputed(*node.op) &&
                                    !uses.escapes(node.outputs[0]));
    }
    return chosen;
}

Graph recompute(const Graph& graph, const Recomputation& chosen) {
    const Ordering ordering(graph);
    std::vector<bool> recomputed = chosen.recomputed;
    recomputed.resize(graph.nodes().size());
    Rewriter rewriter(graph);
    Graph& result = rewriter.builder().graph();
    std::map<ValueId, ValueId> recomputed_of;
    for (const Turn& turn : ordering.turns(recomputed)) {
        const Node& node = graph.nodes()[turn.node];
        std::vector<ValueId> inputs;
        for (const ValueId input : node.inputs) {
            const bool is_recomputed =
                ordering.reads_recomputed(recomputed, turn, input) && recomputed_of.contains(input);
            inputs.push_back(is_recomputed ? recomputed_of[input] : rewriter({input})[0].id());
        }
        std::vector<DType> dtypes;
        std::ranges::transform(graph.types(node.outputs), std::back_inserter(dtypes), &TensorType::dtype);
        const Origin origin =
            turn.is_recomputed ? Origin{node.origin.module, Phase::Backward, node.origin.sources, true} : node.origin;
        const std::vector<ValueId> outputs =
            result[result.add_node(node.op, inputs, origin, dtypes, node.arithmetic)].outputs;
        if (!turn.is_recomputed) {
            rewriter.replace(node.outputs, rewriter.builder().tensors(outputs));
            continue;
        }
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            const std::string& name = graph[node.outputs[i]].name;
            result.label(outputs[i], name + " (again)", Role::Activation, {.of = name});
            recomputed_of[node.outputs[i]] = outputs[i];
        }
    }
    return rewriter.finish();
}

} // namespace vernier
