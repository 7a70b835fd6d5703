# The comparison with Detour is a program of its own, since it needs the baker's libraries.
find_library(DETOUR_LIBRARY Detour)
if(NOT (TARGET yard_baking AND DETOUR_LIBRARY))
  return()
endif()

add_executable(pathyard-bench-detour ../bench.c level.c main.c navmesh.cpp)
target_include_directories(pathyard-bench-detour SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
target_link_libraries(pathyard-bench-detour PRIVATE yard_baking yard_test_support ${DETOUR_LIBRARY})
set_target_properties(pathyard-bench-detour PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(pathyard-bench-detour pathyard-bake)
