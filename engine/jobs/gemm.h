#pragma once

// A matrix product for programs that link Vernier. This header needs no other of Vernier's. A mistake in a request is a
// std::runtime_error.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace vernier {

/// The bits of an IEEE 754 half-precision number.
using Fp16Bits = std::uint16_t;

/// c = a b, where a is m x k, b is k x n and c is m x n. All are dense and row-major, and sums are in fp32.
struct GemmRequest {
    std::int64_t m = 0;
    std::int64_t n = 0;
    std::int64_t k = 0;
    bool a_transposed = false;           ///< a is stored k x m.
    bool b_transposed = false;           ///< b is stored n x k.
    bool adds = false;                   ///< c += a b
    std::string device = "auto";         ///< Or "cpu", "cuda" or "vulkan".
    std::optional<std::int64_t> threads; ///< On the CPU. By default, every usable core.
    /// Whether to time each backend and choose by that. The choice, and so the last bits of the results, may then
    /// differ from one process to the next.
    bool measures = false;
};

struct GemmCandidate {
    std::string device;
    std::string provider;          ///< As `--gemm` names it.
    std::optional<double> seconds; ///< With the copies to the device and back. None if it is unavailable.
    std::string note;              ///< Its kernel in words, or why it is unavailable.
};

struct GemmChoice {
    std::vector<GemmCandidate> candidates; ///< The one that was chosen comes first.
    bool measured = false;                 ///< Else their times are predicted.

    /// A line for each candidate.
    [[nodiscard]] std::string why() const;
};

/// A product that is set up once, on the best backend that is available, to be run many times by one thread at a time.
/// `Element` is float or Fp16Bits.
template <class Element>
class Gemm {
public:
    explicit Gemm(const GemmRequest& request);
    ~Gemm();
    Gemm(Gemm&&) noexcept;
    Gemm& operator=(Gemm&&) noexcept;

    [[nodiscard]] const GemmChoice& choice() const { return choice_; }
    void operator()(std::span<const Element> a, std::span<const Element> b, std::span<Element> c);

private:
    GemmChoice choice_;
    std::unique_ptr<class GemmRunner> runner_;
};

/// The same for one use.
GemmChoice gemm(const GemmRequest& request, std::span<const float> a, std::span<const float> b, std::span<float> c);
GemmChoice gemm(const GemmRequest& request, std::span<const Fp16Bits> a, std::span<const Fp16Bits> b,
                std::span<Fp16Bits> c);

} // namespace vernier
