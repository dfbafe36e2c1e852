find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

ringscope_sources(support ${CMAKE_CURRENT_SOURCE_DIR}/support)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC ringscope_core GTest::gtest rapidcheck)

# One GoogleTest program from the calling folder's sources, linked with the given libraries.
function(ringscope_test name)
  ringscope_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support GTest::gtest_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "RC_PARAMS=seed=1;RINGSCOPE_SHARED=${PROJECT_SOURCE_DIR}/../shared")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
