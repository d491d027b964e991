#include "engine/backends/cpu/parallel_gemm.h"
#include "engine/core/rounding.h"
#include "engine/core/units.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/head_loss.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace vernier::cpu {
namespace {

using Head = ops::HeadLoss;

/// What stored logits and a chunked head do alike with a row. Each row's loss is kept at the start of the workspace.
struct RowScorer {
    ops::LossOptions options;
    Index classes;
    Index teacher_classes;

    /// What a row's gradient is multiplied by.
    [[nodiscard]] float weight(const Call& call, Index d_loss, Index row) const {
        float value = 0;
        call.kernels->copy(call.in(d_loss) + (options.per_row ? row : 0), &value, 1);
        return value;
    }

    /// If `d_logits` is set, it receives the gradient. A negative target gives zeros.
    [[nodiscard]] float score(const Call& call, float* logits, const float* teacher, Index target, float weight,
                              kernels::Output d_logits) const {
        const auto softcap = static_cast<float>(options.softcap);
        if (target < 0) {
            if (d_logits) {
                clear(d_logits, classes);
            }
            return 0;
        }
        if (!options.distillation) {
            return call.kernels->cross_entropy(logits, classes, softcap, target, weight, d_logits);
        }
        const auto [temperature, label_weight, teacher_softcap] = *options.distillation;
        const kernels::TeacherRow row{teacher, std::min(classes, teacher_classes), static_cast<float>(teacher_softcap),
                                      static_cast<float>(temperature), static_cast<float>(label_weight)};
        return call.kernels->distill(logits, classes, softcap, target, row, weight, d_logits);
    }

    void store_losses(const Call& call, Index rows) const {
        if (options.per_row) {
            call.kernels->copy(call.workspace, call.out(0), rows);
        } else {
            *call.out(0).floats() = static_cast<float>(std::accumulate(call.workspace, call.workspace + rows, 0.0));
        }
    }
};

/// Logits that are stored, each row of which is widened into its thread's part of the workspace.
class StoredLogits {
public:
    StoredLogits(const ops::LossOptions& options, const Signature& types, const Machine& machine)
        : scorer_{options, types.inputs[0].shape.columns(),
                  options.distillation ? types.inputs.back().shape.columns() : 0},
          rows_(types.inputs[0].shape.rows()),
          thread_floats_(whole_lines(scorer_.classes) + whole_lines(scorer_.teacher_classes)),
          threads_(machine.threads) {}

    [[nodiscard]] Index workspace_floats() const { return whole_lines(rows_) + threads_ * thread_floats_; }

    /// Gives the gradient if `d_logits` is set, and else the loss.
    void run(const Call& call, kernels::Output d_logits) const {
        const Index classes = scorer_.classes;
        const Index taught = scorer_.teacher_classes;
        call.for_each(call.rows(0), [&](Index row, Index thread) {
            float* logits = call.workspace + whole_lines(rows_) + thread * thread_floats_;
            float* teacher = logits + whole_lines(classes);
            call.kernels->copy(call.in(0) + row * classes, logits, classes);
            if (taught > 0) {
                call.kernels->copy(call.in(std::ssize(call.inputs) - 1) + row * taught, teacher, taught);
            }
            call.workspace[row] =
                scorer_.score(call, logits, teacher, call.integers(1)[row], d_logits ? scorer_.weight(call, 2, row) : 0,
                              kernels::advanced(d_logits, row * classes));
        });
        if (!d_logits) {
            scorer_.store_losses(call, call.rows(0));
        }
    }

private:
    RowScorer scorer_;
    Index rows_, thread_floats_, threads_;
};

BuiltKernel cross_entropy(const ops::CrossEntropy& op, const Signature& types, const Machine& machine) {
    const StoredLogits logits(op.options, types, machine);
    return {"row losses, summed in order", logits.workspace_floats(), [=](const Call& call) { logits.run(call, {}); }};
}

BuiltKernel cross_entropy_backward(const ops::CrossEntropyBackward& op, const Signature& types,
                                   const Machine& machine) {
    const StoredLogits logits(op.options, types, machine);
    return {"the softmax again, a row at a time", logits.workspace_floats(),
            [=](const Call& call) { logits.run(call, call.out(0)); }};
}

/// The head and its loss, a chunk of rows at a time. The logits stay fp32. Their gradients replace them, and are
/// rounded as the input of a product.
class ChunkedHead {
public:
    ChunkedHead(const ops::HeadLoss& op, const Signature& types, const Machine& machine)
        : op_(op),
          gradients_(op.gradients),
          scorer_{op.loss, types.inputs[1].shape.rows(), op.loss.distillation ? types.inputs.back().shape.rows() : 0},
          rows_(types.inputs[0].shape.rows()),
          width_(types.inputs[0].shape.columns()),
          classes_(types.inputs[1].shape.rows()),
          stride_(odd_lines(classes_)),
          teacher_stride_(op.loss.distillation ? odd_lines(scorer_.teacher_classes) : 0),
          chunk_(chunk_rows(op, rows_, stride_ + teacher_stride_, machine)),
          arithmetic_(types.arithmetic),
          in_bf16_(machine.blocking.unit != kernels::Unit::Fma),
          hidden_rounding_(input_rounding(arithmetic_, types.inputs[Head::Hidden].dtype)),
          weight_rounding_(input_rounding(arithmetic_, types.inputs[Head::Weight].dtype)),
          logits_(logits_problem(chunk_at(0, chunk_, Unbound{&types}, nullptr)), machine),
          d_hidden_(d_hidden_problem(chunk_at(0, chunk_, Unbound{&types}, nullptr)), machine),
          d_weight_(d_weight_problem(chunk_at(0, chunk_, Unbound{&types}, nullptr)), machine) {
        if (op.loss.distillation) {
            teacher_roundings_ = {input_rounding(arithmetic_, types.inputs[op.teacher_input()].dtype),
                                  input_rounding(arithmetic_, types.inputs.back().dtype)};
            teacher_.emplace(teacher_problem(0, chunk_, Unbound{&types}, types.inputs.back().shape.columns(), nullptr),
                             machine);
        }
    }

