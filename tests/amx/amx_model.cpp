#include "tests/amx/amx_model.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include <ucontext.h>

namespace vernier::testing {
namespace {

void require(bool holds, const char* rule) {
    if (!holds) {
        std::fprintf(stderr, "AMX would fault: %s\n", rule);
        std::abort();
    }
}

struct Tile {
    int rows = 0;
    int bytes = 0;
    std::array<std::array<std::uint32_t, 16>, 16> cells{};
};

thread_local std::array<Tile, 8> tiles;
std::atomic<std::int64_t> tile_products;

Tile& tile(unsigned number) {
    require(number < tiles.size() && tiles.at(number).rows > 0, "a tile is used that is not configured");
    require(tiles.at(number).bytes % 4 == 0, "a tile's rows are no whole cells");
    return tiles.at(number);
}

void configure(const std::uint8_t* config) {
    const auto is_zero = [&](int first, int end) { return std::count(config + first, config + end, 0) == end - first; };
    require(config[0] == 1, "the palette is not 1");
    require(is_zero(1, 16) && is_zero(32, 48) && is_zero(56, 64), "a reserved byte of the configuration is set");
    for (std::size_t i = 0; i < tiles.size(); ++i) {
        const Tile& set = tiles.at(i) = {config[48 + i], config[16 + 2 * i] + 256 * config[17 + 2 * i]};
        require(set.rows <= 16 && set.bytes <= 64, "a tile is too large");
        require((set.rows == 0) == (set.bytes == 0), "a tile has only one extent");
    }
}

/// Subnormal numbers count as zero.
float flushed(std::uint32_t bits) {
    return std::bit_cast<float>((bits & 0x7F800000U) == 0 ? bits & 0x80000000U : bits);
}

void require_product(const Tile& c, const Tile& a, const Tile& b) {
    require(&c != &a && &c != &b && &a != &b, "a product names a tile twice");
    require(c.rows == a.rows && c.bytes == b.bytes && a.bytes == 4 * b.rows, "the shapes of a product do not fit");
    ++tile_products;
}

/// The even and the odd products are summed apart, and then added to the result.
void multiply(Tile& c, const Tile& a, const Tile& b) {
    require_product(c, a, b);
    for (int m = 0; m < c.rows; ++m) {
        for (int n = 0; n < c.bytes / 4; ++n) {
            float even = 0;
            float odd = 0;
            for (int k = 0; k < b.rows; ++k) {
                even += flushed(a.cells[m][k] << 16U) * flushed(b.cells[k][n] << 16U);
                odd += flushed(a.cells[m][k] & 0xFFFF0000U) * flushed(b.cells[k][n] & 0xFFFF0000U);
            }
            const float sum = flushed(c.cells[m][n]) + (even + odd);
            c.cells[m][n] = std::bit_cast<std::uint32_t>(flushed(std::bit_cast<std::uint32_t>(sum)));
        }
    }
}

/// Each cell is four signed bytes, and the sums wrap.
void multiply_bytes(Tile& c, const Tile& a, const Tile& b) {
    using Bytes = std::array<std::int8_t, 4>;
    require_product(c, a, b);
    for (int m = 0; m < c.rows; ++m) {
        for (int n = 0; n < c.bytes / 4; ++n) {
            for (int k = 0; k < b.rows; ++k) {
                const auto left = std::bit_cast<Bytes>(a.cells[m][k]);
                c.cells[m][n] +=
                    std::inner_product(left.begin(), left.end(), std::bit_cast<Bytes>(b.cells[k][n]).begin(), 0);
            }
        }
    }
}

/// One with a three-byte VEX prefix, in the opcode map 0F38.
struct Instruction {
    enum Prefix : std::uint8_t { None, Is66, IsF3, IsF2 };

    unsigned prefix, opcode, reg, rm, third;
    bool is_in_memory;
    bool has_sib = false;
    std::int64_t base = 0; ///< With the displacement.
    std::int64_t scaled_index = 0;
    std::int64_t length = 5;

