file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(yard_test_support STATIC ${sources})
target_link_libraries(yard_test_support PUBLIC yard_maps yard_formats)
