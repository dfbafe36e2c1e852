ringscope_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(ringscope_core STATIC ${sources})
target_link_libraries(ringscope_core
  PUBLIC fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE opencv TIFF::TIFF pugixml::pugixml PkgConfig::GLib PkgConfig::LibZip PkgConfig::Aravis
          PkgConfig::GStreamer PkgConfig::FFmpeg PkgConfig::Gio PkgConfig::Pango PkgConfig::Lo PNG::PNG JPEG::JPEG)
target_compile_definitions(ringscope_core PUBLIC RINGSCOPE_VERSION="${PROJECT_VERSION}")
