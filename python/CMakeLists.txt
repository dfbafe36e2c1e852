# The program that drives Micro-Manager's cameras is built into Ringscope as a zip file that Python can run.
# It is made while configuring, because core needs it and CMake has no rule for a source in another folder.
set(driver ${CMAKE_CURRENT_BINARY_DIR}/driver)
set(members __main__.py ringscope/__init__.py)
configure_file(start_driver.py ${driver}/__main__.py COPYONLY)
file(WRITE ${driver}/ringscope/__init__.py "")
foreach(module _error _wire _frame_sender _micro_manager)
  configure_file(ringscope/${module}.py ${driver}/ringscope/${module}.py COPYONLY)
  list(APPEND members ringscope/${module}.py)
endforeach()
execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ../driver.zip --format=zip "--mtime=2020-01-01 UTC" ${members}
                WORKING_DIRECTORY ${driver} COMMAND_ERROR_IS_FATAL ANY)
file(READ ${driver}.zip zip HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" zip "${zip}")
file(CONFIGURE OUTPUT driver_zip.cpp @ONLY CONTENT [[
#include <string_view>
namespace ringscope {
std::string_view micro_manager_driver_zip() {
    using namespace std::string_view_literals;
    return "@zip@"sv;
}
}
]])
add_library(ringscope_python_driver STATIC ${CMAKE_CURRENT_BINARY_DIR}/driver_zip.cpp)
target_link_libraries(ringscope_core PRIVATE ringscope_python_driver)

# This is where Debian's Python looks.
install(DIRECTORY ringscope DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples DESTINATION share/doc/ringscope PATTERN __pycache__ EXCLUDE)
