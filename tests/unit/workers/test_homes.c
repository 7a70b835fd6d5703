/* The choice of a world's home, and what a worker plans to warm. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/unit.h"
#include "workers/runtime/warming/plan.h"

enum { WORLDS = 20000, MAX_MEMBERS = 8 };

static yard_member members[MAX_MEMBERS];

static yard_member_list serving(size_t count)
{
    for (size_t i = 0; i < MAX_MEMBERS; i++) {
        members[i] = (yard_member){.state = YARD_MEMBER_SERVING, .weight = 2};
        snprintf(members[i].name.text, sizeof members[i].name.text, "worker-%zu", i);
    }
    return (yard_member_list){members, count, count};
}

static yard_nav_use use_of(int world)
{
    yard_nav_use use = {.profile = {"default"}, .depth = YARD_NAV_HIERARCHY};
    snprintf(use.world.text, sizeof use.world.text, "instance-%d", world);
    return use;
}

static ptrdiff_t home_of(yard_member_list list, yard_member_states states, int world)
{
    return yard_home_among(&list, states, use_of(world).world.text) - members;
}

/* To within five standard deviations. */
static void assert_share(size_t count, double share)
{
    assert_true(fabs((double)count - WORLDS * share) < 5 * sqrt(WORLDS * share * (1 - share)));
}

static void assert_shares_follow_weights(yard_member_list list)
{
    size_t counts[MAX_MEMBERS] = {0};
    double total = 0;
    for (int world = 0; world < WORLDS; world++)
        counts[home_of(list, YARD_HOMES_NOW, world)]++;
    for (size_t i = 0; i < list.count; i++)
        total += members[i].weight;
    for (size_t i = 0; i < list.count; i++)
        assert_share(counts[i], members[i].weight / total);
}

static void equal_workers_get_equal_shares(NO_STATE)
{
    for (size_t count = 2; count <= MAX_MEMBERS; count += 3)
        assert_shares_follow_weights(serving(count));
}

static void shares_follow_the_weights(NO_STATE)
{
    yard_member_list list = serving(3);
    members[0].weight = 1;
    members[2].weight = 16;
    assert_shares_follow_weights(list);
}

static void a_worker_that_comes_or_goes_moves_only_its_share(NO_STATE)
{
    yard_member_list list = serving(5);
    const yard_member_state changes[] = {YARD_MEMBER_WARMING, YARD_MEMBER_LEAVING};
    for (size_t i = 0; i < YARD_COUNT_OF(changes); i++) {
        members[2].state = changes[i];
        size_t moved = 0;
        for (int world = 0; world < WORLDS; world++) {
            ptrdiff_t now = home_of(list, YARD_HOMES_NOW, world);
            ptrdiff_t next = home_of(list, YARD_HOMES_NEXT, world);
            if (now != next)
                assert_int_equal(changes[i] == YARD_MEMBER_WARMING ? next : now, 2);
            moved += now != next;
        }
        assert_share(moved, 0.2);
    }
}

static void workers_agree_whatever_the_order_of_their_lists(NO_STATE)
{
    serving(3);
    yard_homes homes[3];
    for (size_t i = 0; i < 3; i++) {
        yard_member_list own = {0};
        for (size_t k = 0; k < 3; k++)
            assert_true(YARD_PUSH(own, members[(i + k) % 3]));
        yard_homes_init(&homes[i], members[i].name);
        yard_token home;
        assert_false(yard_homes_is_elsewhere(&homes[i], "w", &home));
        yard_homes_update(&homes[i], &own);
    }
    for (int world = 0; world < 100; world++) {
        ptrdiff_t expected = home_of(serving(3), YARD_HOMES_NOW, world);
        for (ptrdiff_t i = 0; i < 3; i++) {
            yard_token home = members[i].name;
            assert_int_equal(yard_homes_is_elsewhere(&homes[i], use_of(world).world.text, &home),
                             i != expected);
            assert_string_equal(home.text, members[expected].name.text);
        }
    }
    for (size_t i = 0; i < 3; i++)
        yard_homes_destroy(&homes[i]);
}

