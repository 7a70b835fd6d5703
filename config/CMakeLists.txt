add_library(yard_config STATIC file.c nearest.c settings.c table.c)
target_link_libraries(yard_config PRIVATE yard_yaml)
pathyard_strict(yard_config)
