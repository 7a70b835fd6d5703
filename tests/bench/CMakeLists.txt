pkg_check_modules(TCOD REQUIRED IMPORTED_TARGET libtcod)

add_executable(pathyard-bench army.c bench.c fields.c floors.c goals.c jobs.c kinds.c main.c paths.c service.c tcod.c
  contrast.c coordinates.c costs.c crowds.c layers.c links.c diff.c discs.c march.c march_scale.c routes.c scale.c tactics.c
  estate.c guards.c headings.c jams.c match.c planner.c floor_fields.c smooth.c trips.c walkers.c worlds.c)
target_compile_definitions(pathyard-bench PRIVATE PATHYARD_PROGRAM="$<TARGET_FILE:pathyard>")
target_link_libraries(pathyard-bench PRIVATE yard_test_support yard_client yard_workers PkgConfig::TCOD)
set_target_properties(pathyard-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(pathyard-bench pathyard)
add_subdirectory(detour)
