pkg_check_modules(YAML REQUIRED IMPORTED_TARGET jansson yaml-0.1)

# A target of its own, so that the settings need none of the map readers.
add_library(yard_yaml STATIC document.c)
target_link_libraries(yard_yaml PRIVATE yard_maps PkgConfig::YAML)
pathyard_strict(yard_yaml)
