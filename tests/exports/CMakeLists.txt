ringscope_test(exports_tests opencv)
