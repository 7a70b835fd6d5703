#include "service/base/cpus.h"
#include "tests/support/unit.h"

static void the_tightest_quota_counts_and_is_rounded_up(NO_STATE)
{
    assert_int_equal(yard_cgroup_limit(GROUPS, "/pod/container", "cpu"), 3);
    assert_int_equal(yard_cgroup_limit(GROUPS, "/old", "cpu"), 1);
    assert_int_equal(yard_cgroup_limit(GROUPS, "/unlimited", "cpu"), 0);
    assert_int_equal(yard_cgroup_limit(GROUPS "/pod", "/not/mounted/here", "cpu"), 3);
}

static void the_tightest_memory_limit_counts(NO_STATE)
{
    assert_int_equal(yard_cgroup_limit(GROUPS, "/pod/container", "memory"), 8589934592);
    assert_int_equal(yard_cgroup_limit(GROUPS, "/old", "memory"), 536870912);
    assert_int_equal(yard_cgroup_limit(GROUPS, "/unlimited", "memory"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_quota_counts_and_is_rounded_up),
        cmocka_unit_test(the_tightest_memory_limit_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
