add_library(vernier_kernels STATIC cpu/dispatch.cpp)
target_link_libraries(vernier_kernels PRIVATE vernier_flags)

# The same sources, once for each instruction set. cpu/dispatch.cpp chooses among them at run time.
function(vernier_instruction_set name)
    set(target vernier_kernels_${name})
    add_library(${target} OBJECT
        cpu/attention.cpp cpu/cached_attention.cpp cpu/cross_entropy.cpp cpu/elementwise.cpp cpu/formats.cpp
        cpu/gemm.cpp cpu/kernel_set.cpp cpu/matvec.cpp cpu/norm.cpp cpu/optimizer.cpp cpu/panels.cpp cpu/sparse.cpp
        cpu/thin_gemm.cpp cpu/tiles.cpp cpu/microbenchmarks.cpp cpu/einsum.cpp cpu/formula.cpp cpu/listed_gemm.cpp
        cpu/blocks.cpp cpu/integer_panels.cpp)
    target_link_libraries(${target} PRIVATE vernier_flags)
    target_compile_definitions(${target} PRIVATE VERNIER_ISA=${name})
    # Optimised in every build type: register tiles exist only once the loops are unrolled. The sanitizers' checks would
    # be unrolled with them, for minutes.
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${VERNIER_SANITIZE}>,-O1,-O3>
        -ffp-contract=fast -fno-math-errno ${ARGN})
    target_sources(vernier_kernels PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    vernier_instruction_set(avx512 -mavx512f -mavx512vl -mavx512dq -mavx512bw -mfma -mf16c)
    target_sources(vernier_kernels_avx512 PRIVATE cpu/amx.cpp)
    vernier_instruction_set(avx2 -mavx2 -mfma -mf16c)
    target_sources(vernier_kernels_avx512 PRIVATE cpu/integer_matvec.cpp)
    target_sources(vernier_kernels_avx2 PRIVATE cpu/integer_matvec.cpp)
    vernier_instruction_set(sse2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    vernier_instruction_set(neon)
else()
    message(FATAL_ERROR "Vernier has kernels for x86-64 and AArch64, not for ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(VERNIER_HAS_CUDA)
    file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*.cu)
    add_library(vernier_kernels_cuda STATIC ${cuda_sources})
    target_include_directories(vernier_kernels_cuda PRIVATE ${PROJECT_SOURCE_DIR})
    # A spilled register is a warning, and so under VERNIER_WERROR an error.
    target_compile_options(vernier_kernels_cuda PRIVATE
        -O3 --expt-relaxed-constexpr --ptxas-options=--warn-on-spills $<$<BOOL:${VERNIER_WERROR}>:--Werror=all-warnings>)
    # The static runtime loads the driver only when it is first called, so the programs start without one.
    target_link_libraries(vernier_kernels_cuda PUBLIC CUDA::cudart_static)
    # clang-tidy cannot read nvcc's commands. It checks these sources as tests/simt/ compiles them.
    set_target_properties(vernier_kernels_cuda PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

if(VERNIER_HAS_VULKAN)
    file(GLOB shaders CONFIGURE_DEPENDS vulkan/*.comp)
    set(glslc ${VERNIER_GLSLC} --target-env=vulkan1.2 -Werror)
    execute_process(COMMAND ${glslc} ${CMAKE_CURRENT_SOURCE_DIR}/vulkan/gemm_cooperative.comp -o -
        RESULT_VARIABLE is_too_old OUTPUT_QUIET ERROR_QUIET)
    if(is_too_old)
        message(NOTICE "${VERNIER_GLSLC} is too old for cooperative matrices, so this build's Vulkan will not use them")
        list(FILTER shaders EXCLUDE REGEX cooperative)
    endif()
    add_library(vernier_kernels_vulkan STATIC vulkan/shaders.cpp)
    target_link_libraries(vernier_kernels_vulkan PRIVATE vernier_flags)
    target_include_directories(vernier_kernels_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/spirv)
    set(cases "")
    foreach(shader IN LISTS shaders)
        cmake_path(GET shader STEM name)
        set(words ${CMAKE_CURRENT_BINARY_DIR}/spirv/${name}.words)
        add_custom_command(OUTPUT ${words} DEPENDS ${shader} DEPFILE ${words}.d
            COMMAND ${glslc} -O -mfmt=num -MD ${shader} -o ${words})
        target_sources(vernier_kernels_vulkan PRIVATE ${words})
        string(APPEND cases "static constexpr std::uint32_t ${name}[] = {\n#include \"${name}.words\"\n};\n"
            "all[\"${name}\"] = ${name};\n")
    endforeach()
    file(CONFIGURE OUTPUT spirv/shaders.inc CONTENT "@cases@" @ONLY)
endif()
