# A cell that is written with two numbers is on floor 0.
add_compile_options(-Wno-missing-field-initializers)

add_subdirectory(support)

if(PATHYARD_FUZZ)
  add_subdirectory(fuzz)
elseif(PATHYARD_TESTS)
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

  # pathyard_unit_test(NAME LIBRARY...) builds test_NAME.c and registers it.
  function(pathyard_unit_test name)
    add_executable(test_${name} test_${name}.c)
    target_link_libraries(test_${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 1800)
  endfunction()

  # The same for every test_*.c of the folder.
  function(pathyard_unit_tests)
    file(GLOB sources CONFIGURE_DEPENDS test_*.c)
    foreach(source IN LISTS sources)
      string(REGEX REPLACE ".*/test_(.*)\\.c$" "\\1" name ${source})
      pathyard_unit_test(${name} ${ARGN})
    endforeach()
  endfunction()

  foreach(area IN ITEMS maps formats queue workers sdk config service)
    add_subdirectory(unit/${area})
  endforeach()
  add_subdirectory(${PROJECT_SOURCE_DIR}/sdk/examples ${PROJECT_BINARY_DIR}/examples)
  pathyard_strict(match)
  pathyard_strict(shard)
  pathyard_strict(walker)
  add_subdirectory(schema)
  add_subdirectory(integration)
endif()

if(PATHYARD_BENCH)
  add_subdirectory(bench)
endif()
