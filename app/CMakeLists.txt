find_package(CLI11 2 REQUIRED)

# Objects, so that the tests can link the same program against an emulated GPU.
file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_library(vernier_cli OBJECT ${sources})
target_link_libraries(vernier_cli PUBLIC vernier::engine PRIVATE CLI11::CLI11)
target_compile_definitions(vernier_cli PRIVATE VERNIER_VERSION="${PROJECT_VERSION}")
vernier_precompile(vernier_cli <nlohmann/json.hpp>)
vernier_unity(vernier_cli ${sources})
target_compile_options(vernier_cli PRIVATE ${VERNIER_WIRING})
add_executable(vernier)
target_link_libraries(vernier PRIVATE vernier_cli)

if(VERNIER_WORKBENCH)
    # A library, so that the tests can drive the real window.
    file(GLOB sources CONFIGURE_DEPENDS workbench/*.cpp)
    list(FILTER sources EXCLUDE REGEX /main\\.cpp$)
    add_library(vernier_window STATIC ${sources})
    set_target_properties(vernier_window PROPERTIES AUTOMOC ON)
    target_link_libraries(vernier_window PUBLIC vernier_views)
    vernier_unity(vernier_window ${sources})
    target_precompile_headers(vernier_window REUSE_FROM vernier_views)
    # translations/update keeps these up with the sources.
    file(GLOB translations CONFIGURE_DEPENDS ../translations/*.ts)
    qt_add_lrelease(vernier_window TS_FILES ${translations} QM_FILES_OUTPUT_VARIABLE compiled OPTIONS -silent)
    qt_add_resources(vernier_window translations
        PREFIX /translations BASE ${CMAKE_CURRENT_BINARY_DIR} FILES ${compiled})

    add_executable(vernier-workbench workbench/main.cpp)
    target_link_libraries(vernier-workbench PRIVATE vernier_window)
    target_compile_definitions(vernier-workbench PRIVATE VERNIER_VERSION="${PROJECT_VERSION}")
endif()
