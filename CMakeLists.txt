cmake_minimum_required(VERSION 3.20)
project(pathyard VERSION 0.2.0 DESCRIPTION "A pathfinding service for games" LANGUAGES C)

option(PATHYARD_TESTS "Build the tests (needs cmocka)" OFF)
option(PATHYARD_BENCH "Build the benchmarks (needs libtcod)" OFF)
option(PATHYARD_FUZZ "Build the fuzz targets in place of the tests (needs Clang)" OFF)
option(PATHYARD_WERROR "Treat warnings as errors" OFF)
set(PATHYARD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The same objects go into the program and the shared libraries, and are inlined as freely in both.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# Fused multiply-add would make results depend on the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes
                    $<$<BOOL:${PATHYARD_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE PATHYARD_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})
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

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# The product is held to stricter warnings than its tests.
function(pathyard_strict target)
  target_compile_options(${target} PRIVATE -Wpedantic -Wconversion -Wmissing-prototypes -Wformat=2
                                           -Wundef -Wvla -Wwrite-strings)
endfunction()

# One target a folder. Dependencies point one way: service -> sdk -> workers -> queue -> maps.
add_subdirectory(maps)
add_subdirectory(queue)
add_subdirectory(workers)
add_subdirectory(sdk)
add_subdirectory(config)
add_subdirectory(service)
add_subdirectory(deploy)

if(PATHYARD_TESTS OR PATHYARD_BENCH OR PATHYARD_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
