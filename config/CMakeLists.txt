pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_library(yard_config STATIC file.c nearest.c settings.c table.c)
target_link_libraries(yard_config PRIVATE PkgConfig::YAML)
pathyard_strict(yard_config)
