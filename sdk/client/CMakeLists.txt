pkg_check_modules(CLIENT REQUIRED IMPORTED_TARGET jansson hiredis)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(pathyard_client SHARED ${sources})
target_link_libraries(pathyard_client PRIVATE yard_queue PkgConfig::CLIENT Threads::Threads m)
pathyard_strict(pathyard_client)
pathyard_install_library(pathyard_client client "Pathyard's client for game servers")
