pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
add_executable(pathyard ${sources})
target_link_libraries(pathyard PRIVATE yard_client yard_config yard_formats yard_workers PkgConfig::MICROHTTPD
                                       PkgConfig::PNG)
set_target_properties(pathyard PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
pathyard_strict(pathyard)
# See base/allocator.h.
foreach(function IN ITEMS malloc calloc realloc reallocarray strdup strndup free redisReaderGetReply
                          freeReplyObject)
  target_link_options(pathyard PRIVATE LINKER:--wrap=${function})
endforeach()
add_subdirectory(inspector)

# The program writes its own man page and completions, so that they match its commands and flags.
function(pathyard_install_output_of arguments file destination)
  add_custom_command(TARGET pathyard POST_BUILD COMMAND pathyard ${arguments} > ${file}
                     BYPRODUCTS ${file} VERBATIM)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination} ${ARGN})
endfunction()

# Other builds may be unable to run where they are made.
if(NOT (CMAKE_CROSSCOMPILING OR PATHYARD_SANITIZE OR PATHYARD_FUZZ))
  pathyard_install_output_of(manual pathyard.1 ${CMAKE_INSTALL_MANDIR}/man1)
  pathyard_install_output_of("completion;bash" pathyard.bash
                             ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME pathyard)
  pathyard_install_output_of("completion;zsh" _pathyard
                             ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  pathyard_install_output_of("completion;fish" pathyard.fish
                             ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()
