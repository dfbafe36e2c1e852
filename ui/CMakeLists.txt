ringscope_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(ringscope_ui STATIC ${sources})
set_target_properties(ringscope_ui PROPERTIES AUTOMOC ON)
target_link_libraries(ringscope_ui
  PUBLIC ringscope_core Qt6::Widgets Qt6::OpenGLWidgets Qt6::PrintSupport Qt6::DBus ${QCUSTOMPLOT_LIBRARY}
  PRIVATE ringscope_resources)
target_compile_definitions(ringscope_ui PUBLIC QCUSTOMPLOT_USE_LIBRARY)
