find_package(CURL REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_path(protozero protozero/pbf_writer.hpp REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8>=10.40)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# One library for each folder, in layers: a folder sees only those declared before it. Linking holds that for
# functions, and tests/checks/layers.cmake for headers. Further arguments are the folder's private dependencies.
set(layers_so_far vernier_options fmt::fmt)
function(vernier_layer folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    if(NOT VERNIER_HAS_CUDA)
        list(FILTER sources EXCLUDE REGEX /backends/cuda/driver/)
    endif()
    if(NOT VERNIER_HAS_MPI)
        list(FILTER sources EXCLUDE REGEX /dist/mpi/)
    endif()
    add_library(vernier_${folder} STATIC ${sources})
    target_link_libraries(vernier_${folder} PUBLIC ${layers_so_far} PRIVATE ${ARGN})
    set(layers_so_far vernier_${folder} PARENT_SCOPE)
endfunction()

vernier_layer(core Threads::Threads)
vernier_layer(graph)
vernier_layer(ops Eigen3::Eigen)
vernier_layer(memory)
vernier_layer(cost Eigen3::Eigen)
vernier_layer(precision)
vernier_layer(passes)
vernier_layer(runtime)
vernier_layer(compile)
vernier_layer(backends vernier_kernels ${CMAKE_DL_LIBS})
vernier_layer(io CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::pcre2 PkgConfig::utf8proc
    ZLIB::ZLIB)
target_include_directories(vernier_io SYSTEM PRIVATE ${protozero})
vernier_layer(network nlohmann_json::nlohmann_json)
target_include_directories(vernier_network PUBLIC include)
vernier_layer(models nlohmann_json::nlohmann_json)
vernier_layer(dist ${CMAKE_DL_LIBS})
vernier_layer(jobs nlohmann_json::nlohmann_json)
vernier_layer(library)
set_source_files_properties(jobs/calibration/calibrate.cpp PROPERTIES COMPILE_DEFINITIONS VERNIER_VERSION="${PROJECT_VERSION}")

if(VERNIER_HAS_CUDA)
    target_link_libraries(vernier_backends PRIVATE vernier_kernels_cuda)
    target_compile_definitions(vernier_backends PRIVATE VERNIER_CUDA)
    set_source_files_properties(backends/cuda/driver/cublaslt.cpp backends/cuda/driver/nccl.cpp
        PROPERTIES COMPILE_DEFINITIONS VERNIER_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
endif()

if(VERNIER_HAS_MPI)
    # Only its header: the library is loaded when ranks are used.
    target_include_directories(vernier_dist SYSTEM PRIVATE ${mpi_INCLUDE_DIRS})
    target_compile_definitions(vernier_dist PRIVATE VERNIER_MPI OMPI_SKIP_MPICXX)
endif()

# These are files like a user's own, compiled in so that the programs need nothing beside them.
function(vernier_compile_in folder)
    set(entries "")
    foreach(name IN LISTS ARGN)
        set(path ${PROJECT_SOURCE_DIR}/resources/${folder}/${name}.json)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
        file(READ ${path} json)
        string(APPEND entries "{\"${name}\", R\"json(${json})json\"},\n")
    endforeach()
    file(CONFIGURE OUTPUT generated/${folder}.inc CONTENT "@entries@" @ONLY)
endfunction()

vernier_compile_in(policies fp32 tf32 bf16-mixed fp16-mixed fp8-mixed bf16-lean)
vernier_compile_in(devices a100 h100 l4 rtx4090)
target_include_directories(vernier_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

add_library(vernier::engine ALIAS vernier_library)

# What is installed: the headers of include/, and one library that exports only what they declare.
add_library(vernier_shared SHARED $<TARGET_OBJECTS:vernier_library> $<TARGET_OBJECTS:vernier_network>)
target_link_libraries(vernier_shared PRIVATE vernier::engine)
target_link_options(vernier_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map)
target_compile_features(vernier_shared INTERFACE cxx_std_20)
target_sources(vernier_shared INTERFACE FILE_SET HEADERS BASE_DIRS include
    FILES include/vernier/array.h include/vernier/blocks.h include/vernier/net.h include/vernier/train.h)
set_target_properties(vernier_shared PROPERTIES OUTPUT_NAME vernier EXPORT_NAME Vernier
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(Vernier::Vernier ALIAS vernier_shared)
