#include "maps/base/lru.h"
#include "tests/support/unit.h"

static const yard_stop never = {0};

static void release_nothing(void *item)
{
    (void)item;
}

static void start(yard_lru *lru, size_t item_count)
{
    *lru = (yard_lru){.item_size = sizeof(yard_lru_item),
                      .release = release_nothing,
                      .budget_bytes = item_count * sizeof(yard_lru_item)};
    yard_lru_init(lru);
}

/* True if the item was there already. */
static bool use(yard_lru *lru, uint64_t key)
{
    yard_lru_item *item;
    yard_lru_lock(lru);
    assert_int_equal(yard_lru_acquire(lru, (yard_hash){key, 0}, never, &item), YARD_OK);
    bool was_built = item->is_built;
    if (!was_built)
        yard_lru_finish(lru, item, YARD_OK);
    yard_lru_unpin(lru, item, true);
    yard_lru_trim_and_unlock(lru);
    return was_built;
}

static yard_lru_item *begin_building(yard_lru *lru, uint64_t key)
{
    yard_lru_item *item;
    yard_lru_lock(lru);
    assert_int_equal(yard_lru_acquire(lru, (yard_hash){key, 0}, never, &item), YARD_OK);
    yard_lru_unlock(lru);
    return item;
}

static void the_least_recently_used_goes_first(NO_STATE)
{
    yard_lru lru;
    start(&lru, 2);
    assert_false(use(&lru, 1) || use(&lru, 2));
    assert_true(use(&lru, 1));
    assert_false(use(&lru, 3));
    assert_true(use(&lru, 1));
    assert_false(use(&lru, 2));
    yard_lru_destroy(&lru);
}

static bool stop_at_third_check(void *context)
{
    return ++*(int *)context == 3;
}

static void a_wait_ends_when_its_caller_says_so(NO_STATE)
{
    yard_lru lru;
    start(&lru, 2);
    yard_lru_item *unfinished = begin_building(&lru, 1);
    yard_lru_item *item;
    int checks = 0;
    yard_lru_lock(&lru);
    yard_stop stop = {stop_at_third_check, &checks};
    assert_int_equal(yard_lru_acquire(&lru, (yard_hash){1, 0}, stop, &item), YARD_STOPPED);
    assert_int_equal(checks, 3);
    yard_lru_finish(&lru, unfinished, YARD_OK);
    yard_lru_unpin(&lru, unfinished, true);
    yard_lru_unlock(&lru);
    assert_true(use(&lru, 1));
    yard_lru_destroy(&lru);
}

typedef struct {
    yard_lru lru;
    yard_lru_item *unfinished;
} failing_build;

/* Stands for the builder's thread, whose deadline passes while another waits. */
static bool fail_the_build(void *context)
{
    failing_build *build = context;
    yard_lru_lock(&build->lru);
    yard_lru_finish(&build->lru, build->unfinished, YARD_STOPPED);
    yard_lru_trim_and_unlock(&build->lru);
    return false;
}

static void a_waiter_builds_what_another_failed_to(NO_STATE)
{
    failing_build build;
    start(&build.lru, 2);
    build.unfinished = begin_building(&build.lru, 1);
    yard_lru_item *item;
    yard_lru_lock(&build.lru);
    yard_stop stop = {fail_the_build, &build};
    assert_int_equal(yard_lru_acquire(&build.lru, (yard_hash){1, 0}, stop, &item), YARD_OK);
    assert_false(item->is_built || item->has_failed);
    yard_lru_finish(&build.lru, item, YARD_ERR_NOMEM);
    yard_lru_trim_and_unlock(&build.lru);
    assert_false(yard_lru_evict(&build.lru, 1));
    yard_lru_destroy(&build.lru);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(a_wait_ends_when_its_caller_says_so),
        cmocka_unit_test(a_waiter_builds_what_another_failed_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
