find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
# It would also define each test's folders, for QFINDTESTDATA, and then no two folders could share a precompiled header.
set_target_properties(Qt6::Test PROPERTIES INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)

# So that --device auto is the CPU on every machine.
set(no_gpu CUDA_VISIBLE_DEVICES= VK_ICD_FILENAMES=none)

# What the tests share: their settings, and for those without a window their precompiled headers.
add_library(test_support OBJECT support/support.cpp)
target_link_libraries(test_support PUBLIC vernier::engine Qt6::Test)
target_compile_definitions(test_support PUBLIC QT_NO_KEYWORDS VERNIER_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
target_compile_options(test_support PUBLIC ${VERNIER_WIRING})
if(VERNIER_SANITIZE)
    target_compile_definitions(test_support PUBLIC VERNIER_SANITIZE)
endif()
vernier_precompile(test_support <QTest>)

# Further arguments are libraries to link.
function(vernier_test_program name source)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE test_support ${ARGN})
    if(vernier_window IN_LIST ARGN)
        target_precompile_headers(${name} REUSE_FROM vernier_views)
    elseif(NOT sanitized_jobs IN_LIST ARGN)
        target_precompile_headers(${name} REUSE_FROM test_support)
    endif()
endfunction()

function(vernier_test_from path source)
    cmake_path(GET path FILENAME name)
    vernier_test_program(${name} "${source}" ${ARGN})
    add_test(NAME ${path} COMMAND ${name})
    # Qt Test ends a function after five minutes, which the sanitizers on a busy machine can take.
    set_tests_properties(${path} PROPERTIES
        ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=1200000;${no_gpu}")
endfunction()

function(vernier_test path)
    vernier_test_from(${path} ${path}.cpp ${ARGN})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
    unit/*_test.cpp conformance/*_test.cpp parity/*_test.cpp)
list(TRANSFORM sources REPLACE "\\.cpp$" "")
foreach(path IN LISTS sources)
    vernier_test(${path} vernier_kernels)
    set_tests_properties(${path} PROPERTIES LABELS engine)
endforeach()
if(VERNIER_WORKBENCH)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gui/*_test.cpp)
    list(TRANSFORM sources REPLACE "\\.cpp$" "")
    foreach(path IN LISTS sources)
        vernier_test(${path} vernier_window)
    endforeach()
    add_subdirectory(gui)
endif()

add_subdirectory(fuzz)
add_subdirectory(amx)

# It stands in for the threads, and so times each task by itself. Apple's linker cannot wrap a function.
if(NOT APPLE)
    add_executable(task_sizes benchmarks/task_sizes.cpp)
    target_link_libraries(task_sizes PRIVATE vernier::engine)
    target_link_options(task_sizes PRIVATE LINKER:--wrap=_ZN7vernier10ThreadPool3runElPKvPFvS2_llE)
endif()

add_test(NAME checks/layers
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/checks/layers.cmake)
add_test(NAME checks/isa_symbols
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:vernier_kernels>
            -P ${CMAKE_CURRENT_SOURCE_DIR}/checks/isa_symbols.cmake)

# Objects, so that the same program can be linked against the emulated GPU.
add_library(networks_probe_objects OBJECT parity/networks_probe.cpp)
target_link_libraries(networks_probe_objects PUBLIC vernier::engine)
target_compile_options(networks_probe_objects PRIVATE -O1)
add_executable(networks_probe)
target_link_libraries(networks_probe PRIVATE networks_probe_objects)
# cli/test_install builds it as a project of its own. This is for the warnings and the linter.
add_library(outside_project OBJECT outside/sine.cpp)
target_link_libraries(outside_project PRIVATE Vernier::Vernier vernier_flags)

# These run the built programs, as a user would, and compare them with the Python libraries.
set(VERNIER_PYTHON "" CACHE FILEPATH "A Python with the packages of tests/requirements.txt")
function(vernier_pytest name path program)
    add_test(NAME ${name} COMMAND ${VERNIER_PYTHON} -m pytest ${path}.py --bin=$<TARGET_FILE_DIR:${program}> ${ARGN}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
    set_tests_properties(${name} PROPERTIES DISABLED $<NOT:$<BOOL:${VERNIER_PYTHON}>>)
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cli/test_*.py parity/test_*.py)
list(TRANSFORM scripts REPLACE "\\.py$" "")
list(REMOVE_ITEM scripts cli/test_on_gpu)
if(APPLE)
    list(REMOVE_ITEM scripts cli/test_bundle cli/test_packages)
endif()
if(NOT VERNIER_HAS_MPI)
    list(REMOVE_ITEM scripts cli/test_ranks)
endif()
foreach(path IN LISTS scripts)
    vernier_pytest(${path} ${path} vernier)
    set_tests_properties(${path} PROPERTIES ENVIRONMENT "${no_gpu}")
endforeach()
vernier_pytest(cli/test_on_gpu cli/test_on_gpu vernier)

if(VERNIER_HAS_VULKAN AND NOT APPLE)
    add_subdirectory(vulkan)
endif()

if(VERNIER_HAS_CUDA)
    add_subdirectory(simt)
    add_subdirectory(simt/backend)
else()
    add_test(NAME simt/all COMMAND ${CMAKE_COMMAND} -E echo "SKIP: the emulated gpu needs the CUDA toolkit's headers")
    set_tests_properties(simt/all PROPERTIES LABELS simt SKIP_REGULAR_EXPRESSION SKIP)
endif()
