pathyard_unit_tests(yard_test_support)
set_property(TEST cache fields APPEND PROPERTY LABELS threads)
