#include "engine/backends/gpu/kernel_builder.h"
#include "engine/core/units.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/head_loss.h"

#include <fmt/format.h>

#include <algorithm>

namespace vernier::gpu {
namespace {

using Head = ops::HeadLoss;

CrossEntropy scoring(const ops::LossOptions& options, const Matrix& logits, const std::int32_t* targets,
                     const Matrix& teacher) {
    CrossEntropy launch{.logits = logits,
                        .targets = targets,
                        .softcap = static_cast<float>(options.softcap),
                        .weighs_rows = options.per_row};
    if (const std::optional<ops::Distillation>& how = options.distillation) {
        launch.teacher = {teacher.part(0, 0, logits.rows, std::min(teacher.columns, logits.columns)),
                          static_cast<float>(how->teacher_softcap), static_cast<float>(how->temperature),
                          static_cast<float>(how->label_weight)};
    }
    return launch;
}

/// Where each row's loss goes.
float* room_for_losses(const ops::LossOptions& options, NodeWriter& node) {
    return options.per_row ? node.scalar_out(0) : node.scratch<float>(node.in(0).rows);
}

Outcome cross_entropy(const ops::CrossEntropy& op, NodeWriter& node) {
    CrossEntropy launch = scoring(op.options, node.in(0), node.integers(1), node.in(node.input_count() - 1));
    launch.losses = room_for_losses(op.options, node);
    node.add(launch);
    if (!op.options.per_row) {
        node.add(Total{launch.losses, launch.logits.rows, node.scalar_out(0)});
    }
    return "a block a row, and their losses summed in a fixed order";
}

Outcome cross_entropy_backward(const ops::CrossEntropyBackward& op, NodeWriter& node) {
    CrossEntropy launch = scoring(op.options, node.in(0), node.integers(1), node.in(node.input_count() - 1));
    launch.weight = node.in(2).values;
    launch.d_logits = node.out(0);
    node.add(launch);
    return "the softmax again, a block a row";
}

/// The head and its loss, a chunk of rows at a time. The logits stay fp32, and their gradients are stored as the input
/// of the next two products. Where operands are staged, the classes are padded with zeros, because an odd number of
/// them would keep all three products off the fast kernels.
class ChunkedHead {
public:
    ChunkedHead(const Head& op, NodeWriter& node)
        : node_(&node),
          op_(&op),
          gradients_(op.gradients),
          classes_(node.in(Head::Weight).rows),
          hidden_(as_input(node.in(Head::Hidden), node.in(Head::Hidden).rows)),
          weight_(as_input(node.in(Head::Weight), round_up(classes_, node_->operand_multiple()))),
          losses_(op.gives_loss() ? room_for_losses(op.loss, node) : nullptr),
          logits_(node.scratch_matrix(Format::F32, chunk_rows(op), weight_.rows)),
          d_logits_(gradients_.any() ? room_for_gradients() : Matrix{}) {
        if (op.loss.distillation) {
            const Matrix weight = node.in(op.teacher_input() + 1);
            teacher_ = {as_input(node.in(op.teacher_input()), hidden_.rows),
                        as_input(weight, round_up(weight.rows, node_->operand_multiple()))};
            teacher_.logits = node.scratch_matrix(Format::F32, logits_.rows, teacher_.weight.rows);
            teacher_.classes = weight.rows;
        }
    }

    std::string write() {
        std::string how;
        for (Index first = 0; first < hidden_.rows; first += logits_.rows) {
            how = write_chunk(first, std::min(logits_.rows, hidden_.rows - first));
        }
        if (!op_->loss.per_row) {
            node_->add(Total{losses_, hidden_.rows, node_->scalar_out(0)});
        }
        const std::string padding =
            weight_.rows > classes_ ? fmt::format(", padded from {} to {} classes", classes_, weight_.rows) : "";
        return fmt::format("logits for {} of {} rows at a time{}; {}", logits_.rows, hidden_.rows, padding, how);
    }

private:
    Matrix as_input(const Matrix& operand, Index rows) { return node_->as_operand(operand, rows, operand.columns); }

