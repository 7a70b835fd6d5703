# Debian's interpreter is the one that sees python3-redis and python3-pytest.
set(PATHYARD_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has redis and pytest")

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  string(REPLACE "test_" "integration_" name ${name})
  add_test(NAME ${name} COMMAND ${PATHYARD_PYTHON} -B -m pytest -q -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES LABELS integration TIMEOUT 900
                       ENVIRONMENT PATHYARD_BIN=${PROJECT_BINARY_DIR}/pathyard)
endforeach()
# These build other projects, or need a browser, other shells or Node.
set_property(TEST integration_browser integration_manual integration_node integration_package
             integration_standalone
             APPEND PROPERTY LABELS extra)

add_executable(client_driver client_driver.c)
target_link_libraries(client_driver PRIVATE Pathyard::client)

# It is loaded into redis-server too, which has no sanitizer.
add_library(simulated_disk MODULE simulated_disk.c)
target_compile_options(simulated_disk PRIVATE -fno-sanitize=all)
target_link_options(simulated_disk PRIVATE -fno-sanitize=all)
target_link_libraries(simulated_disk PRIVATE ${CMAKE_DL_LIBS})