    [[nodiscard]] Index workspace_floats() const {
        return whole_lines(rows_) + chunk_ * (stride_ + teacher_stride_) +
               std::max({logits_.workspace_floats(), gradients_.hidden ? d_hidden_.workspace_floats() : 0,
                         gradients_.weight ? d_weight_.workspace_floats() : 0,
                         teacher_ ? teacher_->workspace_floats() : 0});
    }

    [[nodiscard]] std::string describe() const {
        std::string text = fmt::format("logits for {} of {} rows at a time, padded from {} to {} classes; {}", chunk_,
                                       rows_, classes_, stride_, logits_.describe());
        text += gradients_.hidden ? "; for the hidden states' gradient, " + d_hidden_.describe() : "";
        return text + (gradients_.weight ? "; for the weight's, " + d_weight_.describe() : "");
    }

    [[nodiscard]] double cost() const {
        return static_cast<double>(ceil_div(rows_, chunk_)) *
               (logits_.cost() + (gradients_.hidden ? d_hidden_.cost() : 0) +
                (gradients_.weight ? d_weight_.cost() : 0));
    }

    [[nodiscard]] bool is_native() const { return logits_.is_native(); }

    void operator()(const Call& call) const {
        const Index rows = call.rows(Head::Hidden);
        const Index even = ceil_div(rows, ceil_div(rows, chunk_));
        for (Index first = 0; first < rows; first += even) {
            run_chunk(call, chunk_at(first, std::min(even, rows - first), call, call.workspace + whole_lines(rows_)));
        }
        if (op_.gives_loss()) {
            scorer_.store_losses(call, rows);
        }
    }

private:
    struct Chunk {
        Index first;
        Index rows;
        kernels::Input hidden;
        kernels::Input weight;
        kernels::Output d_hidden;
        kernels::Output d_weight;
        kernels::Input d_weight_so_far;
        float* logits = nullptr;
    };

    /// Each chunk streams the whole weight three times, so chunks are as long as a bounded workspace allows.
    static Index chunk_rows(const Head& op, Index rows, Index stride, const Machine& machine) {
        const Index usual =
            machine.chunk.value_or(std::clamp<Index>(128 * mebibyte / Index{sizeof(float)} / stride, 64, 512));
        const Index most = std::min(usual, op.most_rows.value_or(usual));
        return ceil_div(rows, ceil_div(rows, most));
    }

    template <class Operands>
    [[nodiscard]] Chunk chunk_at(Index first, Index rows, const Operands& operands, float* logits) const {
        Chunk chunk{.first = first,
                    .rows = rows,
                    .hidden = kernels::advanced(operands.in(Head::Hidden), first * width_),
                    .weight = operands.in(Head::Weight),
                    .logits = logits};
        if (gradients_.hidden) {
            chunk.d_hidden = kernels::advanced(operands.out(op_.hidden_output()), first * width_);
        }
        if (gradients_.weight) {
            chunk.d_weight = operands.out(op_.weight_output());
            const kernels::Input earlier_passes = gradients_.accumulates ? operands.in(Head::Sum) : kernels::Input{};
            chunk.d_weight_so_far = first > 0 ? chunk.d_weight : earlier_passes;
            if (first + rows < operands.rows(Head::Hidden)) {
                chunk.d_weight.tally = nullptr; // Each element is counted once, when it is final.
            }
        }
        return chunk;
    }

    [[nodiscard]] kernels::Gemm logits_problem(const Chunk& c) const {
        return {c.rows,
                classes_,
                width_,
                {c.hidden, width_, 1, hidden_rounding_},
                {c.weight, 1, width_, weight_rounding_},
                c.logits,
                stride_,
                sums()};
    }

