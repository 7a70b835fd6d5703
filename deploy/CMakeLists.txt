# `cmake --install` and the Debian packages.
install(TARGETS pathyard)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/config/pathyard.example.yaml
              alerts.yaml
        DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/sdk/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
# The manual's links to ../sdk/examples then work where it is installed.
file(CREATE_LINK docs ${CMAKE_CURRENT_BINARY_DIR}/sdk SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/sdk DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES pathyard.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Pathyard")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_RECOMMENDS "redis-server (>= 5:7.0), ca-certificates")
# The baker is a package of its own, so that a worker's image needs none of its libraries.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME pathyard)
set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_SUGGESTS pathyard-bake)
set(CPACK_DEBIAN_BAKE_DESCRIPTION "Bakes OBJ, glTF and GLB levels into worlds for pathyard.")
include(CPack)
