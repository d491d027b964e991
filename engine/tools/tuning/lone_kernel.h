#pragma once

#include "engine/core/monitor.h"
#include "engine/runtime/device.h"
#include "engine/runtime/plan.h"

namespace vernier {

/// A buffer for each of some tensors, outside any plan.
class Buffers {
public:
    /// Throws an Error if the device has not the memory to spare.
    Buffers(Device& device, const Types& types);

    [[nodiscard]] const std::vector<BufferView>& views() const { return views_; }
    [[nodiscard]] BufferView operator[](Index i) const { return views_.at(i); }

private:
    std::vector<std::unique_ptr<Buffer>> buffers_;
    std::vector<BufferView> views_;
};

/// One node's kernel outside any plan, with a workspace and a stream of its own.
class LoneKernel {
public:
    /// `request` has no workspace yet. Its op and its buffers must outlive this.
    LoneKernel(Device& device, KernelRequest request);

    [[nodiscard]] const KernelChoice& choice() const { return choice_; }
    [[nodiscard]] Stream& stream() const { return *stream_; }
    /// Waits for so many launches, and returns the seconds that each took.
    double run(Index launches = 1);

private:
    KernelChoice choice_;
    std::unique_ptr<Buffer> workspace_;
    std::unique_ptr<Kernel> kernel_;
    std::unique_ptr<Stream> stream_; // Declared last, so that it drains before the rest goes.
};

/// Measured, for one launch.
struct Timing {
    double fastest = 0;
    double median = 0;
    Index count = 0;

    /// There is at least one.
    static Timing of(std::vector<double> seconds);
};

/// Times kernels that have run before. They take turns, so that a machine whose speed drifts is fair to all, until
/// each has had about `seconds` and `least_rounds` turns.
std::vector<Timing> time_in_turns(const std::vector<LoneKernel*>& kernels, double seconds, Index least_rounds,
                                  const Monitor& monitor);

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
