#include "engine/jobs/data/feeder.h"

#include "engine/data/examples.h"
#include "engine/graph/purpose.h"

#include <algorithm>
#include <numeric>

namespace vernier {
namespace {

bool comes_from_rows(std::string_view name) {
    return name == port::ids || name == port::positions || name == port::targets || name == port::present ||
           name.starts_with(port::data) || name.starts_with(port::counting);
}

template <class T>
std::span<T> elements_in(std::span<std::byte> bytes) {
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Padding comes after the tokens and has no target, so under a causal mask its id does not matter.
void write_tokens(std::string_view name, const Row& row, std::span<std::int32_t> to) {
    ensure(row.ids.size() <= to.size(), "a row fits the plan");
    if (name == port::ids) {
        std::fill(std::ranges::copy(row.ids, to.begin()).out, to.end(), 0);
    } else if (name == port::positions) {
        std::iota(to.begin(), to.end(), 0);
        std::ranges::copy(row.positions, to.begin());
    } else {
        const std::span shifted = row.labels.subspan(row.labels.empty() ? 0 : 1);
        std::fill(std::ranges::copy(shifted, to.begin()).out, to.end(), no_label);
    }
}

void write_example(std::string_view name, DType dtype, const Row& row, bool is_own, std::span<std::byte> to) {
    const std::span integers = elements_in<std::int32_t>(to);
    if (name.starts_with(port::counting)) {
        std::iota(integers.begin(), integers.end(), 0);
    } else if (name == port::present) {
        elements_in<float>(to)[0] = is_own ? 1 : 0;
    } else if (name == port::targets && !is_own) {
        std::ranges::fill(integers, no_label);
    } else {
        const StoredArray& array =
            name == port::targets ? row.examples->labels() : row.examples->array(name.substr(port::data.size()));
        const Index first = row.index * std::ssize(integers);
        dtype == DType::I32 ? array.read(first, integers) : array.read(first, elements_in<float>(to));
    }
}

} // namespace

Feeder::Feeder(Executable& executable)
    : executable_(&executable),
      batch_(batch_of(executable.plan().graph).value_or(1)),
      is_decoder_(executable.plan().graph.find(port::ids).has_value()) {
    const Graph& graph = executable.plan().graph;
    Index bytes = 0;
    for (const ValueId id : graph.sources(Role::Input)) {
        if (comes_from_rows(graph[id].name)) {
            ports_.push_back({id, graph[id].name, graph[id].type, bytes});
            bytes += graph[id].type.bytes();
        }
    }
    current_.resize(bytes);
    if (executable.plan().device.card) {
        upcoming_ = current_;
        prefetcher_.emplace(executable.device(), bytes);
    }
}

std::span<const std::byte> Feeder::fill(std::span<const Row> rows, Index own, std::vector<std::byte>& inputs) const {
    for (const Port& port : ports_) {
        const Index places = port.type.shape[0];
        const Index bytes = port.type.bytes() / places;
        for (Index i = 0; i < places; ++i) {
            const std::span<std::byte> place = std::span(inputs).subspan(port.offset + i * bytes, bytes);
            if (is_decoder_) {
                write_tokens(port.name, i < own ? rows[i] : Row{}, elements_in<std::int32_t>(place));
            } else {
                // Repeats fill the batch up, and not zeros, because a batch norm sees them.
                write_example(port.name, port.type.dtype, rows[i % std::ssize(rows)], i < own, place);
            }
        }
    }
    return inputs;
}

void Feeder::write(std::span<const std::byte> inputs) {
    const std::optional<BufferView> on_device = prefetcher_ ? prefetcher_->take(inputs) : std::nullopt;
    for (const Port& port : ports_) {
        if (on_device) {
            executable_->stream().copy(on_device->part(port.offset, port.type.bytes()), executable_->view(port.id));
        } else {
            executable_->write(port.id, inputs.subspan(port.offset, port.type.bytes()));
        }
    }
}

std::span<const Row> Feeder::feed(std::span<const Row> rows) {
    ensure(is_decoder_ || !rows.empty(), "a network is given an example");
    write(fill(rows, std::ssize(rows), current_));
    return rows.subspan(std::min(batch_, std::ssize(rows)));
}

void Feeder::feed_nothing(std::span<const Row> others) {
    write(fill(others, 0, current_));
}

void Feeder::prefetch(std::span<const Row> rows) {
    if (prefetcher_ && !rows.empty()) {
        prefetcher_->send(fill(rows, std::ssize(rows), upcoming_));
    }
}

} // namespace vernier
