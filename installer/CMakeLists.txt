# What is installed, in three components, and the packages that CPack makes of them.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS vernier COMPONENT cli)
install(FILES ../README.md DESTINATION ${data}/doc/vernier COMPONENT cli)
install(DIRECTORY ../docs DESTINATION ${data}/doc/vernier COMPONENT cli PATTERN retake EXCLUDE)
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(OUTPUT vernier.1 vernier.bash DEPENDS vernier
        COMMAND vernier --manual > vernier.1 COMMAND vernier --completion > vernier.bash)
    add_custom_target(manual ALL DEPENDS vernier.1 vernier.bash)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vernier.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT cli)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/vernier.bash DESTINATION ${data}/bash-completion/completions
        RENAME vernier COMPONENT cli)
endif()

if(VERNIER_WORKBENCH)
    install(TARGETS vernier-workbench COMPONENT workbench)
    install(FILES ../resources/vernier-workbench.desktop DESTINATION ${data}/applications COMPONENT workbench)
    install(FILES ../resources/icons/vernier.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT workbench)
    install(FILES workbench-copyright DESTINATION ${data}/doc/vernier-workbench RENAME copyright COMPONENT workbench)
endif()

# For find_package(Vernier).
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Vernier)
install(TARGETS vernier_shared EXPORT Vernier LIBRARY COMPONENT development FILE_SET HEADERS COMPONENT development)
install(EXPORT Vernier NAMESPACE Vernier:: FILE VernierConfig.cmake DESTINATION ${package} COMPONENT development)
write_basic_package_version_file(VernierConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/VernierConfigVersion.cmake DESTINATION ${package} COMPONENT development)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME vernier)
set(CPACK_PACKAGE_CONTACT "The Vernier project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME vernier-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is named here is loaded on demand, or run, and so is not among the libraries that are found by themselves.
set(CPACK_DEBIAN_CLI_PACKAGE_NAME vernier)
set(CPACK_DEBIAN_CLI_DESCRIPTION "The command line, which needs no display and no Qt.")
set(CPACK_DEBIAN_CLI_PACKAGE_RECOMMENDS "ca-certificates, libopenblas0-pthread")
set(CPACK_DEBIAN_CLI_PACKAGE_SUGGESTS "bash-completion, dataset-fashion-mnist, libvulkan1, mesa-vulkan-drivers, openmpi-bin")
set(CPACK_DEBIAN_WORKBENCH_PACKAGE_NAME vernier-workbench)
set(CPACK_DEBIAN_WORKBENCH_DESCRIPTION "The desktop workbench. It links QCustomPlot, and so is under the GPL-3.")
set(CPACK_DEBIAN_WORKBENCH_PACKAGE_DEPENDS "vernier (= ${PROJECT_VERSION}), fonts-dejavu-core, graphviz, qt6-qpa-plugins")
set(CPACK_DEBIAN_WORKBENCH_PACKAGE_RECOMMENDS "fonts-wqy-microhei, qt6-translations-l10n, qt6-wayland")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libvernier-dev)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The C++ modelling library, with its headers and its CMake package.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
include(CPack)
