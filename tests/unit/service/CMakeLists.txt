pathyard_unit_test(cpus)
target_sources(test_cpus PRIVATE ${PROJECT_SOURCE_DIR}/service/base/cpus.c)
target_compile_definitions(test_cpus PRIVATE GROUPS="${PROJECT_SOURCE_DIR}/tests/fixtures/cgroups")
