include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS stowline EXPORT stowline INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS stowline_cli)
install(DIRECTORY include/stowline TYPE INCLUDE)

# The public headers need only the standard library, so the exported target is the whole package.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/stowline)
install(EXPORT stowline NAMESPACE stowline:: FILE stowline-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(stowline-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/stowline-config-version.cmake DESTINATION ${package_folder})