    explicit Instruction(const mcontext_t& state) : Instruction(state, at(state.gregs[REG_RIP])) {}

    static std::uint8_t* at(std::int64_t address) { return std::bit_cast<std::uint8_t*>(address); }

private:
    Instruction(const mcontext_t& state, const std::uint8_t* code)
        : prefix(code[2] & 3U),
          opcode(code[3]),
          reg((code[4] >> 3U & 7U) | (~code[1] >> 4U & 8U)),
          rm((code[4] & 7U) | (~code[1] >> 2U & 8U)),
          third(~code[2] >> 3U & 15U),
          is_in_memory(code[4] >> 6U != 3) {
        require(code[0] == 0xC4 && (code[1] & 31U) == 2 && (code[2] & 0x84U) == 0, "this is no instruction of AMX");
        if (is_in_memory) {
            decode_address(state, code);
        }
    }

    void decode_address(const mcontext_t& state, const std::uint8_t* code) {
        constexpr std::array registers{REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                       REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
        const unsigned mod = code[4] >> 6U;
        unsigned base_register = rm;
        has_sib = (rm & 7U) == 4;
        if (has_sib) {
            const unsigned sib = code[length++];
            const unsigned index = (sib >> 3U & 7U) | (~code[1] >> 3U & 8U);
            base_register = (sib & 7U) | (rm & 8U);
            scaled_index = index == 4 ? 0 : state.gregs[registers.at(index)] * (1 << (sib >> 6U));
        }
        require(mod != 0 || (base_register & 7U) != 5, "the model knows no address without a base register");
        std::int32_t displacement = mod == 1 ? std::int32_t{std::bit_cast<std::int8_t>(code[length])} : 0;
        std::memcpy(&displacement, code + length, mod == 2 ? 4 : 0);
        length += mod == 2 ? 4 : mod;
        base = state.gregs[registers.at(base_register)] + displacement;
    }
};

/// The scaled index is the distance between rows.
void move_rows(const Instruction& it) {
    require(it.is_in_memory && it.has_sib && it.prefix != Instruction::None, "a tile moves with no stride");
    Tile& moved = tile(it.reg);
    for (int row = 0; row < moved.rows; ++row) {
        std::uint8_t* memory = Instruction::at(it.base + row * it.scaled_index);
        if (it.prefix == Instruction::IsF3) {
            std::memcpy(memory, moved.cells[row].data(), moved.bytes);
        } else {
            std::memcpy(moved.cells[row].data(), memory, moved.bytes);
        }
    }
}

void carry_out(int /*signal*/, siginfo_t* /*info*/, void* context) {
    mcontext_t& state = static_cast<ucontext_t*>(context)->uc_mcontext;
    const Instruction it(state);
    if (it.opcode == 0x49 && it.prefix == Instruction::None) {
        it.is_in_memory ? configure(Instruction::at(it.base + it.scaled_index)) : tiles.fill({});
    } else if (it.opcode == 0x49 && it.prefix == Instruction::IsF2) {
        tile(it.reg).cells = {};
    } else if (it.opcode == 0x4B) {
        move_rows(it);
    } else if (it.opcode == 0x5E && it.prefix == Instruction::IsF2) {
        multiply_bytes(tile(it.reg), tile(it.rm), tile(it.third));
    } else {
        require(it.opcode == 0x5C && it.prefix == Instruction::IsF3, "the model lacks this instruction");
        multiply(tile(it.reg), tile(it.rm), tile(it.third));
    }
    state.gregs[REG_RIP] += it.length;
}

} // namespace

void install_amx_model() {
    struct sigaction action{};
    action.sa_sigaction = carry_out;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGILL, &action, nullptr);
}

std::int64_t modelled_tile_products() {
    return tile_products;
}

} // namespace vernier::testing
