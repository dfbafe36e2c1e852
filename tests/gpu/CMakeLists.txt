ringscope_test(gpu_tests ringscope_gpu ${CMAKE_DL_LIBS})
