ringscope_test(channel_sets_tests ringscope_app)
target_sources(channel_sets_tests PRIVATE ../engine/fakes.cpp ../cli/program.cpp)
add_dependencies(channel_sets_tests ringscope)
target_compile_definitions(channel_sets_tests PRIVATE RINGSCOPE_PROGRAM="$<TARGET_FILE:ringscope>")
