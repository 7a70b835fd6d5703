pathyard_unit_test(requests yard_workers yard_test_support)
pathyard_unit_test(replica yard_workers yard_test_support)
pathyard_unit_test(engine Pathyard::engine yard_test_support)
set_property(TEST engine APPEND PROPERTY LABELS threads)
