# Each NAME_fuzz.cpp is a libFuzzer program, and NAME.dict holds words for it. They need clang.
if(NOT RINGSCOPE_FUZZ)
  return()
endif()

# Only the parsers are instrumented, which builds in a fraction of the time of the whole core.
foreach(folder analysis base frame rois sources/files)
  ringscope_sources(found ${PROJECT_SOURCE_DIR}/core/${folder})
  list(APPEND parsers ${found})
endforeach()
add_library(fuzzed_core STATIC ${parsers} ${PROJECT_SOURCE_DIR}/core/sources/read_image.cpp)
target_link_libraries(fuzzed_core PUBLIC $<TARGET_PROPERTY:ringscope_core,LINK_LIBRARIES>)
target_compile_options(fuzzed_core PUBLIC -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzed_core -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
