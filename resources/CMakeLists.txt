add_library(ringscope_resources STATIC ringscope.qrc)
set_target_properties(ringscope_resources PROPERTIES AUTORCC ON LINKER_LANGUAGE CXX)
target_link_libraries(ringscope_resources PUBLIC Qt6::Core)
