find_package(Qt6 REQUIRED COMPONENTS Test)
ringscope_window_test(trace_controls_tests ringscope_app Qt6::Test)
target_sources(trace_controls_tests PRIVATE ../window/live_window.cpp ../window/main.cpp)
