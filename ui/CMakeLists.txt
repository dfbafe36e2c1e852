ringscope_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(ringscope_ui STATIC ${sources})
set_target_properties(ringscope_ui PROPERTIES AUTOMOC ON)
target_link_libraries(ringscope_ui
  PUBLIC ringscope_core Qt6::Widgets Qt6::OpenGLWidgets Qt6::PrintSupport Qt6::DBus ${QCUSTOMPLOT_LIBRARY}
  PRIVATE ringscope_resources)
# Qt's keyword `slots` would swallow Pipeline::slots; QCustomPlot's header needs `signals`.
target_compile_definitions(ringscope_ui
  PUBLIC QCUSTOMPLOT_USE_LIBRARY QT_NO_SIGNALS_SLOTS_KEYWORDS
  PRIVATE signals=Q_SIGNALS)
