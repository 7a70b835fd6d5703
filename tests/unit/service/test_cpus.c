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

static void the_default_memory_limit_follows_the_tightest_bound(NO_STATE)
{
    static const struct {
        yard_memory_bounds bounds;
        uint64_t for_redis, limit;
    } rows[] = {
        {{1600, 0, 0}, 0, 800},      {{1600, 1200, 0}, 0, 1200},  {{1600, UINT64_MAX, 0}, 0, 800},
        {{1600, 0, 0}, 800, 800},    {{1600, 0, 0}, 1000, 600},   {{1600, 400, 0}, 200, 200},
        {{1600, 400, 0}, 5000, 100}, {{1600, 1200, 600}, 0, 300},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        assert_int_equal(yard_default_memory_limit(rows[i].bounds, rows[i].for_redis),
                         rows[i].limit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_quota_counts_and_is_rounded_up),
        cmocka_unit_test(the_tightest_memory_limit_counts),
        cmocka_unit_test(the_default_memory_limit_follows_the_tightest_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
