pathyard_unit_test(settings yard_config)
target_compile_definitions(test_settings PRIVATE
                           EXAMPLE_FILE="${PROJECT_SOURCE_DIR}/config/pathyard.example.yaml")
