foreach(name IN ITEMS snapshot archive paths cache published)
  pathyard_unit_test(${name} yard_test_support)
endforeach()
set_property(TEST cache APPEND PROPERTY LABELS threads)
