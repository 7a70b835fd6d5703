pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET expat jansson libpng libzstd yaml-0.1 zlib)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(yard_formats STATIC ${sources})
target_link_libraries(yard_formats PUBLIC yard_maps PkgConfig::FORMATS)
pathyard_strict(yard_formats)
