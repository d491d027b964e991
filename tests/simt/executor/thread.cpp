// What one thread does: its accesses to memory, barriers and shuffles.

#include "tests/simt/executor/thread.h"

#include "tests/simt/runtime/device.h"

#include <cstdlib>
#include <cstring>
#include <ios>

// The linker's marks. Between the two lie the program's code and constants.
extern "C" const char program_start[] asm("__executable_start");
extern "C" const char variables_start[] asm("__data_start");

namespace vernier::simt {

Position position;
SharedMemory block_memory;
constinit thread_local Thread* running_thread = nullptr;

namespace {

constexpr std::size_t copy_bytes = 16;

struct Shuffle {
    std::uint64_t sent;
    unsigned source;
    std::uint64_t received = 0;
};

constexpr Collective block_barrier{"__syncthreads", nullptr};

constexpr Collective warp_barrier{"__syncwarp", [](Warp warp) { block_memory.sync_warp(warp[0].index / warp_size); }};

void exchange(Warp warp) {
    for (const Thread& lane : warp) {
        auto& own = lane.operands<Shuffle>();
        own.received = warp[own.source].operands<Shuffle>().sent;
    }
}

constexpr Collective warp_shuffle{"a shuffle", exchange};

/// nvcc puts a kernel's constant tables on the GPU.
bool is_constant(const void* address) {
    return number_of(address) >= number_of(program_start) && number_of(address) < number_of(variables_start);
}

void check_mask(unsigned mask) {
    if (mask != ~0U) {
        throw Fault{cudaErrorIllegalInstruction, text("the lane mask ", std::hex, mask, " is not the whole warp")};
    }
}

} // namespace

void Thread::give_up(const void* code) {
    if (fault) {
        // A return address is that of the next instruction, which may belong to the next line.
        fault->what += text(" (addr2line -i 0x", std::hex, number_of(code) - number_of(program_start) - 1, ")");
    }
    fiber.suspend();
    std::abort();
}

void touch(const Thread& thread, const void* address, std::size_t bytes, Access access) {
    if (block_memory.is_near(address)) {
        block_memory.touch(thread.index, address, bytes, access);
    } else if (access != Access::Read || !is_constant(address)) {
        device().touch(address, bytes, access);
    }
}

void* shared_memory_start() {
    return block_memory.data();
}

void start_copy(void* shared, const void* global, bool reads) {
    as_thread([&](Thread& thread) {
        check_alignment(shared, copy_bytes, Access::AsyncCopy);
        check_alignment(global, copy_bytes, Access::AsyncCopy);
        block_memory.touch(thread.index, shared, copy_bytes, Access::AsyncCopy);
        thread.copies.push_back(shared);
        // The bytes may move at once, since any look at them before the wait is a fault.
        if (reads) {
            device().touch(global, copy_bytes, Access::Read);
            std::memcpy(shared, global, copy_bytes);
        } else {
            std::memset(shared, 0, copy_bytes);
        }
    });
}

void finish_copies() {
    as_thread([](Thread& thread) {
        for (const void* destination : thread.copies) {
            block_memory.land_copy(thread.index, destination, copy_bytes);
        }
        thread.copies.clear();
    });
}

void check_atomic(void* address, std::size_t bytes) {
    as_thread([&](const Thread& thread) {
        check_alignment(address, bytes, Access::Atomic);
        touch(thread, address, bytes, Access::Atomic);
    });
}

void sync_block(Site site) {
    take_part(block_barrier, site);
}

void sync_warp(unsigned mask, Site site) {
    as_thread([&](const Thread&) { check_mask(mask); });
    take_part(warp_barrier, site);
}

std::uint64_t shuffle(unsigned mask, std::uint64_t bits, unsigned source, Site site) {
    as_thread([&](const Thread&) { check_mask(mask); });
    Shuffle operands{bits, source % warp_size};
    take_part(warp_shuffle, site, &operands);
    return operands.received;
}

} // namespace vernier::simt
