ringscope_test(cli_tests ringscope_app)
add_dependencies(cli_tests ringscope)
target_compile_definitions(cli_tests PRIVATE RINGSCOPE_PROGRAM="$<TARGET_FILE:ringscope>")
