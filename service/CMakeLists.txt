pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)

add_executable(pathyard
  command.c cpus.c embedded.c http.c main.c map_file.c picture.c question.c scene.c serving.c
  session.c
  commands/demo.c commands/field.c commands/path.c commands/repair.c commands/serve.c
  commands/status.c commands/worlds.c)
target_link_libraries(pathyard PRIVATE yard_config yard_formats yard_workers PkgConfig::MICROHTTPD
                                       PkgConfig::PNG)
set_target_properties(pathyard PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
pathyard_strict(pathyard)
add_subdirectory(inspector)
