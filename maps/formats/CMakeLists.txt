pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET expat jansson libpng libzstd zlib)

add_subdirectory(yaml)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX ^yaml/)
add_library(yard_formats STATIC ${sources})
target_link_libraries(yard_formats PUBLIC yard_maps PkgConfig::FORMATS PRIVATE yard_yaml)
pathyard_strict(yard_formats)
