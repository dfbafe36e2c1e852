find_package(Qt6 REQUIRED COMPONENTS Test)
ringscope_window_test(window_tests ringscope_app Qt6::Test)
add_dependencies(window_tests ringscope)
