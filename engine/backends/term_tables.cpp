#include "engine/backends/term_tables.h"

#include "engine/backends/kernel_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace vernier {
namespace {

using kernels::Loop;
using ops::Access;
using ops::AxisIndex;
using ops::LoopNest;

/// Short loops are listed too, up to this many points, since a table is quicker to walk than a nest.
constexpr Index most_listed_freely = 1024;

/// Calls `visit(axis, stride)` for each axis.
template <class Visit>
void for_axes(const Access& access, const Visit& visit) {
    Index stride = ops::shape_of(access).elements();
    for (const AxisIndex& axis : access) {
        visit(axis, stride /= axis.extent);
    }
}

std::vector<Loop> strided_loops(const LoopNest& nest) {
    std::vector<Loop> loops(nest.loops.size());
    std::ranges::transform(nest.loops, loops.begin(), [](Index extent) { return Loop{extent}; });
    const auto add = [&](const Access& access, Index Loop::* member) {
        for_axes(access, [&](const AxisIndex& axis, Index stride) {
            for (const auto [loop, times] : axis.terms) {
                loops[loop].*member += times * stride;
            }
        });
    };
    add(nest.inputs[0], &Loop::a);
    add(nest.inputs.size() > 1 ? nest.inputs[1] : Access{}, &Loop::b);
    add(nest.output, &Loop::out);
    return loops;
}

/// The loops that strides cannot describe: they can leave an operand, or do not write each element once.
std::vector<bool> irregular_loops(const LoopNest& nest) {
    std::vector<bool> irregular(nest.loops.size());
    const auto mark = [&](const AxisIndex& axis) {
        for (const AxisIndex::Term& term : axis.terms) {
            irregular[term.loop] = true;
        }
    };
    for (const Access& input : nest.inputs) {
        for (const AxisIndex& axis : input) {
            if (!axis.stays_inside(nest.loops)) {
                mark(axis);
            }
        }
    }
    for (const AxisIndex& axis : nest.output) {
        if (!axis.is_plain(nest.loops) || std::ranges::count(nest.output, axis) > 1) {
            mark(axis);
        }
    }
    return irregular;
}

/// Best is one that is contiguous in everything, and next the output's last axis.
Index choose_lane(const std::vector<Loop>& loops, const std::vector<bool>& listed) {
    Index best = -1;
    Index best_merit = 0;
    for (Index i = 0; i < std::ssize(loops); ++i) {
        const Loop& loop = loops[i];
        const bool is_contiguous = loop.a <= 1 && loop.b <= 1;
        const Index merit = is_contiguous ? loop.extent + loop.out : 1;
        if (!listed[i] && loop.extent > 1 && (loop.out == 1 || (loop.out == 0 && is_contiguous)) &&
            merit > best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    return best;
}

/// Two summed loops are one if the outer goes on where the inner ends.
void merge_into(Loop& lane, std::vector<Loop>& loops, const std::vector<bool>& listed) {
    for (Index i = std::ssize(loops) - 1; i >= 0; --i) {
        Loop& outer = loops[i];
        if (!listed[i] && outer.a == lane.a * lane.extent && outer.b == lane.b * lane.extent && outer.out == 0 &&
            lane.out == 0) {
            lane.extent *= std::exchange(outer.extent, 1);
        }
    }
}

/// Negative outside the axis. Loops that are not listed count as 0.
Index index_at(const AxisIndex& axis, const std::vector<Index>& point) {
    Index index = axis.offset;
    for (const auto [loop, times] : axis.terms) {
        index += times * point[loop];
    }
    return index < axis.extent ? index : -1;
}

std::optional<Index> offset_at(const Access& access, const std::vector<Index>& point) {
    Index offset = 0;
    for (const AxisIndex& axis : access) {
        const Index index = index_at(axis, point);
        if (index < 0) {
            return std::nullopt;
        }
        offset = offset * axis.extent + index;
    }
    return offset;
}

Index turns_of(const std::vector<Loop>& loops) {
    return std::transform_reduce(loops.begin(), loops.end(), Index{1}, std::multiplies{},
                                 [](const Loop& loop) { return loop.extent; });
}

} // namespace

TermTables::TermTables(const LoopNest& nest) {
    std::vector<Loop> loops = strided_loops(nest);
    std::vector<bool> listed = irregular_loops(nest);
    const Index lane = choose_lane(loops, listed);
    lane_ = {.a = 1, .b = 1, .out = 1};
    if (lane >= 0) {
        lane_ = loops[lane];
        loops[lane].extent = 1;
        merge_into(lane_, loops, listed);
    }
    Index points = 1;
    for (std::size_t i = 0; i < loops.size(); ++i) {
        points *= listed[i] ? loops[i].extent : 1;
    }
    for (const bool summed : {true, false}) {
        for (Index i = std::ssize(loops) - 1; i >= 0; --i) {
            if (listed[i] || loops[i].extent == 1 || (loops[i].out == 0) != summed) {
                continue;
            }
            listed[i] = points * loops[i].extent <= most_listed_freely;
            points *= loops[i].extent;
            if (std::vector<Loop>& strided = summed ? summed_ : kept_; !listed[i]) {
                strided.insert(strided.begin(), loops[i]);
            }
        }
    }
    if (!summed_.empty()) {
        run_ = summed_.back();
        summed_.pop_back();
    }
    list_terms(nest, loops, listed);
}

void TermTables::list_terms(const LoopNest& nest, const std::vector<Loop>& loops, const std::vector<bool>& listed) {
    std::vector<std::pair<Index, kernels::Term>> found;
    std::vector<Index> point(loops.size());
    for (Index carry = 0; carry >= 0;) {
        const std::optional<Index> a = offset_at(nest.inputs[0], point);
        const std::optional<Index> b = nest.inputs.size() > 1 ? offset_at(nest.inputs[1], point) : 0;
        if (const std::optional<Index> out = offset_at(nest.output, point); a && b && out) {
            found.push_back({*out, {*a, *b}});
        }
        for (carry = std::ssize(point) - 1; carry >= 0 && (!listed[carry] || ++point[carry] == loops[carry].extent);) {
            point[carry--] = 0;
        }
    }
    std::ranges::sort(found, {}, [](const auto& each) { return std::tuple(each.first, each.second.a, each.second.b); });

    // An element that no term reaches has a range too, so that it is written.
    std::vector<Loop> axes;
    for_axes(nest.output, [&](const AxisIndex& axis, Index stride) {
        if (axis.terms.empty() || listed[axis.terms[0].loop]) {
            axes.push_back({.extent = axis.extent, .out = stride});
        }
    });
    for (Index turn = 0, turns = turns_of(axes); turn < turns; ++turn) {
        const Index out = kernels::offsets_at(axes.data(), std::ssize(axes), turn).out;
        const Index first = std::ssize(terms_);
        while (terms_.size() < found.size() && found[terms_.size()].first == out) {
            terms_.push_back(found[terms_.size()].second);
        }
        ranges_.push_back({out, first, std::ssize(terms_)});
    }
}

Index TermTables::places() const {
    return turns_of(kept_) * std::ssize(ranges_);
}

Index TermTables::sums() const {
    return turns_of(summed_);
}

std::string TermTables::describe() const {
    return fmt::format("no matrix product, so plain loops over a table of {} terms", terms_.size());
}

LoopNest routing_of(const LoopNest& maximum) {
    return {maximum.loops, {maximum.output, maximum.output}, maximum.inputs[0]};
}

std::vector<kernels::Instruction> instructions_of(const ops::Formula& formula) {
    static_assert(ops::Map::most_steps <= kernels::most_instructions);
    static_assert(static_cast<int>(ops::Code::Select) == static_cast<int>(kernels::Code::Select));
    std::vector<kernels::Instruction> all;
    for (const ops::Formula::Step& step : formula.steps()) {
        // An operand that the code lacks repeats the first, so that a kernel may read all three.
        const auto operand = [&](Index i) {
            return static_cast<std::uint8_t>(step.operands.at(i < ops::operand_count(step.code) ? i : 0));
        };
        all.push_back({static_cast<kernels::Code>(step.code), kernel_activation(step.activation), operand(0),
                       operand(1), operand(2), static_cast<float>(step.constant)});
    }
    return all;
}

std::vector<kernels::Loop> broadcast_loops(const Shape& from, const Shape& to) {
    const std::vector<Index> strides = ops::broadcast_strides(from, to);
    std::vector<kernels::Loop> loops;
    for (Index axis = 0; axis < to.rank(); ++axis) {
        if (to[axis] == 1) {
            continue;
        }
        if (!loops.empty() && loops.back().a == strides[axis] * to[axis]) {
            loops.back() = {loops.back().extent * to[axis], strides[axis]};
        } else {
            loops.push_back({to[axis], strides[axis]});
        }
    }
    return loops.empty() ? std::vector<kernels::Loop>{{1, 1}} : loops;
}

} // namespace vernier
