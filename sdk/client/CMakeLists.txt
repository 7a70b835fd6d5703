pkg_check_modules(CLIENT REQUIRED IMPORTED_TARGET GLOBAL jansson hiredis zlib)

# The program links the objects, since it also uses what the library does not export.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(yard_client OBJECT ${sources})
target_include_directories(yard_client PUBLIC ${PROJECT_SOURCE_DIR}/sdk/include)
target_link_libraries(yard_client PUBLIC yard_queue PkgConfig::CLIENT Threads::Threads m)
pathyard_strict(yard_client)

add_library(pathyard_client SHARED)
target_link_libraries(pathyard_client PRIVATE yard_client)
pathyard_install_library(pathyard_client client "Pathyard's client for game servers")
