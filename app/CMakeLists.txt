ringscope_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(ringscope_app STATIC ${sources})
target_link_libraries(ringscope_app PUBLIC ringscope_core ringscope_gpu ringscope_ui PRIVATE CLI11::CLI11 opencv)

add_executable(ringscope main.cpp)
target_link_libraries(ringscope PRIVATE ringscope_app)
