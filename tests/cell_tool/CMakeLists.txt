find_package(Qt6 REQUIRED COMPONENTS Test)
ringscope_window_test(cell_tool_tests ringscope_app Qt6::Test)
target_sources(cell_tool_tests PRIVATE ../window/live_window.cpp ../window/main.cpp)
