ringscope_test(cells_tests ringscope_gpu)
target_sources(cells_tests PRIVATE ../cli/program.cpp)
add_dependencies(cells_tests ringscope)
target_compile_definitions(cells_tests PRIVATE RINGSCOPE_PROGRAM="$<TARGET_FILE:ringscope>"
                                               RINGSCOPE_CELLS_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
