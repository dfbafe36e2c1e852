ringscope_test(recording_tests TIFF::TIFF)
target_compile_definitions(recording_tests PRIVATE RINGSCOPE_RECORDING_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
