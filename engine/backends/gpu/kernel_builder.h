#pragma once

#include "engine/backends/gpu/program.h"
#include "engine/backends/kernel_types.h"
#include "engine/graph/lowering_table.h"
#include "engine/ops/dropout.h"

namespace vernier::gpu {

/// What a kernel builder writes a node's launches with. They run in the order in which they are added.
class NodeWriter {
public:
    NodeWriter(Program& program, const Signature& types, const Binding& binding)
        : program_(&program), types_(&types), binding_(&binding) {}

    [[nodiscard]] const Machine& machine() const { return *program_->machine_; }
    [[nodiscard]] const Signature& types() const { return *types_; }
    [[nodiscard]] Index input_count() const { return std::ssize(types_->inputs); }

    /// An operand, as the rows and columns of its shape.
    [[nodiscard]] Matrix in(Index i) const;
    [[nodiscard]] Matrix out(Index i) const;
    [[nodiscard]] const float* scalar(Index i) const { return in(i).values.floats(); }
    [[nodiscard]] float* scalar_out(Index i) const { return out(i).values.floats(); }
    template <class Integer = std::int32_t>
    [[nodiscard]] const Integer* integers(Index i) const {
        return reinterpret_cast<const Integer*>(binding_->inputs[i]);
    }
    template <class Integer = std::int32_t>
    [[nodiscard]] Integer* integers_out(Index i) const {
        return reinterpret_cast<Integer*>(binding_->outputs[i]);
    }
    /// The random key is the last operand, if the rate is above 0.
    [[nodiscard]] DropoutSite dropout(const ops::DropoutSite& site) const;

    void add(const Launch& launch) { program_->launches_.push_back(launch); }
    /// Adds nothing if the plan has put both in the same memory.
    void add_copy(const Matrix& from, const Matrix& to);
    /// For a kernel that takes many tensors in one launch.
    template <class Entry>
    void add_to_many(const Entry& entry) {
        std::get<std::vector<Entry>>(program_->entries_).push_back(entry);
        is_one_of_many_ = true;
    }
    template <class T>
    [[nodiscard]] const T* table(const std::vector<T>& items) {
        return static_cast<const T*>(program_->upload_(std::as_bytes(std::span(items))));
    }

    /// The next part of the workspace. `alignment` is a power of two.
    [[nodiscard]] std::byte* scratch_bytes(Index bytes, Index alignment = operand_alignment);
    template <class T>
    [[nodiscard]] T* scratch(Index count) {
        return reinterpret_cast<T*>(scratch_bytes(checked_product(count, sizeof(T))));
    }
    /// Each row is aligned as an operand is. An fp8 one still needs a scale.
    [[nodiscard]] Matrix scratch_matrix(Format format, Index rows, Index columns);
    /// Calls `body()`, and then takes back the scratch memory that it took.
    template <class Body>
    auto with_temporary_scratch(const Body& body) {
        const Index before = taken_;
        auto result = body();
        taken_ = before;
        return result;
    }

    /// A copy in scratch memory, padded with zeros to this size. fp8 keeps its scale.
    [[nodiscard]] Matrix staged(const Matrix& matrix, Format format, Index rows, Index columns,
                                bool transposes = false);
    /// The same, or the matrix itself if it is already like that.
    [[nodiscard]] Matrix as(const Matrix& matrix, Format format, Index rows, Index columns);

    /// The format in which the node's products take this operand.
    [[nodiscard]] Format input_format(const Matrix& operand) const;
    /// What the machine pads the extents of operands to. fp8 tensor cores need it, and the others are fastest so.
    [[nodiscard]] Index operand_multiple() const { return machine().stages_operands ? 16 : 1; }
    /// As the machine's products and attention read it.
    [[nodiscard]] Matrix as_operand(const Matrix& matrix, Index rows, Index columns);
    /// As Machine::multiply().
    std::string multiply(const Gemm::Operand& a, const Gemm::Operand& b, const Epilogue& epilogue) {
        return with_temporary_scratch([&] { return machine().multiply(*this, a, b, epilogue); });
    }

    [[nodiscard]] Index workspace_bytes() const { return most_taken_; }
    [[nodiscard]] bool is_one_of_many() const { return is_one_of_many_; }

private:
    Program* program_;
    const Signature* types_;
    const Binding* binding_;
    Index taken_ = 0;
    Index most_taken_ = 0;
    bool is_one_of_many_ = false;
};

/// All the elements in one row, so that an odd width breaks no vector.
Matrix flat(const Matrix& matrix);

using LoweringTable = BasicLoweringTable<Outcome, NodeWriter&>;

const LoweringTable& lowering_table();

// One for each file of kernel builders.
void add_attention_builders(LoweringTable& table);
void add_cache_builders(LoweringTable& table);
void add_einsum_builders(LoweringTable& table);
void add_expert_builders(LoweringTable& table);
void add_layout_builders(LoweringTable& table);
void add_loss_builders(LoweringTable& table);
void add_matmul_builders(LoweringTable& table);
void add_optimizer_builders(LoweringTable& table);
void add_pointwise_builders(LoweringTable& table);
void add_recurrence_builders(LoweringTable& table);
void add_row_builders(LoweringTable& table);
void add_sparse_builders(LoweringTable& table);

} // namespace vernier::gpu
