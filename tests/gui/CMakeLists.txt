# What needs more than the off-screen tests beside it.

vernier_test_program(journeys journeys.cpp vernier_window)
target_compile_definitions(journeys PRIVATE VERNIER_PROGRAMS="$<TARGET_FILE_DIR:vernier>")
add_dependencies(journeys vernier)
if(NOT APPLE)
    add_test(NAME gui/journeys
        COMMAND xvfb-run --auto-servernum "--server-args=-screen 0 1366x768x24" $<TARGET_FILE:journeys>)
    set_tests_properties(gui/journeys PROPERTIES ENVIRONMENT "QT_QPA_PLATFORM=xcb;${no_gpu}")
    set(fixed_addresses setarch --addr-no-randomize)
endif()

vernier_test_from(gui/networks networks.cpp vernier_window)
target_compile_definitions(networks PRIVATE
    VERNIER_PROGRAMS="$<TARGET_FILE_DIR:vernier>" VERNIER_MPI=$<BOOL:${VERNIER_HAS_MPI}>)
add_dependencies(networks vernier)

# The job layer again, under ThreadSanitizer. GCC 12's cannot start among addresses that are random in too many bits.
set(job_layer job_runner.cpp job_queue.cpp detached.cpp)
list(TRANSFORM job_layer PREPEND ${PROJECT_SOURCE_DIR}/app/workbench/)
add_library(sanitized_jobs OBJECT ${job_layer})
set_target_properties(sanitized_jobs PROPERTIES AUTOMOC ON EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(sanitized_jobs PUBLIC vernier_views)
target_compile_options(sanitized_jobs PUBLIC -fsanitize=thread -O1 -g1)
target_link_options(sanitized_jobs PUBLIC -fsanitize=thread)
vernier_test_program(jobs jobs.cpp sanitized_jobs)
add_test(NAME gui/jobs COMMAND ${fixed_addresses} $<TARGET_FILE:jobs>)

# CTest runs neither. They are built all the same, for the warnings and the linter.
vernier_test_program(pictures pictures.cpp vernier_window)
vernier_test_program(workbench_speed ../benchmarks/workbench_speed.cpp vernier_window)
