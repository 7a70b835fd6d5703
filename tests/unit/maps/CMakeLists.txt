pathyard_unit_tests(yard_test_support)
set_property(TEST cache fields instances lru APPEND PROPERTY LABELS threads)
