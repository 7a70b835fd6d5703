add_executable(generate_schema generate.c)
target_link_libraries(generate_schema PRIVATE yard_workers)

set(generate "'$<TARGET_FILE:generate_schema>' '${CMAKE_CURRENT_SOURCE_DIR}/rules.json'")
set(committed "'${PROJECT_SOURCE_DIR}/docs/schemas/request.schema.json'")
add_custom_target(schema COMMAND sh -c "${generate} > ${committed}" DEPENDS generate_schema VERBATIM)
add_test(NAME schema_is_current
         COMMAND sh -c "${generate} | diff ${committed} - || ! echo 'Build the target schema.'")
set_tests_properties(schema_is_current PROPERTIES LABELS unit)
