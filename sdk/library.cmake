# Makes a SHARED target public: libpathyard-NAME.so, which exports only `pathyard_*`, with the header
# <pathyard/NAME.h>, the pkg-config module pathyard-NAME and the CMake target Pathyard::NAME.
# What it links must be PRIVATE.
function(pathyard_install_library target name description)
  set(exports ${PROJECT_SOURCE_DIR}/sdk/exports.map)
  add_library(Pathyard::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME pathyard-${name} EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})

  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sdk/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

  # Relative to the file itself, since the prefix may be chosen when installing.
  file(RELATIVE_PATH library_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/sdk/library.pc.in pathyard-${name}.pc @ONLY)

  install(TARGETS ${target} EXPORT Pathyard)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pathyard-${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
