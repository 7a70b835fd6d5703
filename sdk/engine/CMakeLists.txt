add_library(pathyard_engine SHARED crowd.c engine.c handle.c march.c path.c replicate.c)
target_link_libraries(pathyard_engine PRIVATE yard_workers yard_formats)
# None of the Redis code is drawn in, so the library does not need hiredis.
target_link_options(pathyard_engine PRIVATE LINKER:--as-needed)
pathyard_strict(pathyard_engine)
pathyard_install_library(pathyard_engine engine "Pathyard's pathfinding with no Redis")
