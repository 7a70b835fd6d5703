pathyard_unit_test(client Pathyard::client)
pathyard_unit_test(engine Pathyard::engine yard_test_support)
pathyard_unit_test(march Pathyard::engine yard_test_support)
pathyard_unit_test(options Pathyard::engine yard_workers yard_test_support)

pathyard_unit_test(determinism Pathyard::engine Threads::Threads)
target_sources(test_determinism PRIVATE workload.c)
set_property(TEST engine determinism APPEND PROPERTY LABELS threads)

# The library's objects are linked in, since --wrap does not reach into a shared library.
get_target_property(engine_libraries pathyard_engine LINK_LIBRARIES)
pathyard_unit_test(allocations ${engine_libraries})
target_sources(test_allocations PRIVATE workload.c $<TARGET_OBJECTS:pathyard_engine>)
target_include_directories(test_allocations PRIVATE
                           $<TARGET_PROPERTY:pathyard_engine,INTERFACE_INCLUDE_DIRECTORIES>)
foreach(function IN ITEMS malloc calloc realloc reallocarray strdup strndup)
  target_link_options(test_allocations PRIVATE LINKER:--wrap=${function})
endforeach()
