find_package(CURL REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8>=10.40)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# One library for each folder, in layers: a folder sees only those declared before it. Linking holds that for
# functions, and tests/checks/layers.cmake for headers. Further arguments are the folder's private dependencies.
set(layers_so_far vernier_options fmt::fmt)
function(vernier_layer folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(vernier_${folder} STATIC ${sources})
    target_link_libraries(vernier_${folder} PUBLIC ${layers_so_far} PRIVATE ${ARGN})
    set(layers_so_far vernier_${folder} PARENT_SCOPE)
endfunction()

vernier_layer(core Threads::Threads)
vernier_layer(graph)
vernier_layer(ops Eigen3::Eigen)
vernier_layer(memory)
# cost/ is headers only.
vernier_layer(passes)
vernier_layer(runtime)
vernier_layer(compile)
vernier_layer(backends vernier_kernels ${CMAKE_DL_LIBS})
vernier_layer(io CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto PkgConfig::pcre2 PkgConfig::utf8proc)
vernier_layer(models nlohmann_json::nlohmann_json)
vernier_layer(jobs nlohmann_json::nlohmann_json)

add_library(vernier::engine ALIAS vernier_jobs)
