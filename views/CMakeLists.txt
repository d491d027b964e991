find_package(QCustomPlotQt6 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(vernier_views STATIC ${sources})
set_target_properties(vernier_views PROPERTIES AUTOMOC ON)
target_link_libraries(vernier_views PUBLIC vernier::engine Qt6::Widgets Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
# Qt's `slots` and `emit` macros would swallow the engine's names.
target_compile_definitions(vernier_views PUBLIC QT_NO_KEYWORDS)
target_compile_options(vernier_views PUBLIC ${VERNIER_WIRING})
file(GLOB look CONFIGURE_DEPENDS ../resources/icons/*.svg ../resources/theme.qss)
qt_add_resources(vernier_views look PREFIX / BASE ../resources FILES ${look})
vernier_unity(vernier_views ${sources})
vernier_precompile(vernier_views <QtWidgets> <views/plotting.h>)
