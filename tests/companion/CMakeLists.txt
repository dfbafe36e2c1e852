ringscope_test(companion_tests pugixml::pugixml)
target_sources(companion_tests PRIVATE ../recording/rig.cpp)
target_compile_definitions(companion_tests PRIVATE RINGSCOPE_COMPANION_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
