# The CUDA backend on the emulated GPU. Its host code is the product's own objects. The linker takes these objects
# before any archive, so they replace nvcc's kernels and the CUDA runtime.
get_target_property(kernel_sources vernier_kernels_cuda SOURCES)
vernier_simt_kernels(simt_kernels ${kernel_sources})

add_library(simt_cublaslt OBJECT
    ../cublaslt_model.cpp ../cublaslt_problem.cpp ../cublaslt_product.cpp ../cublaslt_rules.cpp ../nccl_model.cpp)
target_link_libraries(simt_cublaslt PUBLIC vernier_simt CUDA::cublasLt)

function(vernier_emulate target)
    target_link_libraries(${target} PRIVATE simt_kernels simt_cublaslt vernier_simt)
    # So that the backend, which looks the functions of cuBLASLt and NCCL up by name, finds the models'.
    target_link_options(${target} PRIVATE LINKER:--export-dynamic-symbol=cublasLt*,--export-dynamic-symbol=nccl*)
endfunction()

function(vernier_simt_test name source)
    vernier_test_from(simt/${name} ${source} ${ARGN})
    vernier_emulate(${name})
    set_tests_properties(simt/${name} PROPERTIES LABELS simt)
endfunction()

vernier_simt_test(cublaslt_model_test ../cublaslt_model_test.cpp)
vernier_simt_test(gpu_conformance_test gpu_conformance_test.cpp)
vernier_simt_test(gpu_gemm_test gpu_gemm_test.cpp)
vernier_simt_test(gpu_training_test gpu_training_test.cpp)
vernier_simt_test(gpu_models_test ../../parity/models_test.cpp)
vernier_simt_test(gpu_ragged_test ../../unit/ragged_test.cpp)
vernier_simt_test(gpu_microbenchmark_test ../../unit/microbenchmark_test.cpp)
vernier_simt_test(gpu_alternatives_test ../../conformance/alternatives_test.cpp)
vernier_simt_test(gpu_library_gemm_test ../../unit/gemm_test.cpp)

# The command line, on the emulated GPU.
add_executable(vernier_emulated)
set_target_properties(vernier_emulated PROPERTIES OUTPUT_NAME vernier RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vernier_emulated PRIVATE vernier_cli)
vernier_emulate(vernier_emulated)
add_executable(networks_probe_emulated)
set_target_properties(networks_probe_emulated PROPERTIES
    OUTPUT_NAME networks_probe RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(networks_probe_emulated PRIVATE networks_probe_objects)
vernier_emulate(networks_probe_emulated)

vernier_pytest(simt/test_on_gpu cli/test_on_gpu vernier_emulated)
vernier_pytest(simt/test_blocks parity/test_blocks vernier_emulated -k "not passes")
vernier_pytest(simt/test_ranks cli/test_ranks vernier_emulated -k "agree_with_one or statistics")
set_tests_properties(simt/test_on_gpu simt/test_blocks simt/test_ranks PROPERTIES LABELS simt)
