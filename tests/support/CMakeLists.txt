add_library(yard_test_support STATIC
  crowd.c field_check.c grid.c must.c path_check.c plane.c reference.c rig.c scenario.c
  simulated.c walker.c)
target_link_libraries(yard_test_support PUBLIC yard_maps yard_formats)
