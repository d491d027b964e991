cmake_minimum_required(VERSION 3.25)
project(Vernier VERSION 0.1.0 DESCRIPTION "A workbench and engine for fine-tuning models" LANGUAGES CXX)

option(VERNIER_WORKBENCH "Build the Qt workbench" ON)
option(VERNIER_CUDA "Build the CUDA backend, if the toolkit is found" ON)
option(VERNIER_VULKAN "Build the Vulkan backend, if its headers and glslc are found" ON)
option(VERNIER_MPI "Build training on several ranks, if Open MPI is found" ON)
set(VERNIER_ARROW "" CACHE PATH "The folder of an installed pyarrow, whose Parquet library to use in place of the system's")
set(VERNIER_QCUSTOMPLOT "" CACHE PATH "The folder of QCustomPlot's source, to compile in place of the system's library")
option(VERNIER_TESTS "Build the tests" OFF)
option(VERNIER_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(VERNIER_FUZZ "Build the tests' fuzzers with libFuzzer, which needs Clang" OFF)
option(VERNIER_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The kernels ask for -O3 themselves. Elsewhere it would only lengthen the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# For code that only calls the engine and Qt, and so takes none of the time.
set(VERNIER_WIRING $<IF:$<BOOL:${VERNIER_SANITIZE}>,-O0,-O1>)

# What every target of the project is compiled with.
add_library(vernier_flags INTERFACE)
target_include_directories(vernier_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(vernier_flags INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
    -Wno-missing-field-initializers $<$<BOOL:${VERNIER_WERROR}>:-Werror>)

if(VERNIER_SANITIZE)
    # A tensor lies within an arena, but the standard containers can check their own bounds.
    set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
    target_compile_options(vernier_flags INTERFACE ${sanitizers} -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    target_link_options(vernier_flags INTERFACE ${sanitizers})
endif()
if(VERNIER_FUZZ)
    target_compile_options(vernier_flags INTERFACE -fsanitize=fuzzer-no-link)
endif()

# Some fifty programs link the engine.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold VERNIER_HAS_MOLD)
if(VERNIER_HAS_MOLD)
    target_link_options(vernier_flags INTERFACE -fuse-ld=mold)
endif()

# Parsing the libraries' headers would be most of the time that a file takes, so they are precompiled. Further arguments
# are headers beside the standard ones. Other targets share the result through REUSE_FROM.
function(vernier_precompile target)
    target_precompile_headers(${target} PRIVATE
        <algorithm> <array> <atomic> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional>
        <set> <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> ${ARGN})
endfunction()
# The files of a folder instantiate the same templates, so they are compiled a few at a time: that halves a cold build,
# and a changed file still takes seconds. Names in their unnamed namespaces must therefore differ.
function(vernier_unity target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} folder)
        math(EXPR group "(${${folder}_files}+0) / 8")
        math(EXPR ${folder}_files "${${folder}_files}+1")
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${group})
    endforeach()
endfunction()

# So that ccache can keep Clang's precompiled headers.
target_compile_options(vernier_flags INTERFACE "$<$<CXX_COMPILER_ID:Clang,AppleClang>:SHELL:-Xclang -fno-pch-timestamp>")

if(VERNIER_CUDA)
    find_package(CUDAToolkit 12.8 QUIET)
endif()
if(VERNIER_CUDA AND CUDAToolkit_FOUND AND TARGET CUDA::cublasLt)
    set(VERNIER_HAS_CUDA ON)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "CUDA compiler")
    set(CMAKE_CUDA_ARCHITECTURES "80-real;89-real;90-real;100-real;120" CACHE STRING "Machine code for each, and PTX for the last")
    set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
    set(CMAKE_CUDA_RUNTIME_LIBRARY None) # kernels/ links it by name, and only what needs it then has it.
    set(CMAKE_CUDA_STANDARD 20)
    set(CMAKE_CUDA_EXTENSIONS OFF)
    enable_language(CUDA)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # CMake learns this only in 3.25.2.
elseif(VERNIER_CUDA)
    message(NOTICE "No CUDA toolkit of 12.8 or later was found, so this build will plan for a gpu but not run on one")
endif()

if(VERNIER_VULKAN)
    find_path(VERNIER_VULKAN_HEADERS vulkan/vulkan_raii.hpp)
    find_program(VERNIER_GLSLC glslc)
endif()
if(VERNIER_VULKAN AND VERNIER_VULKAN_HEADERS AND VERNIER_GLSLC)
    set(VERNIER_HAS_VULKAN ON)
elseif(VERNIER_VULKAN)
    message(NOTICE "Vulkan's headers or glslc were not found, so this build will not have --device vulkan")
endif()

find_package(PkgConfig REQUIRED)
if(VERNIER_MPI)
    pkg_check_modules(mpi QUIET ompi-c)
endif()
if(VERNIER_MPI AND mpi_FOUND)
    set(VERNIER_HAS_MPI ON)
elseif(VERNIER_MPI)
    message(NOTICE "Open MPI was not found, so this build will plan for several ranks but train on one")
endif()

find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(kernels)
add_subdirectory(engine)
if(VERNIER_WORKBENCH)
    find_package(Qt6 6.4 REQUIRED COMPONENTS LinguistTools PrintSupport Svg Widgets)
    add_subdirectory(views)
endif()
add_subdirectory(app)
add_subdirectory(installer)
if(VERNIER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
