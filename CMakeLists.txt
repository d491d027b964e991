cmake_minimum_required(VERSION 3.25)
project(Vernier VERSION 0.1.0 DESCRIPTION "A workbench and engine for fine-tuning models" LANGUAGES CXX)

option(VERNIER_WORKBENCH "Build the Qt workbench" ON)
option(VERNIER_TESTS "Build the tests" OFF)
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

# What every target of the project is compiled with.
add_library(vernier_options INTERFACE)
target_include_directories(vernier_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(vernier_options INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
    -Wno-missing-field-initializers $<$<BOOL:${VERNIER_WERROR}>:-Werror>)

add_subdirectory(kernels)
add_subdirectory(engine)
if(VERNIER_WORKBENCH)
    find_package(Qt6 6.4 REQUIRED COMPONENTS LinguistTools PrintSupport Widgets)
    add_subdirectory(views)
endif()
add_subdirectory(app)
if(VERNIER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
