find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(vernier
    cli/arguments.cpp cli/device_commands.cpp cli/main.cpp cli/model_commands.cpp cli/run_commands.cpp cli/terminal.cpp)
target_link_libraries(vernier PRIVATE vernier::engine CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(vernier PRIVATE VERNIER_VERSION="${PROJECT_VERSION}")
