add_executable(read_benchmark read_benchmark.cpp)
target_link_libraries(read_benchmark PRIVATE ringscope_core TIFF::TIFF)