    template <class Operands>
    [[nodiscard]] kernels::Gemm teacher_problem(Index first, Index rows, const Operands& operands, Index width,
                                                float* logits) const {
        return {rows,
                scorer_.teacher_classes,
                width,
                {kernels::advanced(operands.in(op_.teacher_input()), first * width), width, 1, teacher_roundings_[0]},
                {operands.in(op_.teacher_input() + 1), 1, width, teacher_roundings_[1]},
                logits,
                teacher_stride_,
                sums()};
    }

    [[nodiscard]] kernels::Gemm d_hidden_problem(const Chunk& c) const {
        return {c.rows,
                width_,
                classes_,
                {d_logits(c.logits), gradient_stride(), 1, kernels::Format::F32, 0, in_bf16_},
                {c.weight, width_, 1, weight_rounding_},
                c.d_hidden,
                width_,
                sums()};
    }

    [[nodiscard]] kernels::Gemm d_weight_problem(const Chunk& c) const {
        return {classes_,
                width_,
                c.rows,
                {d_logits(c.logits), 1, gradient_stride()},
                {c.hidden, width_, 1, hidden_rounding_},
                c.d_weight,
                width_,
                sums(),
                {},
                c.d_weight_so_far};
    }

    [[nodiscard]] kernels::Format sums() const { return kernel_format(arithmetic_.accumulation); }

    [[nodiscard]] kernels::Output d_logits(float* logits) const {
        return {reinterpret_cast<std::byte*>(logits), in_bf16_ ? kernels::Format::BF16 : kernels::Format::F32, 1,
                nullptr};
    }
    [[nodiscard]] Index gradient_stride() const { return in_bf16_ ? 2 * stride_ : stride_; }

    /// No gradient of a logit exceeds the loss's weight, so that gives an fp8 scale with no pass over them.
    void round_gradients(const Call& call, float weight, float* d_logits) const {
        const DType dtype = is_scaled(arithmetic_.input) ? DType::E5M2 : arithmetic_.input;
        if (dtype != DType::F32) {
            const float scale = is_scaled(dtype) && std::isfinite(weight) ? scale_for(dtype, std::abs(weight)) : 1;
            call.kernels->round(d_logits, kernel_format(dtype), scale, d_logits, classes_);
        }
    }

    /// Finds the loss of each row, and replaces its logits with their gradients if any is wanted.
    void score(const Call& call, const Chunk& chunk) const {
        call.for_rows(chunk.rows, classes_, [&](Index i) {
            const Index row = chunk.first + i;
            float* logits = chunk.logits + i * stride_;
            const float* teacher = chunk.logits + chunk_ * stride_ + i * teacher_stride_;
            const float weight = gradients_.any() ? scorer_.weight(call, Head::DLoss, row) : 0;
            call.workspace[row] = scorer_.score(call, logits, teacher, call.integers(Head::Targets)[row], weight,
                                                gradients_.any() ? d_logits(logits) : kernels::Output{});
            if (in_bf16_) {
                clear(d_logits(logits) + classes_, 1); // An odd last class has a partner too.
            } else if (gradients_.any()) {
                round_gradients(call, weight, logits);
            }
        });
    }

    void run_chunk(const Call& call, const Chunk& chunk) const {
        float* teacher = chunk.logits + chunk_ * stride_;
        float* scratch = teacher + chunk_ * teacher_stride_;
        if (teacher_) {
            teacher_->run(teacher_problem(chunk.first, chunk.rows, call, call.inputs.back().columns, teacher), call,
                          scratch);
        }
        logits_.run(logits_problem(chunk), call, scratch);
        score(call, chunk);
        if (gradients_.weight) {
            d_weight_.run(d_weight_problem(chunk), call, scratch);
        }
        if (gradients_.hidden) {
            d_hidden_.run(d_hidden_problem(chunk), call, scratch);
        }
    }

    Head op_;
    Head::Gradients gradients_;
    RowScorer scorer_;
    Index rows_, width_, classes_;
    Index stride_; ///< An odd number of cache lines, so that rows of logits do not compete for cache sets.
    Index teacher_stride_;
    Index chunk_;
    Arithmetic arithmetic_;
    bool in_bf16_; ///< Whether the gradients are stored so, in the first half of their rows.
    kernels::Format hidden_rounding_, weight_rounding_;
    ParallelGemm logits_, d_hidden_, d_weight_;
    std::array<kernels::Format, 2> teacher_roundings_{};
    std::optional<ParallelGemm> teacher_;
};

BuiltKernel head_loss(const ops::HeadLoss& op, const Signature& types, const Machine& machine) {
    const ChunkedHead head(op, types, machine);
    return {head.describe(), head.workspace_floats(), head, head.cost(), head.is_native()};
}

} // namespace

void add_loss_builders(LoweringTable& table) {
    table.add(cross_entropy);
    table.add(cross_entropy_backward);
    table.add(head_loss);
}

} // namespace vernier::cpu
