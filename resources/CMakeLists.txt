# Qt's resource system serves these as ":/shaders/picture.frag" and so on.
add_library(ringscope_resources STATIC)
set_target_properties(ringscope_resources PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(ringscope_resources PUBLIC Qt6::Core)
qt_add_resources(ringscope_resources ringscope PREFIX "/" FILES shaders/picture.vert shaders/picture.frag)
