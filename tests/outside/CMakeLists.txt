# A project of its own, which knows Vernier only as it is installed.
cmake_minimum_required(VERSION 3.25)
project(Sine LANGUAGES CXX)

find_package(Vernier 0.1 REQUIRED)
add_executable(sine sine.cpp)
target_link_libraries(sine PRIVATE Vernier::Vernier)
