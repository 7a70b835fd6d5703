pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
add_library(yard_workers STATIC ${sources})
target_link_libraries(yard_workers PUBLIC yard_maps yard_queue PkgConfig::JANSSON
                                   PRIVATE PkgConfig::ZSTD)
pathyard_strict(yard_workers)
