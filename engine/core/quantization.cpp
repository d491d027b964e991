// GGUF's block formats. In each, a group of 16 or 32 weights is `scale * level + offset`, for levels that are small
// integers. A plain block is one group, with its scale and offset in fp16. A K block is 256 weights, whose groups have
// theirs as small multiples of two fp16 numbers.

#include "engine/core/quantization.h"

#include "engine/core/error.h"

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace vernier {
namespace {

/// Where some bits of each level lie: `span` consecutive levels take the same bits of consecutive bytes.
struct BitPlane {
    int start = 0;
    int bits = 0;
    int span = 1;

    /// Calls `body(level, byte, shift)` for each of a block's levels.
    template <class Body>
    [[gnu::always_inline]] void for_each(int levels, Body body) const {
        for (int run = 0; bits > 0 && run < levels / span; ++run) {
            for (int i = 0; i < span; ++i) {
                body(run * span + i, start + run / (8 / bits) * span + i, run % (8 / bits) * bits);
            }
        }
    }
};

struct BlockLayout {
    int length;
    int group;
    BitPlane low, high;
    int scale_at;            ///< An offset follows it.
    bool has_offset = false; ///< If not, the levels are centred on zero.
    int multiples_at = 0;

    [[nodiscard]] constexpr int levels() const { return 1 << (low.bits + high.bits); }
    [[nodiscard]] constexpr int least() const { return has_offset ? 0 : -levels() / 2; }
    [[nodiscard]] constexpr int most() const { return least() + levels() - 1; }
    [[nodiscard]] constexpr int groups() const { return length / group; }
    /// What a level is stored above. A whole byte is in two's complement.
    [[nodiscard]] constexpr int base() const { return low.bits == 8 ? 0 : least(); }
};

template <class Body>
void with_layout(DType dtype, Body body) {
    switch (dtype) {
    case DType::Q8_0:
        return body.template operator()<BlockLayout{32, 32, {2, 8, 32}, {}, 0}>();
    case DType::Q6_K:
        return body.template operator()<BlockLayout{256, 16, {0, 4, 64}, {128, 2, 32}, 208, false, 192}>();
    case DType::Q5_1:
        return body.template operator()<BlockLayout{32, 32, {8, 4, 16}, {4, 1, 1}, 0, true}>();
    case DType::Q5_0:
        return body.template operator()<BlockLayout{32, 32, {6, 4, 16}, {2, 1, 1}, 0}>();
    case DType::Q5_K:
        return body.template operator()<BlockLayout{256, 32, {48, 4, 32}, {16, 1, 32}, 0, true, 4}>();
    case DType::Q4_1:
        return body.template operator()<BlockLayout{32, 32, {4, 4, 16}, {}, 0, true}>();
    case DType::Q4_0:
        return body.template operator()<BlockLayout{32, 32, {2, 4, 16}, {}, 0}>();
    case DType::Q4_K:
        return body.template operator()<BlockLayout{256, 32, {16, 4, 32}, {}, 0, true, 4}>();
    default:
        internal_fault("only a block format is quantised");
    }
}

void set_bits(std::uint8_t& byte, int bits) {
    byte |= static_cast<std::uint8_t>(bits);
}

struct Grid {
    float scale = 0;
    float offset = 0;
};

/// A block's numbers, each by itself. A group's grid is the block's, times its multiples.
template <BlockLayout Layout>
struct Block {
    Grid unit;
    std::array<std::array<int, 2>, Layout.groups()> multiples{{{1, 1}}};
    std::array<std::int8_t, Layout.length> levels{};

    [[nodiscard]] Grid grid(int group) const {
        return {unit.scale * static_cast<float>(multiples[group][0]),
                unit.offset * static_cast<float>(multiples[group][1])};
    }

    /// A K block stores how far its offsets lie below zero.
    static constexpr float offset_sign = Layout.groups() > 1 ? -1 : 1;

    void read(const std::uint8_t* bytes) {
        std::array<std::uint16_t, 2> halves{};
        std::memcpy(halves.data(), bytes + Layout.scale_at, Layout.has_offset ? 4 : 2);
        unit = {from_fp16(halves[0]), offset_sign * from_fp16(halves[1])};
        read_multiples(bytes + Layout.multiples_at);
        Layout.low.for_each(Layout.length, [&](int i, int at, int shift) {
            levels[i] = static_cast<std::int8_t>((bytes[at] >> shift & ((1 << Layout.low.bits) - 1)) + Layout.base());
        });
        Layout.high.for_each(Layout.length, [&](int i, int at, int shift) {
            levels[i] = static_cast<std::int8_t>(levels[i] + (bytes[at] >> shift & ((1 << Layout.high.bits) - 1)) * 16);
        });
    }

    /// The bytes are zeros.
    void write(std::uint8_t* bytes) const {
        const std::array halves{to_fp16(unit.scale), to_fp16(offset_sign * unit.offset)};
        std::memcpy(bytes + Layout.scale_at, halves.data(), Layout.has_offset ? 4 : 2);
        write_multiples(bytes + Layout.multiples_at);
        Layout.low.for_each(Layout.length, [&](int i, int at, int shift) {
            set_bits(bytes[at], ((levels[i] - Layout.base()) & ((1 << Layout.low.bits) - 1)) << shift);
        });
        Layout.high.for_each(Layout.length, [&](int i, int at, int shift) {
            set_bits(bytes[at], (levels[i] - Layout.base()) >> 4 << shift);
        });
    }

private:
    // Without offsets, a multiple is a signed byte. With them it has six bits. Those of the first four groups start a
    // byte each, and the others' are the two bits left there and a half of a further byte.

    void read_multiples(const std::uint8_t* bytes) {
        for (int g = 0; Layout.groups() > 1 && g < Layout.groups(); ++g) {
            for (int kind = 0; kind < 2; ++kind) {
                const int shared = bytes[g % 4 + 4 * kind];
                multiples[g][kind] = !Layout.has_offset ? int{static_cast<std::int8_t>(bytes[g])}
                                     : g < 4            ? shared & 63
                                                        : (bytes[4 + g] >> (4 * kind) & 15) | (shared >> 6 << 4);
            }
        }
    }

    void write_multiples(std::uint8_t* bytes) const {
        for (int g = 0; Layout.groups() > 1 && g < Layout.groups(); ++g) {
            if constexpr (Layout.has_offset) {
                for (int kind = 0; kind < 2; ++kind) {
                    const int multiple = multiples[g][kind];
                    set_bits(bytes[g % 4 + 4 * kind], g < 4 ? multiple : multiple >> 4 << 6);
                    set_bits(bytes[4 + g], g < 4 ? 0 : (multiple & 15) << (4 * kind));
                }
            } else {
                bytes[g] = static_cast<std::uint8_t>(multiples[g][0]);
            }
        }
    }
};

using Four = Eigen::Array4f;

/// Finds a grid for one group, with each error weighted by its importance if that is known.
template <BlockLayout Layout>
class GroupFit {
public:
    using Values = Eigen::Array<float, Layout.group, 1>;

    GroupFit() = default;
    GroupFit(const float* values, const float* importance)
        : x_(Eigen::Map<const Values>(values)),
          weights_(importance != nullptr ? Values(Eigen::Map<const Values>(importance)) : Values(Values::Ones())),
          total_(weights_.sum()),
          mean_((weights_ * x_).sum() / total_) {}

    /// Calls `body(i, levels, values, weights)` for each four values, which keeps every sum in a register.
    template <class Body>
    void for_levels_on(const Grid& grid, Body body) const {
        constexpr float whole = 0x1.8p23F; // At this size a float has no fraction, so adding it rounds.
        const float inverse = std::isnormal(grid.scale) ? 1 / grid.scale : 0;
#pragma GCC unroll 8
        for (Index i = 0; i < Layout.group; i += 4) {
            const Four x = x_.template segment<4>(i);
            const Four place = (Layout.has_offset ? Four(x - grid.offset) : x) * inverse;
            body(i, Four((place.max(float{Layout.least()}).min(float{Layout.most()}) + whole) - whole), x,
                 Four(weights_.template segment<4>(i)));
        }
    }

    [[nodiscard]] float error_on(const Grid& grid) const {
        Four error = Four::Zero();
        for_levels_on(grid, [&](Index /*i*/, const Four& levels, const Four& x, const Four& weights) {
            error += weights * (grid.scale * levels + grid.offset - x).square();
        });
        return error.sum();
    }

    /// Tries grids that span the values a little more tightly or loosely, and refits each to the levels that it gives.
    [[nodiscard]] Grid best(bool searches) const {
        const float high = x_.maxCoeff();
        const float low = Layout.groups() > 1 ? std::min(x_.minCoeff(), 0.0F) : x_.minCoeff();
        if (Layout.low.bits == 8) {
            return {std::max(high, -low) / Layout.most()}; // Its error is too small to be worth a search.
        }
        const auto spanning = [&](float slack) {
            return Layout.has_offset ? Grid{(high - low) / (Layout.most() + slack), low}
                                     : Grid{(high > -low ? high : low) / (Layout.least() - slack)};
        };
        std::pair<Grid, float> chosen{spanning(0), 0};
        if (!searches) {
            return chosen.first;
        }
        for (const float slack : {0.0F, -0.2F, 0.2F, -0.4F, 0.4F, -0.6F, 0.6F, -0.8F, 0.8F, -1.0F, 1.0F}) {
            const std::pair<Grid, float> tried = refitted(spanning(slack));
            chosen = tried.second > chosen.second ? tried : chosen;
        }
        return chosen.first;
    }

private:
    /// The least-squares grid for the levels that this one gives, and how much of the weighted squares it explains.
    [[nodiscard]] std::pair<Grid, float> refitted(const Grid& grid) const {
        std::array<Four, 3> sums{Four::Zero(), Four::Zero(), Four::Zero()};
        for_levels_on(grid, [&](Index /*i*/, const Four& levels, const Four& x, const Four& weights) {
            const Four weighted = weights * levels;
            sums = {sums[0] + weighted * levels, sums[1] + weighted * x, sums[2] + weighted};
        });
        const float ql = sums[0].sum();
        const float qx = sums[1].sum();
        if constexpr (Layout.has_offset) {
            const float level = sums[2].sum() / total_;
            const float scale = (qx - total_ * level * mean_) / (ql - total_ * level * level);
            const float offset = mean_ - scale * level;
            if (std::isfinite(scale) && (offset <= 0 || Layout.groups() == 1)) {
                return {{scale, offset}, scale * qx + offset * total_ * mean_};
            }
        }
        return {{qx / ql}, qx / ql * qx};
    }

    Values x_, weights_;
    float total_ = 0, mean_ = 0;
};

float in_fp16(float value) {
    return from_fp16(to_fp16(value));
}

/// Of the multiples around those of its own grid, takes the ones on which a group errs least.
template <BlockLayout Layout>
void choose_multiples(Block<Layout>& block, int group, const GroupFit<Layout>& fit, const Grid& wanted) {
    const auto near = [](float value, float unit, int step) {
        const float multiple = std::nearbyint(unit != 0 ? value / unit : 0) + static_cast<float>(step);
        return static_cast<int>(
            std::fmin(std::fmax(multiple, Layout.has_offset ? 0 : -128), Layout.has_offset ? 63 : 127));
    };
    std::pair<float, std::array<int, 2>> best{HUGE_VALF, {}};
    for (int tried = 0; tried < (Layout.has_offset ? 9 : 3); ++tried) {
        block.multiples[group] = {near(wanted.scale, block.unit.scale, tried % 3 - 1),
                                  near(wanted.offset, block.unit.offset, tried / 3 - 1)};
        best = std::min(best, {fit.error_on(block.grid(group)), block.multiples[group]});
    }
    block.multiples[group] = best.second;
}

template <BlockLayout Layout>
[[gnu::flatten]] Block<Layout> quantized(const float* values, const float* importance) {
    Block<Layout> block;
    if (std::isnan((Eigen::Map<const Eigen::Array<float, Layout.length, 1>>(values) * 0).sum())) {
        block.unit.scale = std::nanf("");
        return block;
    }
    std::array<GroupFit<Layout>, Layout.groups()> fits;
    std::array<Grid, Layout.groups()> grids;
    Grid widest;
    for (Index g = 0; g < Layout.groups(); ++g) {
        fits[g] = GroupFit<Layout>(values + g * Layout.group,
                                   importance != nullptr ? importance + g * Layout.group : nullptr);
        // In a plain block, lowering the unweighted error was measured to bring a model's predictions no nearer.
        grids[g] = fits[g].best(importance != nullptr || Layout.groups() > 1);
        widest = {std::abs(grids[g].scale) > std::abs(widest.scale) ? grids[g].scale : widest.scale,
                  std::abs(grids[g].offset) > std::abs(widest.offset) ? grids[g].offset : widest.offset};
    }
    constexpr float largest_multiple = Layout.groups() == 1 ? 1 : (Layout.has_offset ? 63 : -128);
    block.unit = {in_fp16(widest.scale / largest_multiple), in_fp16(widest.offset / largest_multiple)};
    if (!std::isfinite(block.unit.scale + block.unit.offset)) {
        return block;
    }
    for (int g = 0; g < Layout.groups(); ++g) {
        if constexpr (Layout.groups() > 1) {
            choose_multiples(block, g, fits[g], grids[g]);
        }
        fits[g].for_levels_on(block.grid(g), [&](Index i, const Four& levels, const Four&, const Four&) {
            Eigen::Map<Eigen::Array<std::int8_t, 4, 1>>(&block.levels[Index{g} * Layout.group + i]) =
                levels.cast<std::int8_t>();
        });
    }
    return block;
}

} // namespace

void quantize(std::span<const float> values, DType dtype, std::span<std::byte> blocks,
              std::span<const float> importance, Index first) {
    std::ranges::fill(blocks, std::byte{});
    with_layout(dtype, [&]<BlockLayout Layout>() {
        auto* next = reinterpret_cast<std::uint8_t*>(blocks.data());
        const Index bytes = bytes_for(dtype, Layout.length);
        for (std::size_t i = 0; i < values.size(); i += Layout.length, next += bytes) {
            quantized<Layout>(&values[i], importance.empty() ? nullptr : &importance[(first + i) % importance.size()])
                .write(next);
        }
    });
}

void dequantize(DType dtype, std::span<const std::byte> blocks, std::span<float> values) {
    with_layout(dtype, [&]<BlockLayout Layout>() {
        const auto* next = reinterpret_cast<const std::uint8_t*>(blocks.data());
        const Index bytes = bytes_for(dtype, Layout.length);
        for (std::size_t first = 0; first < values.size(); first += Layout.length, next += bytes) {
            Block<Layout> block;
            block.read(next);
            for (int g = 0; g < Layout.groups(); ++g) {
                const auto [scale, offset] = block.grid(g);
                for (int i = g * Layout.group; i < (g + 1) * Layout.group; ++i) {
                    const float scaled = scale * static_cast<float>(block.levels[i]);
                    values[first + i] = Layout.has_offset ? scaled + offset : scaled;
                }
            }
        }
    });
}

std::optional<DType> fitting_format(DType wanted, Index row_length) {
    using enum DType;
    if (row_length % block_length(wanted) == 0) {
        return wanted;
    }
    if (row_length % block_length(Q8_0) != 0) {
        return std::nullopt;
    }
    return wanted == Q4_K ? Q5_0 : (wanted == Q5_K ? Q5_1 : Q8_0);
}

} // namespace vernier
