pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET openssl>=3)

# Each Lua file becomes a C string; see scripts.h.
file(GLOB scripts CONFIGURE_DEPENDS scripts/*.lua)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  string(TOUPPER ${name} name)
  file(READ ${script} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND script_sources "#define YARD_LUA_${name} \"${escaped}\"\n")
endforeach()
file(GENERATE OUTPUT script_sources.h CONTENT "${script_sources}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(yard_queue STATIC ${sources})
target_include_directories(yard_queue PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(yard_queue PRIVATE PkgConfig::HIREDIS PkgConfig::OPENSSL)
pathyard_strict(yard_queue)
target_compile_options(yard_queue PRIVATE -Wno-overlength-strings)

add_subdirectory(client)
