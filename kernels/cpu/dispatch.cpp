#include "kernels/cpu/dispatch.h"

#include <array>

#if defined(__x86_64__)
#include <xmmintrin.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#else
#include <sys/auxv.h>
#endif

namespace vernier::kernels {

#if defined(__x86_64__)

namespace avx512 {
extern const KernelSet kernel_set;
}
namespace avx2 {
extern const KernelSet kernel_set;
}
namespace sse2 {
extern const KernelSet kernel_set;
}

const bool has_avx512_bf16 = (__builtin_cpu_init(), __builtin_cpu_supports("avx512bf16"));

std::span<const InstructionSet> instruction_sets() {
    static const bool has_avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c");
    static const bool has_avx512 = has_avx2 && __builtin_cpu_supports("avx512f") &&
                                   __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                                   __builtin_cpu_supports("avx512bw");
    static const bool has_bf16 = has_avx512 && has_avx512_bf16;
    const auto vnni_if = [](bool is_there) { return is_there ? Unit::Vnni : Unit::Int16; };
    // AMD's cores start as many of its instructions as multiply-adds, each of twice the work. Intel's start far fewer.
    static const std::array sets{
        InstructionSet{"avx512", has_avx512, &avx512::kernel_set, has_bf16 ? Unit::Avx512Bf16 : Unit::Fma,
                       has_bf16 && __builtin_cpu_is("amd"), vnni_if(__builtin_cpu_supports("avx512vnni"))},
        // Where it is not the best that the processor has, it stands for one with nothing newer.
        InstructionSet{.name = "avx2",
                       .available = has_avx2,
                       .kernels = &avx2::kernel_set,
                       .integer_unit = vnni_if(!has_avx512 && __builtin_cpu_supports("avxvnni"))},
        InstructionSet{.name = "sse2", .available = true, .kernels = &sse2::kernel_set, .integer_unit = Unit::Int16}};
    return sets;
}

FlushSubnormals::FlushSubnormals() : saved_(_mm_getcsr()) {
    constexpr unsigned flush_results_and_inputs = 0x8040;
    _mm_setcsr(static_cast<unsigned>(saved_) | flush_results_and_inputs);
}

FlushSubnormals::~FlushSubnormals() {
    _mm_setcsr(static_cast<unsigned>(saved_));
}

#else

namespace neon {
extern const KernelSet kernel_set;
}

namespace {

bool has(Unit unit) {
#if defined(__APPLE__)
    const char* name = unit == Unit::Bfmmla ? "hw.optional.arm.FEAT_BF16" : "hw.optional.arm.FEAT_I8MM";
    int is_there = 0;
    std::size_t size = sizeof is_there;
    return sysctlbyname(name, &is_there, &size, nullptr, 0) == 0 && is_there != 0;
#else
    return (getauxval(AT_HWCAP2) & (unit == Unit::Bfmmla ? HWCAP2_BF16 : HWCAP2_I8MM)) != 0;
#endif
}

} // namespace

std::span<const InstructionSet> instruction_sets() {
    static const std::array sets{InstructionSet{"neon", true, &neon::kernel_set,
                                                has(Unit::Bfmmla) ? Unit::Bfmmla : Unit::Fma, has(Unit::Bfmmla),
                                                has(Unit::I8mm) ? Unit::I8mm : Unit::Fma}};
    return sets;
}

FlushSubnormals::FlushSubnormals() : saved_(0) {
    constexpr std::uint64_t flush_to_zero = 1U << 24U;
    asm volatile("mrs %0, fpcr" : "=r"(saved_));
    asm volatile("msr fpcr, %0" : : "r"(saved_ | flush_to_zero));
}

FlushSubnormals::~FlushSubnormals() {
    asm volatile("msr fpcr, %0" : : "r"(saved_));
}

#endif

} // namespace vernier::kernels
