find_package(Qt6 REQUIRED COMPONENTS Test)
ringscope_window_test(motion_window_tests ringscope_app Qt6::Test)
target_sources(motion_window_tests PRIVATE ../window/live_window.cpp ../window/main.cpp)
