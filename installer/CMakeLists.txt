include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS vernier COMPONENT cli)
if(VERNIER_WORKBENCH)
    install(TARGETS vernier-workbench COMPONENT workbench)
endif()

# For find_package(Vernier).
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Vernier)
install(TARGETS vernier_shared EXPORT Vernier LIBRARY COMPONENT development FILE_SET HEADERS COMPONENT development)
install(EXPORT Vernier NAMESPACE Vernier:: FILE VernierConfig.cmake DESTINATION ${package} COMPONENT development)
write_basic_package_version_file(VernierConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/VernierConfigVersion.cmake DESTINATION ${package} COMPONENT development)
