#include "engine/backends/cpu/parallel_gemm.h"
#include "engine/core/units.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/head_loss.h"

#include <fmt/core.h>

#include <numeric>

namespace vernier::cpu {
namespace {

using Head = ops::HeadLoss;

/// The loss of one row, and if `d_logits` is set its gradient. A negative target gives zeros.
float row_loss(const Call& call, const float* logits, Index classes, Index target, float weight, float* d_logits) {
    if (target >= 0) {
        return call.kernels->cross_entropy(logits, classes, target, weight, d_logits);
    }
    if (d_logits != nullptr) {
        std::fill_n(d_logits, classes, 0.0F);
    }
    return 0;
}

float total(const float* losses, Index rows) {
    return static_cast<float>(std::accumulate(losses, losses + rows, 0.0));
}

Recipe cross_entropy(const ops::CrossEntropy& /*op*/, const Signature& types, const Machine& /*machine*/) {
    const Index rows = types.inputs[0].shape.rows();
    const Index classes = types.inputs[0].shape.columns();
    return {"row losses, summed in order", rows, [=](const Call& call) {
                call.for_rows(rows, classes, [&](Index row) {
                    call.workspace[row] =
                        row_loss(call, call.in(0) + row * classes, classes, call.integers(1)[row], 0, nullptr);
                });
                *call.out(0) = total(call.workspace, rows);
            }};
}

Recipe cross_entropy_backward(const ops::CrossEntropyBackward& /*op*/, const Signature& types,
                              const Machine& /*machine*/) {
    const Index rows = types.inputs[0].shape.rows();
    const Index classes = types.inputs[0].shape.columns();
    return {"the softmax again, a row at a time", 0, [=](const Call& call) {
                call.for_rows(rows, classes, [&](Index row) {
                    const Index at = row * classes;
                    row_loss(call, call.in(0) + at, classes, call.integers(1)[row], *call.in(2), call.out(0) + at);
                });
            }};
}

/// The head and its loss, a chunk of rows at a time. The workspace holds each row's loss, one chunk's logits (which
/// their gradients then replace), and the GEMMs' scratch.
class ChunkedHead {
public:
    ChunkedHead(const ops::HeadLoss& op, const Signature& types, const Machine& machine)
        : with_gradients_(op.mode != Head::Mode::Loss),
          accumulates_(op.mode == Head::Mode::Accumulating),
          rows_(types.inputs[0].shape.rows()),
          width_(types.inputs[0].shape.columns()),
          classes_(types.inputs[1].shape.rows()),
          stride_(whole_lines(classes_) | 16),
          chunk_(chunk_rows(rows_, stride_)),
          logits_(logits_problem({.rows = chunk_}), machine),
          d_hidden_(d_hidden_problem({.rows = chunk_}), machine),
          d_weight_(d_weight_problem({.rows = chunk_}), machine) {}

    [[nodiscard]] Index workspace_floats() const {
        const Index backward =
            with_gradients_ ? std::max(d_hidden_.workspace_floats(), d_weight_.workspace_floats()) : 0;
        return whole_lines(rows_) + chunk_ * stride_ + std::max(logits_.workspace_floats(), backward);
    }

    [[nodiscard]] std::string describe() const {
        return fmt::format("logits for {} of {} rows at a time; {}", chunk_, rows_, logits_.describe());
    }

    void operator()(const Call& call) const {
        for (Index first = 0; first < rows_; first += chunk_) {
            run_chunk(call, first);
        }
        *call.out(0) = total(call.workspace, rows_);
    }

private:
    struct Chunk {
        Index rows;
        const float* hidden = nullptr;
        const float* weight = nullptr;
        float* logits = nullptr;
    };

    /// Each chunk streams the whole weight three times, so chunks are as long as a bounded workspace allows.
    static Index chunk_rows(Index rows, Index stride) {
        const Index most = std::clamp<Index>(128 * mebibyte / Index{sizeof(float)} / stride, 64, 512);
        return ceil_div(rows, ceil_div(rows, most));
    }

    [[nodiscard]] kernels::Gemm logits_problem(const Chunk& c) const {
        return {c.rows, classes_, width_, {c.hidden, width_, 1}, {c.weight, 1, width_}, c.logits, stride_};
    }

    [[nodiscard]] kernels::Gemm d_hidden_problem(const Chunk& c, float* to = nullptr) const {
        return {c.rows, width_, classes_, {c.logits, stride_, 1}, {c.weight, width_, 1}, to, width_};
    }

    [[nodiscard]] kernels::Gemm d_weight_problem(const Chunk& c, float* to = nullptr) const {
        return {classes_, width_, c.rows, {c.logits, 1, stride_}, {c.hidden, width_, 1}, to, width_};
    }

    void run_chunk(const Call& call, Index first) const {
        const Chunk chunk{std::min(chunk_, rows_ - first), call.in(Head::Hidden) + first * width_,
                          call.in(Head::Weight), call.workspace + whole_lines(rows_)};
        float* scratch = chunk.logits + chunk_ * stride_;
        const float weight = with_gradients_ ? *call.in(Head::DLoss) : 0;
        logits_.run(logits_problem(chunk), call, scratch);
        call.for_rows(chunk.rows, classes_, [&](Index row) {
            float* logits = chunk.logits + row * stride_;
            call.workspace[first + row] = row_loss(call, logits, classes_, call.integers(Head::Targets)[first + row],
                                                   weight, with_gradients_ ? logits : nullptr);
        });
        if (with_gradients_) {
            d_hidden_.run(d_hidden_problem(chunk, call.out(1) + first * width_), call, scratch);
            kernels::Gemm d_weight = d_weight_problem(chunk, call.out(2));
            const float* earlier_passes = accumulates_ ? call.in(Head::Sum) : nullptr;
            d_weight.addend = first > 0 ? call.out(2) : earlier_passes;
            d_weight_.run(d_weight, call, scratch);
        }
    }

    bool with_gradients_;
    bool accumulates_;
    Index rows_, width_, classes_;
    Index stride_; ///< An odd number of cache lines, so that rows of logits do not compete for cache sets.
    Index chunk_;
    ParallelGemm logits_, d_hidden_, d_weight_;
};

Recipe head_loss(const ops::HeadLoss& op, const Signature& types, const Machine& machine) {
    const ChunkedHead head(op, types, machine);
    return {head.describe(), head.workspace_floats(), head};
}

} // namespace

void add_loss_recipes(Cookbook& book) {
    book.add(cross_entropy);
    book.add(cross_entropy_backward);
    book.add(head_loss);
}

} // namespace vernier::cpu