static void a_new_worker_plans_its_share_and_what_all_serve(NO_STATE)
{
    enum { POPULAR = 20, SPREAD = 40, COUNT = 1000 };
    yard_member_list list = serving(4);
    members[3].state = YARD_MEMBER_WARMING;
    for (int popular = 0; popular < POPULAR; popular++) {
        yard_use_list uses = {0};
        for (int world = 0; world < COUNT; world++)
            assert_true(
                YARD_PUSH(uses, (yard_weighted_use){use_of(world), world == popular ? 500 : 1}));
        size_t expected = 0;
        for (int world = 0; world < COUNT; world++) {
            bool is_spread = world >= POPULAR && world < SPREAD;
            if (is_spread)
                assert_true(YARD_PUSH(uses, (yard_weighted_use){use_of(world), 1}));
            expected += world == popular || is_spread || home_of(list, YARD_HOMES_NEXT, world) == 3;
        }
        yard_plan_choose(&uses, &list, &members[3]);
        assert_int_equal(uses.count, expected);
        assert_string_equal(uses.items[0].use.world.text, use_of(popular).world.text);
        assert_true(uses.items[SPREAD - POPULAR].weight == 2);
        free(uses.items);
    }
}

static yard_use_list published(yard_working_set *set, uint64_t now_ms, size_t max_bytes)
{
    size_t size;
    char *text = yard_working_set_write(set, now_ms, max_bytes, &size);
    assert_true(size <= max_bytes);
    yard_use_list uses = {0};
    yard_use_list_read(&uses, (yard_bytes){text, size});
    free(text);
    return uses;
}

static void a_working_set_is_bounded_and_keeps_the_most_used(NO_STATE)
{
    yard_working_set set = {.lock = PTHREAD_MUTEX_INITIALIZER};
    const yard_nav_use busy = {{"a/b:c"}, {"tank"}, YARD_NAV_JUMPS, YARD_WITH_WALL_MARGIN};
    for (int i = 0; i < 8; i++)
        yard_working_set_note(&set, &busy, 0);
    for (int world = 0; world < 2 * YARD_MAX_USES; world++) {
        yard_nav_use use = use_of(world);
        yard_working_set_note(&set, &use, 0);
        assert_true(set.uses.count <= YARD_MAX_USES);
    }
    yard_use_list uses = published(&set, 60000, 1000);
    assert_in_range(uses.count, 20, 50);
    assert_memory_equal(&uses.items[0].use, &busy, sizeof busy);
    assert_true(uses.items[0].weight == 4);
    free(uses.items);

    uses = published(&set, YARD_USE_LIFE_MS + 1, 1000);
    assert_int_equal(uses.count, 1);
    free(uses.items);
    yard_working_set_destroy(&set);
}

static void reading_stops_at_a_bad_line(NO_STATE)
{
    const char *const bad[] = {
        "w\" p 0 0 1\n", "w p 9 0 1\n", "w p 0 -1 1\n", "w p 0 0 nan\n", "w p 0 0 1",
        "w p 0 0\n",     "\n"};
    for (size_t i = 0; i < YARD_COUNT_OF(bad); i++) {
        char text[64];
        snprintf(text, sizeof text, "good p 1 0 2.5\n%s", bad[i]);
        yard_use_list uses = {0};
        yard_use_list_read(&uses, yard_bytes_of(text));
        assert_int_equal(uses.count, 1);
        free(uses.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_workers_get_equal_shares),
        cmocka_unit_test(shares_follow_the_weights),
        cmocka_unit_test(a_worker_that_comes_or_goes_moves_only_its_share),
        cmocka_unit_test(workers_agree_whatever_the_order_of_their_lists),
        cmocka_unit_test(a_new_worker_plans_its_share_and_what_all_serve),
        cmocka_unit_test(a_working_set_is_bounded_and_keeps_the_most_used),
        cmocka_unit_test(reading_stops_at_a_bad_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
