#include "engine/tools/generation/generator.h"

#include "engine/core/rounding.h"
#include "engine/graph/purpose.h"
#include "engine/nn/kv_cache.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace vernier {
namespace {

const TensorType& type_of(const Executable& executable, std::string_view port) {
    return executable.plan().graph[executable.find(port)].type;
}

bool same_cache(const Plan& a, const Plan& b) {
    return std::ranges::equal(a.graph.sources(Role::Cache), b.graph.sources(Role::Cache), [&](ValueId x, ValueId y) {
        return a.graph[x].type == b.graph[y].type && a.slot(x).offset == b.slot(y).offset;
    });
}

} // namespace

Generator::Pass::Pass(Executable& executable)
    : executable_(&executable),
      ids_port_(executable.find(port::ids)),
      positions_port_(executable.find(port::positions)),
      start_port_(executable.find(port::start)),
      logits_port_(executable.find(port::logits)),
      ids_(type_of(executable, port::ids).shape.elements()),
      positions_(ids_.size()),
      stored_logits_(type_of(executable, port::logits).bytes()) {
    ensure(type_of(executable, port::ids).shape[0] == 1, "a generator has one sequence");
}

void Generator::Pass::run(std::span<const TokenId> ids, Index position) {
    // Padding repeats the first token, so it brings no magnitude of its own to an fp8 tensor's scale.
    const Index padding = tokens() - std::ssize(ids);
    std::ranges::copy(ids, std::fill_n(ids_.begin(), padding, ids.front()));
    std::iota(std::fill_n(positions_.begin(), padding, 0), positions_.end(), static_cast<std::int32_t>(position));
    start_ = static_cast<std::int32_t>(position - padding);
    executable_->write(ids_port_, std::as_bytes(std::span(ids_)));
    executable_->write(positions_port_, std::as_bytes(std::span(positions_)));
    executable_->write(start_port_, std::as_bytes(std::span(&start_, 1)));
    executable_->run();
    executable_->read(logits_port_, stored_logits_);
    executable_->wait();
}

void Generator::Pass::read_logits(std::span<float> to) {
    const DType dtype = executable_->plan().graph[logits_port_].type.dtype;
    float scale = 1;
    if (is_scaled(dtype)) {
        std::memcpy(&scale, &stored_logits_[scale_offset(std::ssize(to))], sizeof scale);
    }
    convert(dtype, std::span(stored_logits_).first(to.size() * size_of(dtype)), DType::F32, std::as_writable_bytes(to),
            scale);
}

Generator::Generator(Executable& prefill, Executable& decode, Index context)
    : prefill_(prefill), decode_(decode), context_(context), logits_(type_of(decode, port::logits).shape.elements()) {
    ensure(decode_.tokens() == 1, "a decode step takes one token");
    ensure(same_cache(prefill.plan(), decode.plan()), "plans that share memory lay out the same cache");
}

std::span<const float> Generator::start(std::span<const TokenId> prompt, Monitor& monitor) {
    const Index total = std::ssize(prompt);
    const Index chunk = prefill_.tokens();
    ensure(total > 0 && total <= context_, "a prompt fits the plan");
    const Stopwatch stopwatch;
    Progress progress{"read the prompt", Progress::Unit::Rows, 0, ceil_div(total, chunk)};
    // The short chunk goes first, so that the prompt's last token is a chunk's last.
    length_ = 0;
    for (Index count = (total - 1) % chunk + 1; length_ < total; length_ += std::exchange(count, chunk)) {
        monitor.throw_if_stopped();
        prefill_.run(prompt.subspan(length_, count), length_);
        ++progress.done;
        progress.tokens += count;
        progress.seconds = stopwatch.seconds();
        monitor.progress(progress);
    }
    prefill_.read_logits(logits_);
    return logits_;
}

std::span<const float> Generator::append(TokenId id) {
    ensure(length_ > 0 && length_ < context_, "a sequence has begun, and has room");
    decode_.run({&id, 1}, length_++);
    decode_.read_logits(logits_);
    return logits_;
}

} // namespace vernier
