#pragma once

#include "engine/core/index.h"
#include "engine/core/shape.h"

#include <compare>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vernier {

/// Which operands of a product are read transposed.
struct Transposes {
    bool a = false;
    bool b = false;

    auto operator<=>(const Transposes&) const = default;
};

/// An m x k matrix times a k x n one, or `batch` of those.
struct ProductShape {
    Index m = 1;
    Index n = 1;
    Index k = 1;
    Transposes transposes;
    Index batch = 1;

    [[nodiscard]] double flops() const {
        return 2.0 * static_cast<double>(batch) * static_cast<double>(m) * static_cast<double>(n) *
               static_cast<double>(k);
    }

    auto operator<=>(const ProductShape&) const = default;
};

class Tensor;
struct GradientRequest;

using Types = std::vector<TensorType>;
using Tensors = std::vector<Tensor>;
/// One entry an input. Empty where there is no gradient, or none was asked for.
using GradientList = std::vector<std::optional<Tensor>>;

/// How an op's matrix products are computed, whatever their operands are stored as.
struct Arithmetic {
    /// What the operands are rounded to. E4M3 stands for fp8, whose operands come cast and scaled.
    DType input = DType::F32;
    DType accumulation = DType::F32;
    /// Whether weights in blocks are dequantised and multiplied like any others. If not, a kernel may take both
    /// operands as 16-bit integers, and round to those alone.
    bool dequantizes = false;

    [[nodiscard]] bool is_fp32() const { return input == DType::F32 && accumulation == DType::F32; }
    /// What is left to round an operand to, if it is stored as `dtype`.
    [[nodiscard]] std::optional<DType> rounding_of(DType dtype) const;

    bool operator==(const Arithmetic&) const = default;
};

/// The name of an Arithmetic's input type: "fp8" for E4M3, which stands for both.
std::string_view input_name(DType input);

/// The types of one use of an op.
struct Signature {
    Types inputs;
    Types outputs;
    Arithmetic arithmetic;

    /// That of its ragged operands, if it has any.
    [[nodiscard]] std::optional<Index> capacity() const;
    [[nodiscard]] Signature in_use(const Counts& counts) const;
    [[nodiscard]] bool has_blocks() const;
    [[nodiscard]] bool may_use_integers() const { return has_blocks() && !arithmetic.dequantizes; }
};

/// Counted from shapes, so predicted. `bytes` is the least traffic: every operand moves once.
struct Cost {
    double flops = 0;
    double bytes = 0;
};

/// An output that every kernel of the op can write over an input.
struct Overwrite {
    Index output;
    Index input;
};

/// An op's operands, widened to fp64. The outputs start as zeros and alias no input.
struct ReferenceCall {
    const Signature& types;
    std::vector<std::span<const double>> inputs;
    std::vector<std::span<double>> outputs;
};

/// Everything that the compiler knows about an operation. An op is an immutable struct of attributes, and it has
/// either a reference or a decomposition. It is a function of real numbers: a value's dtype says only how it is stored.
class Op {
public:
    virtual ~Op() = default;

    [[nodiscard]] virtual std::string_view name() const = 0;
    /// Every attribute, as text. Ops with the same name and attributes compute the same function.
    [[nodiscard]] virtual std::string attributes() const { return {}; }
    /// Those that a kernel's speed can depend on, which are the same in like layers.
    [[nodiscard]] virtual std::string kernel_attributes() const { return attributes(); }

    /// The output types. Throws an Error that gives the cause if the inputs do not fit.
    [[nodiscard]] virtual Types infer(const Types& inputs) const = 0;
    /// By default, one for each element of the first output.
    [[nodiscard]] virtual double flops(const Signature& types) const;
    [[nodiscard]] virtual double bytes(const Signature& types) const;
    /// The share of its FLOPs that does not repeat another op's.
    [[nodiscard]] virtual double useful_share() const { return 1; }
    /// Whether it works on each record of a ragged batch by itself, so that its cost depends on their lengths.
    [[nodiscard]] virtual bool is_within_records() const { return false; }
    /// Whether its output is some rows of its first input, and so is stored as that is.
    [[nodiscard]] virtual bool selects_rows() const { return false; }

    /// Builds the inputs' gradients from the outputs'. By default there is no rule, and asking is an Error.
    [[nodiscard]] virtual GradientList gradient(const GradientRequest& request) const;

    /// A view's output is its input's memory under another shape. It runs no kernel.
    [[nodiscard]] virtual bool is_view() const { return false; }
    /// It exchanges its inputs with other ranks, and each output is always in the memory of its input.
    [[nodiscard]] virtual bool is_collective() const { return false; }
    /// In order of preference.
    [[nodiscard]] virtual std::vector<Overwrite> overwrites(const Types& /*inputs*/) const { return {}; }

    /// The inputs that enter a matrix product, and so are rounded as the node's Arithmetic says.
    [[nodiscard]] virtual std::vector<Index> product_operands() const { return {}; }
    /// The dense products that its kernels leave to a GEMM.
    [[nodiscard]] virtual std::vector<ProductShape> products(const Types& /*inputs*/) const { return {}; }
    /// Whether it also multiplies values that it makes itself, and so rounds those too.
    [[nodiscard]] virtual bool rounds_inside() const { return false; }
    /// The nearest arithmetic to `wanted` that kernels of this op can have.
    [[nodiscard]] virtual Arithmetic nearest_arithmetic(Arithmetic wanted) const { return wanted; }
    /// Whether an output stays fp32 under every policy, being small and the source of large errors if it is rounded.
    [[nodiscard]] virtual bool needs_fp32(Index /*output*/) const { return false; }
    /// Whether its first output is its first input after a step of an optimizer.
    [[nodiscard]] virtual bool updates_weight() const { return false; }
    /// The same op, for kernels that hold at most this many rows at a time. Null if its workspace is not of that kind.
    [[nodiscard]] virtual std::shared_ptr<const Op> in_chunks_of(Index /*rows*/) const { return nullptr; }

    /// What the op means, written for clarity and not for speed.
    virtual void reference(const ReferenceCall& call) const;
    /// A fused op has no reference. It builds its outputs from simpler ops instead.
    [[nodiscard]] virtual bool is_fused() const { return false; }
    [[nodiscard]] virtual Tensors decompose(const Tensors& inputs) const;
};

using OpPtr = std::shared_ptr<const Op>;

/// Rounds the values of an input as the op's products do, if they take it.
void round_operand(const Op& op, const Signature& types, Index input, std::span<double> values);

} // namespace vernier
