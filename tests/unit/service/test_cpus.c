#include "service/base/cpus.h"
#include "tests/support/unit.h"

static void the_tightest_quota_counts_and_is_rounded_up(NO_STATE)
{
    assert_int_equal(yard_cgroup_cpu_limit(GROUPS, "/pod/container"), 3);
    assert_int_equal(yard_cgroup_cpu_limit(GROUPS, "/old"), 1);
    assert_int_equal(yard_cgroup_cpu_limit(GROUPS, "/unlimited"), 0);
    assert_int_equal(yard_cgroup_cpu_limit(GROUPS "/pod", "/not/mounted/here"), 3);
}

static void the_tightest_memory_limit_counts(NO_STATE)
{
    assert_int_equal(yard_cgroup_memory_limit(GROUPS, "/pod/container"), 8589934592);
    assert_int_equal(yard_cgroup_memory_limit(GROUPS, "/old"), 536870912);
    assert_int_equal(yard_cgroup_memory_limit(GROUPS, "/unlimited"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_quota_counts_and_is_rounded_up),
        cmocka_unit_test(the_tightest_memory_limit_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
