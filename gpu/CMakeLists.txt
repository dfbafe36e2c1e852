ringscope_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(ringscope_gpu STATIC ${sources})
target_link_libraries(ringscope_gpu PUBLIC ringscope_core ringscope_kernels OpenCL::OpenCL)