    /// Each chunk reads and writes the whole gradient of the weight, so chunks are as long as a bounded workspace
    /// allows.
    [[nodiscard]] Index chunk_rows(const Head& op) const {
        const Index row_bytes = Index{sizeof(float)} * weight_.rows;
        const Index usual = number_set(node_->machine().settings, "chunk")
                                .value_or(std::clamp<Index>(512 * mebibyte / row_bytes, 128, 2048));
        // The workspace lies in one buffer, with the logits' gradients and a teacher's logits.
        const Index fitting = std::max<Index>(node_->machine().gpu.largest_buffer / 4 / row_bytes, 1);
        const Index most = std::min({usual, op.most_rows.value_or(usual), fitting});
        const Index even = ceil_div(hidden_.rows, ceil_div(hidden_.rows, most));
        return std::min(round_up(even, node_->operand_multiple()), hidden_.rows);
    }

    Matrix room_for_gradients() {
        const DType input = node_->types().arithmetic.input;
        if (input == DType::F32) {
            return logits_;
        }
        Matrix room = node_->scratch_matrix(is_scaled(input) ? Format::E5M2 : kernel_format(input), logits_.rows,
                                            logits_.columns);
        if (is_scaled(input)) {
            // No gradient of a logit exceeds the loss's weight, so that gives the scale with no pass over them.
            room.values.scale = node_->scratch<float>(1);
            node_->add(ChooseScale{node_->scalar(Head::DLoss), room.values});
        }
        return room;
    }

    std::string write_chunk(Index first, Index rows) {
        const Matrix hidden = hidden_.part(first, 0, rows, hidden_.columns);
        std::string how = node_->multiply({hidden}, {weight_, true}, {logits_.part(0, 0, rows, logits_.columns)});
        if (op_->loss.distillation) {
            node_->multiply({teacher_.hidden.part(first, 0, rows, teacher_.hidden.columns)}, {teacher_.weight, true},
                            {teacher_.logits.part(0, 0, rows, teacher_.logits.columns)});
        }
        CrossEntropy loss =
            scoring(op_->loss, logits_.part(0, 0, rows, classes_), node_->integers(Head::Targets) + first,
                    {teacher_.logits.values, rows, teacher_.classes, teacher_.logits.stride});
        loss.losses = op_->gives_loss() ? losses_ + first : nullptr;
        if (!gradients_.any()) {
            node_->add(loss);
            return how;
        }
        loss.weight = node_->in(Head::DLoss).values + (op_->loss.per_row ? first : 0);
        loss.d_logits = d_logits_.part(0, 0, rows, d_logits_.columns);
        node_->add(loss);
        if (gradients_.hidden) {
            node_->multiply({loss.d_logits}, {weight_},
                            {node_->out(op_->hidden_output()).part(first, 0, rows, hidden.columns)});
        }
        if (gradients_.weight) {
            // The weight's gradient has no padding, so its last few rows are a small product of their own.
            const Index aligned = classes_ / node_->operand_multiple() * node_->operand_multiple();
            add_to_weight_gradient(first, hidden, 0, aligned);
            add_to_weight_gradient(first, hidden, aligned, classes_ - aligned);
        }
        return how;
    }

    void add_to_weight_gradient(Index first, const Matrix& hidden, Index first_class, Index classes) {
        if (classes == 0) {
            return;
        }
        const Matrix d_weight = node_->out(op_->weight_output());
        Epilogue epilogue{d_weight.part(first_class, 0, classes, hidden.columns)};
        if (first > 0 || gradients_.accumulates) {
            epilogue.addend = (first > 0 ? d_weight : node_->in(Head::Sum)).at(first_class, 0);
        }
        if (first + hidden.rows < hidden_.rows) {
            epilogue.result.values.tally = nullptr; // Each element is counted once, when it is final.
        }
        node_->multiply({d_logits_.part(0, first_class, hidden.rows, classes), true}, {hidden}, epilogue);
    }

    NodeWriter* node_;
    const Head* op_;
    Head::Gradients gradients_;
    Index classes_;
    Matrix hidden_, weight_;
    float* losses_;
    Matrix logits_, d_logits_;
    struct {
        Matrix hidden, weight, logits;
        Index classes = 0;
    } teacher_{};
};

Outcome head_loss(const Head& op, NodeWriter& node) {
    return ChunkedHead(op, node).write();
}

} // namespace

void add_loss_builders(LoweringTable& table) {
    table.add(cross_entropy);
    table.add(cross_entropy_backward);
    table.add(head_loss);
}

} // namespace vernier::gpu
