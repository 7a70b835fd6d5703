# The baker is a program of its own, so that nothing else links Assimp, Recast or the C++ library.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation)
find_library(RECAST_LIBRARY Recast)
pkg_check_modules(ASSIMP IMPORTED_TARGET assimp)
if(NOT (RECAST_INCLUDE_DIR AND RECAST_LIBRARY AND ASSIMP_FOUND))
  message(WARNING "pathyard-bake needs Recast and Assimp, and is left out. "
                  "deploy/install-packages.sh installs them; -DPATHYARD_BAKE=OFF hides this.")
  return()
endif()

add_library(yard_voxels OBJECT voxels.cpp)
target_include_directories(yard_voxels SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources main.c)
add_library(yard_baking STATIC ${sources})
target_link_libraries(yard_baking PRIVATE yard_voxels
                      PUBLIC yard_formats yard_engine PkgConfig::ASSIMP ${RECAST_LIBRARY})
pathyard_strict(yard_baking)

add_executable(pathyard-bake main.c)
target_link_libraries(pathyard-bake PRIVATE yard_baking)
set_target_properties(pathyard-bake PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
pathyard_strict(pathyard-bake)
install(TARGETS pathyard-bake COMPONENT bake)
