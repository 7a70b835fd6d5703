foreach(name IN ITEMS snapshot archive paths cache fields matrix repair published
                      strategy formation steer tables)
  pathyard_unit_test(${name} yard_test_support)
endforeach()
set_property(TEST cache fields APPEND PROPERTY LABELS threads)
