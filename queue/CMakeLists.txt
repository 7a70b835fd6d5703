pkg_check_modules(HIREDIS REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(OPENSSL QUIET IMPORTED_TARGET openssl)
# Only the one beside this hiredis will do, and its pkg-config file does not say where it is.
find_library(HIREDIS_TLS hiredis_ssl PATHS ${HIREDIS_LIBDIR} NO_DEFAULT_PATH)

# Each Lua script becomes a C string, after the files that it builds on.
function(embed_script)
  foreach(name IN ITEMS common ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scripts/${name}.lua)
    file(READ scripts/${name}.lua hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND script_sources "\"${escaped}\"")
  endforeach()
  set(script_sources "${script_sources},\n" PARENT_SCOPE)
endfunction()

# In the order of yard_script.
embed_script(join)
embed_script(inbox finish)
embed_script(inbox answer)
embed_script(reclaim)
embed_script(heartbeat)
embed_script(checkpoint)
embed_script(preload)
embed_script(skip)
embed_script(retry)
embed_script(shelf)
file(GENERATE OUTPUT script_sources.inc CONTENT "${script_sources}")

add_library(yard_queue STATIC
  admin.c command.c edits.c entries.c entry.c jobs.c ledger.c link.c member.c replies.c request.c
  shelf.c tls.c url.c)
target_include_directories(yard_queue PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(yard_queue PRIVATE PkgConfig::HIREDIS)
if(HIREDIS_TLS AND OPENSSL_FOUND)
  target_compile_definitions(yard_queue PRIVATE YARD_HAVE_TLS)
  target_link_libraries(yard_queue PRIVATE ${HIREDIS_TLS} PkgConfig::OPENSSL)
endif()
pathyard_strict(yard_queue)
target_compile_options(yard_queue PRIVATE -Wno-overlength-strings)

add_subdirectory(client)
