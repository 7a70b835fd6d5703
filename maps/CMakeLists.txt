# The engine. `cmake -S maps` builds it alone, with only a C compiler and xxHash.
cmake_minimum_required(VERSION 3.20)
if(NOT PROJECT_NAME)
  project(pathyard_maps LANGUAGES C)
  include(compiler.cmake)
endif()

pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX ^formats/)
add_library(yard_maps STATIC ${sources})
target_link_libraries(yard_maps PUBLIC Threads::Threads m PRIVATE PkgConfig::XXHASH)
pathyard_strict(yard_maps)

pathyard_scalar_points(
  nav/clearance.c nav/collider.c nav/line.c nav/point_sweep.c nav/surface_disc.c
  nav/surface_line.c nav/wall_distance.c query/path/ends.c query/path/output.c query/path/place.c
  search/access.c search/smooth.c search/stop_short.c search/smoothing/funnel.c
  search/smoothing/thin.c)
