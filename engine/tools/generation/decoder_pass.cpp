#include "engine/tools/generation/decoder_pass.h"

#include "engine/core/rounding.h"
#include "engine/graph/purpose.h"
#include "engine/nn/kv_cache.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace vernier {

DecoderPass::DecoderPass(Executable& executable)
    : executable_(&executable),
      ids_port_(executable.find(port::ids)),
      positions_port_(executable.find(port::positions)),
      slots_port_(executable.find(port::slots)),
      logits_port_(executable.find(port::logits)),
      predictors_port_(executable.plan().graph.find(port::target_tokens)) {
    const Graph& graph = executable.plan().graph;
    ensure(graph[ids_port_].type.shape[0] == 1, "a pass has its tokens in one row");
    ids_.resize(graph[ids_port_].type.shape.elements());
    positions_ = slots_ = predictors_ = ids_;
    const TensorType& type = graph[logits_port_].type;
    logits_.resize(type.shape.columns());
    stored_logits_.reserve(type.bytes()); // Only what is used of it becomes resident.
}

void DecoderPass::add(Index slot, Index position, std::span<const TokenId> ids, bool wants_logits) {
    const Index count = std::ssize(ids);
    ensure(count > 0 && count <= room(), "the tokens fit the pass");
    const Index first = predictors_port_ ? counts_.tokens : room() - count;
    std::ranges::copy(ids, ids_.begin() + first);
    std::iota(positions_.begin() + first, positions_.begin() + first + count, static_cast<std::int32_t>(position));
    std::fill_n(slots_.begin() + first, count, static_cast<std::int32_t>(slot));
    counts_.tokens += count;
    if (wants_logits) {
        predictors_[counts_.targets++] = static_cast<std::int32_t>(first + count - 1);
    }
}

/// Padding repeats the first token, so it brings no magnitude of its own to an fp8 tensor's scale.
void DecoderPass::pad() {
    const Index first = predictors_port_ ? counts_.tokens : 0;
    std::fill_n(ids_.begin() + first, room(), ids_[predictors_port_ ? 0 : room()]);
    std::fill_n(positions_.begin() + first, room(), 0);
    std::fill_n(slots_.begin() + first, room(), -1);
    std::fill(predictors_.begin() + counts_.targets, predictors_.end(), 0);
}

void DecoderPass::run() {
    pad();
    if (predictors_port_) {
        executable_->set_counts(counts_);
        executable_->write(*predictors_port_, std::as_bytes(std::span(predictors_)));
    }
    executable_->write(ids_port_, std::as_bytes(std::span(ids_)));
    executable_->write(positions_port_, std::as_bytes(std::span(positions_)));
    executable_->write(slots_port_, std::as_bytes(std::span(slots_)));
    executable_->run();
    const TensorType& type = executable_->plan().graph[logits_port_].type;
    logit_count_ = std::ssize(logits_) * (predictors_port_ ? executable_->counts().targets : 1);
    stored_logits_.resize(is_scaled(type.dtype) ? scale_offset(logit_count_) + sizeof(float)
                                                : bytes_for(type.dtype, logit_count_));
    executable_->stream().download(executable_->view(logits_port_).part(0, std::ssize(stored_logits_)), stored_logits_);
    executable_->wait();
    counts_ = {};
}

std::span<const float> DecoderPass::logits(Index index) {
    const DType dtype = executable_->plan().graph[logits_port_].type.dtype;
    float scale = 1;
    if (is_scaled(dtype)) {
        std::memcpy(&scale, &stored_logits_[scale_offset(logit_count_)], sizeof scale);
    }
    const Index bytes = std::ssize(logits_) * size_of(dtype);
    convert(dtype, std::span(stored_logits_).subspan(index * bytes, bytes), DType::F32,
            std::as_writable_bytes(std::span(logits_)), scale);
    return logits_;
}

bool have_same_cache(const Plan& a, const Plan& b) {
    return std::ranges::equal(a.graph.sources(Role::Cache), b.graph.sources(Role::Cache), [&](ValueId x, ValueId y) {
        return a.graph[x].type == b.graph[y].type && a.slot(x).offset == b.slot(y).offset;
    });
}

} // namespace vernier
