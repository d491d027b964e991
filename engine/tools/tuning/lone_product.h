#pragma once

#include "engine/runtime/plan.h"
#include "engine/tools/tuning/lone_kernel.h"

namespace vernier {

/// A matrix product in one of the types that a policy can give it.
struct ProductCase {
    enum class Weight : std::uint8_t {
        Dense,
        InPanels, ///< b is stored as the packed GEMM reads it.
        Sparse,   ///< b is transposed, and has two of each four elements.
    };

    ProductShape shape;
    DType input = DType::F32; ///< As in Arithmetic.
    Weight weight = Weight::Dense;

    /// That of its operands.
    [[nodiscard]] DType stored() const { return input == DType::TF32 ? DType::F32 : input; }
    /// Of a dense one.
    [[nodiscard]] Signature types() const;

    auto operator<=>(const ProductCase&) const = default;
};

/// "1024 x 768 x 64", or "16 of 128 x 128 x 64"
std::string size_name(const ProductShape& shape);
/// "nt": for a and then b, whether it is read as it is or transposed.
std::string layout_name(Transposes transposes);
/// Reads "512" or "1024x768x64", which is m x n x k. Throws an Error for anything else.
ProductShape parse_size(std::string_view text);
Transposes parse_layout(std::string_view text);
DType parse_input(std::string_view text);

/// A product of a plan, and the steps that have it.
struct PlannedProduct {
    ProductCase product;
    std::string module; ///< Of the first of them, in any layer.
    Index step = 0;     ///< That one.
    Index count = 0;
};

/// The most FLOPs first.
std::vector<PlannedProduct> products_of(const Plan& plan);

/// A product on operands of its own, which are random.
class LoneProduct {
public:
    /// Throws an Error if the device cannot run it, or has not the memory. It has then run once.
    LoneProduct(Device& device, const ProductCase& product);

    [[nodiscard]] LoneKernel& kernel() { return *kernel_; }

private:
    void prepare(Device& device, OpPtr op, const Signature& types, std::vector<BufferView> inputs,
                 const Buffers& outputs);

    Buffers operands_;
    Buffers result_;
    std::optional<Buffers> packed_; ///< A sparse weight.
    OpPtr op_;
    std::unique_ptr<LoneKernel> kernel_;
};

} // namespace vernier
