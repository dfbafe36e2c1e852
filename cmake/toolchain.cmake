find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${RINGSCOPE_WERROR}>:-Werror>)
# GCC's straight-line vectoriser drops the rounding from a pair of double-to-float-to-double conversions (seen
# in 12.2), and ImageJ's numbers depend on that rounding. Loops are still vectorised.
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-fno-tree-slp-vectorize>)
# In a unity build GCC takes every source for a header, in which a member of a local type would be a fault.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
# GCC 12 sees overlapping copies where a literal is added to a temporary string (its bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)
endif()
add_link_options(LINKER:--as-needed)
if(RINGSCOPE_SANITIZE)
  add_compile_options(-fsanitize=${RINGSCOPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RINGSCOPE_SANITIZE})
endif()
# Parsing Qt's and the standard library's headers is most of the cost of a small file, so batches are large.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
include_directories(${PROJECT_SOURCE_DIR})

# Sets `variable` to every source and header below `folder`: a new file needs no edit to the build.
function(ringscope_sources variable folder)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
