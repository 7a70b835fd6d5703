# How everything is compiled. It is here so that the engine can also be built alone.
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
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<BOOL:${PATHYARD_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
include_directories(${CMAKE_CURRENT_LIST_DIR}/..)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# For sources that pass points by value. GCC joins a point's halves by storing each and loading both,
# which stalls the processor for longer than the function takes.
function(pathyard_scalar_points)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
endfunction()

# The product is held to stricter warnings than its tests.
function(pathyard_strict target)
  target_compile_options(${target} PRIVATE -Wpedantic -Wconversion -Wmissing-prototypes -Wformat=2
                                           -Wundef -Wvla -Wwrite-strings -Wmissing-field-initializers)
endfunction()
