ringscope_test(imagej_tests)
target_compile_definitions(imagej_tests PRIVATE IMAGEJ_ORACLE="${CMAKE_CURRENT_SOURCE_DIR}/Oracle.java")
