#pragma once

// Packs what a shader is given, as kernels/vulkan/dispatch.glsl unpacks it.

#include "engine/backends/vulkan/dispatch.h"
#include "engine/core/error.h"

#include <bit>
#include <cstring>

namespace vernier::vulkan {

/// An argument or a constant of a shader.
struct Word {
    template <class T>
    Word(T value) { // NOLINT(google-explicit-constructor): lists of them read as the shader declares them
        if constexpr (std::is_floating_point_v<T>) {
            bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
        } else {
            bits = static_cast<std::uint32_t>(value);
        }
    }

    std::uint32_t bits;
};

using Words = std::vector<Word>;

/// A tensor of a shader. Any plain pointer is to words.
struct Operand {
    // NOLINTBEGIN(google-explicit-constructor): as for Word
    Operand(const kernels::gpu::Address& floats = {}) : address(floats) {}
    Operand(const void* words) : address{static_cast<std::byte*>(const_cast<void*>(words))} {} // NOLINT(*-const-cast)
    // NOLINTEND(google-explicit-constructor)

    /// As dispatch.glsl reads it.
    [[nodiscard]] std::uint32_t kind() const {
        return static_cast<std::uint32_t>(address.format) | (address ? 16U : 0U) |
               (address.tally != nullptr ? 32U : 0U) | (has_vectors ? 64U : 0U);
    }

    kernels::gpu::Address address;
    bool has_vectors = false;
};

/// A tensor that a shader takes four elements at a time. `sizes` are all that its places and its rows' ends are made
/// of.
template <class... Sizes>
Operand in_fours(const kernels::gpu::Address& address, Sizes... sizes) {
    Operand operand(address);
    operand.has_vectors = address && address.format <= kernels::Format::F16 && ((sizes % 4 == 0) && ...) &&
                          reinterpret_cast<std::uintptr_t>(address.data) % (4 * size_of(address.format)) == 0;
    return operand;
}

inline Operand in_fours(const kernels::gpu::Matrix& matrix) {
    return in_fours(matrix.values, matrix.columns, matrix.stride);
}

inline std::vector<Operand> all_in_fours(std::initializer_list<kernels::gpu::Address> tensors, Index size) {
    std::vector<Operand> all;
    for (const kernels::gpu::Address& tensor : tensors) {
        all.push_back(in_fours(tensor, size));
    }
    return all;
}

struct Grid {
    Index groups;
    double work; ///< Of a group, in FLOPs or what takes as long.
    Index threads = 128;
};

class DispatchWriter {
public:
    DispatchWriter(const Gpu& gpu, const TableStore& store)
        : flops_per_second_(gpu.flops.at(DType::F32)), store_(&store) {}

    std::vector<Dispatch> dispatches;

protected:
    Dispatch& run(std::string_view shader, const Grid& grid, const std::vector<Operand>& tensors,
                  const Words& arguments = {}, const Words& constants = {}) {
        Dispatch& made = dispatches.emplace_back(
            Dispatch{.pipeline = {shader}, .groups = grid.groups, .seconds = grid.work / flops_per_second_});
        ensure(tensors.size() <= Dispatch::most_tensors && arguments.size() <= made.arguments.size(),
               "a shader's arguments fit");
        made.pipeline.constants[Specialization::threads] = Word(grid.threads).bits;
        for (std::size_t i = 0; i < tensors.size(); ++i) {
            made.pipeline.constants.at(Specialization::kinds + i / 4) |= tensors[i].kind() << (i % 4 * 8);
            made.places.push_back({tensors[i].address.data, tensors[i].address.scale, tensors[i].address.tally});
        }
        std::ranges::transform(arguments, made.arguments.begin(), &Word::bits);
        std::ranges::transform(constants, made.pipeline.constants.begin() + Specialization::own, &Word::bits);
        return made;
    }

    /// Rows of 64-bit numbers, as every `step`th of their words: by default their lower halves.
    template <class Row>
    [[nodiscard]] const void* table(const Row* rows, Index count, std::size_t step = 2) const {
        const std::span bytes = std::as_bytes(std::span(rows, count));
        std::vector<std::uint32_t> words(bytes.size() / 4 / step);
        for (std::size_t i = 0; i < words.size(); ++i) {
            std::memcpy(&words[i], &bytes[4 * step * i], 4);
        }
        return (*store_)(words);
    }

    [[nodiscard]] const void* table(const std::vector<std::uint32_t>& words) const { return (*store_)(words); }

private:
    double flops_per_second_;
    const TableStore* store_;
};

} // namespace vernier::vulkan
