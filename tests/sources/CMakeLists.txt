ringscope_test(sources_tests opencv)
