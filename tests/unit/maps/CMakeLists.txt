pathyard_unit_tests(yard_test_support)
set_property(TEST cache fields lru APPEND PROPERTY LABELS threads)
