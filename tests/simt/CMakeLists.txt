# The SIMT shim: it runs the CUDA sources on the CPU, and reports what would be undefined on a GPU.
find_package(Boost REQUIRED COMPONENTS context)

# It defines the CUDA runtime's functions, so a program links it in place of cudart.
add_library(vernier_simt OBJECT
    executor/grid.cpp executor/hooks.cpp executor/shared_memory.cpp executor/tensor_cores.cpp executor/thread.cpp
    runtime/device.cpp runtime/footprints.cpp runtime/graphs.cpp runtime/launch.cpp runtime/mapping.cpp
    runtime/memory.cpp runtime/properties.cpp runtime/queues.cpp runtime/streams.cpp)
target_include_directories(vernier_simt SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(vernier_simt PUBLIC vernier_flags Boost::context)
target_compile_options(vernier_simt PRIVATE -O2 -fno-semantic-interposition)

# Compiles CUDA sources as C++ into an object library. A program links both that library and vernier_simt.
function(vernier_simt_kernels name)
    set(shadow ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include)
    add_library(${name} OBJECT ${ARGN})
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
    target_include_directories(${name} BEFORE PRIVATE ${shadow})
    target_link_libraries(${name} PUBLIC vernier_simt)
    target_compile_options(${name} PRIVATE
        -O2 -g1 -Wno-unknown-pragmas -fno-strict-aliasing -ffp-contract=off -fno-semantic-interposition
        -U_FORTIFY_SOURCE "SHELL:-include ${shadow}/kernels/cuda/hardware.h"
        # These report each access to executor/hooks.cpp. The last keeps GCC from hoisting loads that the source lacks.
        -fsanitize=thread,alignment --param=tsan-instrument-func-entry-exit=0 --param=l1-cache-line-size=0)
endfunction()

vernier_simt_kernels(shim_test_kernels shim_test_kernels.cu)
add_executable(shim_test shim_test.cpp)
set_target_properties(shim_test PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(shim_test PRIVATE shim_test_kernels vernier_simt Qt6::Test)
target_compile_definitions(shim_test PRIVATE QT_NO_KEYWORDS VERNIER_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/../fixtures")
target_compile_options(shim_test PRIVATE -O1)
add_test(NAME simt/shim_test COMMAND shim_test)
set_tests_properties(simt/shim_test PROPERTIES LABELS simt)
