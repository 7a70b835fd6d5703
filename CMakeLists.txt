cmake_minimum_required(VERSION 3.20)
project(pathyard VERSION 0.2.0 DESCRIPTION "A pathfinding service for games" LANGUAGES C)

option(PATHYARD_ENGINE_ONLY "Build only the engine library, which needs nothing of Redis" OFF)
option(PATHYARD_TESTS "Build the tests (needs cmocka)" OFF)
option(PATHYARD_BENCH "Build the benchmarks (needs libtcod)" OFF)
option(PATHYARD_FUZZ "Build the fuzz targets in place of the tests (needs Clang)" OFF)
option(PATHYARD_WERROR "Treat warnings as errors" OFF)
set(PATHYARD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(GNUInstallDirs)
include(maps/compiler.cmake)
add_compile_definitions(PATHYARD_VERSION="${PROJECT_VERSION}")
if(PATHYARD_SANITIZE)
  add_compile_options(-fsanitize=${PATHYARD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=${PATHYARD_SANITIZE})
  # Clang's check also refuses NULL + 0, the end of an empty array. GCC's has all the rest of it.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-fno-sanitize=pointer-overflow>)
endif()

if(PATHYARD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# One target a folder. Dependencies point one way: service -> sdk -> workers -> queue -> maps.
add_subdirectory(maps)
add_subdirectory(maps/formats)
add_subdirectory(workers)
add_subdirectory(sdk)
if(PATHYARD_ENGINE_ONLY)
  return()
endif()
add_subdirectory(queue)
add_subdirectory(config)
add_subdirectory(service)
add_subdirectory(deploy)

if(PATHYARD_TESTS OR PATHYARD_BENCH OR PATHYARD_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
