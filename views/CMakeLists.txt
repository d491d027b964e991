find_package(QCustomPlotQt6 REQUIRED)

add_library(vernier_views STATIC
    arena_plot.cpp graph_panel.cpp loss_plot.cpp memory_panel.cpp module_model.cpp module_tree.cpp options_form.cpp
    style.cpp training_panel.cpp)
set_target_properties(vernier_views PROPERTIES AUTOMOC ON)
target_link_libraries(vernier_views PUBLIC vernier::engine Qt6::Widgets QCustomPlotQt6::QCustomPlotQt6)
# Qt's `slots` and `emit` macros would swallow the engine's names.
target_compile_definitions(vernier_views PUBLIC QT_NO_KEYWORDS)
