# Every test_*.py in this folder, with pytest. They drive the program from outside, so the sanitizers' builds
# leave them out.
if(RINGSCOPE_SANITIZE)
  return()
endif()
add_test(NAME python_tests COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR})
set_tests_properties(python_tests PROPERTIES TIMEOUT 900 ENVIRONMENT "${test_environment}"
                                             RESOURCE_LOCK display)
