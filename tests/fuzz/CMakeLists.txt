# Each NAME_fuzz.cpp is a libFuzzer program, and NAME.dict holds words for it. They need clang.
file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzz.cpp)
if(NOT RINGSCOPE_FUZZ)
  # Never built; it puts them in the compilation database, for clang-tidy.
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
  target_link_libraries(fuzzers PRIVATE ringscope_core)
  set_target_properties(fuzzers PROPERTIES UNITY_BUILD OFF)
  return()
endif()

# Only the parsers are instrumented, which builds in a fraction of the time of the whole core.
foreach(folder analysis base frame rois sources/files threads)
  ringscope_sources(found ${PROJECT_SOURCE_DIR}/core/${folder})
  list(APPEND parsers ${found})
endforeach()
foreach(name read_image formats/array formats/binary_file formats/cine formats/frame_reader formats/npy)
  list(APPEND parsers ${PROJECT_SOURCE_DIR}/core/sources/${name}.cpp)
endforeach()
list(APPEND parsers ${PROJECT_SOURCE_DIR}/core/bridge/messages.cpp
                    ${PROJECT_SOURCE_DIR}/core/sources/camera_property.cpp)
add_library(fuzzed_core STATIC ${parsers})
# The reader of folders asks which files are Ringscope's own.
add_library(fuzzed_names STATIC ${PROJECT_SOURCE_DIR}/core/files/stack_files.cpp)
target_link_libraries(fuzzed_names PUBLIC fuzzed_core)
target_link_libraries(fuzzed_core PUBLIC fuzzed_names $<TARGET_PROPERTY:ringscope_core,LINK_LIBRARIES>)
target_compile_options(fuzzed_core PUBLIC -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
foreach(source ${fuzzers})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzed_core -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
