pathyard_unit_test(requests yard_engine yard_test_support)
pathyard_unit_test(replica yard_engine yard_test_support)
pathyard_unit_test(stored yard_engine PkgConfig::ZSTD)
target_compile_definitions(test_stored PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
