include(CMakePackageConfigHelpers)
include(library.cmake)

add_subdirectory(engine)
if(NOT PATHYARD_ENGINE_ONLY)
  add_subdirectory(client)
endif()

install(DIRECTORY include/pathyard DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

# find_package(Pathyard), for every library that went through pathyard_install_library.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Pathyard)
write_basic_package_version_file(PathyardConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Pathyard NAMESPACE Pathyard:: FILE PathyardConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/PathyardConfigVersion.cmake DESTINATION ${package_folder})
