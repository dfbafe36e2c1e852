ringscope_test(files_tests TIFF::TIFF opencv)
target_compile_definitions(files_tests PRIVATE RINGSCOPE_FILES_TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
