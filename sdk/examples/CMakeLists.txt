# This folder also builds by itself, against an installed Pathyard.
cmake_minimum_required(VERSION 3.20)
project(pathyard_examples LANGUAGES C)
if(NOT TARGET Pathyard::engine)
  find_package(Pathyard REQUIRED)
endif()

if(TARGET Pathyard::client)
  add_executable(shard shard.c)
  target_link_libraries(shard PRIVATE Pathyard::client)

  add_executable(match match.c)
  target_link_libraries(match PRIVATE Pathyard::client m)
endif()

add_executable(walker walker.c)
target_link_libraries(walker PRIVATE Pathyard::engine m)
