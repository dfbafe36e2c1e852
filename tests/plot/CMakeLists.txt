find_package(Qt6 REQUIRED COMPONENTS Test)
ringscope_window_test(plot_tests ringscope_app Qt6::Test)
target_sources(plot_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/window/live_window.cpp
  ${PROJECT_SOURCE_DIR}/tests/window/main.cpp ${PROJECT_SOURCE_DIR}/tests/figure/pdf_reader.cpp)
