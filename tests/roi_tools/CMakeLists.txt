find_package(Qt6 REQUIRED COMPONENTS Test)
ringscope_window_test(roi_tools_tests ringscope_ui ringscope_gpu Qt6::Test)
