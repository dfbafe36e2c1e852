ringscope_test(figure_tests opencv GTest::gmock)
target_sources(figure_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/cli/program.cpp)
add_dependencies(figure_tests ringscope)
target_compile_definitions(figure_tests PRIVATE RINGSCOPE_PROGRAM="$<TARGET_FILE:ringscope>")
