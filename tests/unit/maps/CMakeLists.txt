pathyard_unit_tests(yard_test_support)
set_property(TEST cache equal_worlds fields instances lru APPEND PROPERTY LABELS threads)
