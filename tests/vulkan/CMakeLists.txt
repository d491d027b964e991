# The Vulkan backend on Mesa's software renderer.
find_library(VERNIER_VULKAN_LOADER vulkan REQUIRED)
add_library(vulkan_stand_in MODULE stand_in.cpp)
target_link_libraries(vulkan_stand_in PRIVATE vernier_flags ${CMAKE_DL_LIBS})
target_compile_definitions(vulkan_stand_in PRIVATE VERNIER_LOADER="${VERNIER_VULKAN_LOADER}")
set_target_properties(vulkan_stand_in PROPERTIES
    OUTPUT_NAME vulkan SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/vulkan/stand_in)

vernier_test_from(vulkan/vulkan_test vulkan_test.cpp)
# Again on the recent renderer that installer/setup links here, which has cooperative matrices.
add_test(NAME vulkan/cooperative COMMAND vulkan_test cooperative_matrices_multiply_fp16)
foreach(name test_selftest test_families test_jobs test_devices)
    vernier_pytest(vulkan/${name} vulkan/${name} vernier)
endforeach()
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES LABELS vulkan ENVIRONMENT "CUDA_VISIBLE_DEVICES=;VERNIER_VULKAN_DEVICE=llvmpipe")
set_property(TEST vulkan/cooperative APPEND PROPERTY
    ENVIRONMENT VK_ICD_FILENAMES=${PROJECT_BINARY_DIR}/lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json)
# With an empty shader cache it is the longest of all, so it starts first.
set_tests_properties(vulkan/test_selftest PROPERTIES COST 1000)
