include(GNUInstallDirs)

set(RINGSCOPE_MAINTAINER "The Ringscope authors <maintainers@ringscope.invalid>"
    CACHE STRING "The Maintainer field of the .deb")

# Debian wants a changelog, and it and the manual page compressed.
string(TIMESTAMP now "%s" UTC)
execute_process(COMMAND date --rfc-email --utc --date=@${now} OUTPUT_VARIABLE package_date
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
foreach(name changelog ringscope.1)
  configure_file(${name}.in ${name} @ONLY)
  execute_process(COMMAND gzip --best --no-name --force --keep ${CMAKE_CURRENT_BINARY_DIR}/${name}
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
file(READ ${PROJECT_SOURCE_DIR}/LICENSE licence_text)
configure_file(copyright.in copyright @ONLY)

# Whatever the builder's umask.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS ringscope)
install(FILES ringscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES 70-ringscope.rules DESTINATION lib/udev/rules.d)  # udev does not look in lib/ARCH.
install(FILES org.ringscope.Ringscope.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/ringscope.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ringscope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/copyright ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS ${CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS})
set(CPACK_PACKAGE_CONTACT ${RINGSCOPE_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "live camera viewer with GPU processing and true timings")
set(CPACK_PACKAGE_DESCRIPTION
"Ringscope shows a scientific camera or a recording live, processed with
OpenCL: difference, dF/F, laser speckle contrast, histograms and ROI traces.
It records raw frames as TIFF, and says where each millisecond goes.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# PoCL itself, not "any driver": a GPU's driver satisfies that even on a machine without the GPU.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "pocl-opencl-icd, qt6-qpa-plugins")
# Debian 13 has no intel-opencl-icd, so Intel's GPUs get Mesa's driver there.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "qt6-wayland, gstreamer1.0-plugins-base, gstreamer1.0-plugins-good, intel-opencl-icd | mesa-opencl-icd, \
python3, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nvidia-opencl-icd, python3-venv")
include(CPack)
