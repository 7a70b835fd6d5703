#include <stdlib.h>

#include "maps/world/archive/archive.h"
#include "tests/support/must.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static void worlds_come_back_as_they_were(NO_STATE)
{
    enum { WORLDS = 30 };
    rng random = {1};
    yard_snapshot *written[WORLDS];
    yard_snapshot *read[WORLDS];
    for (int i = 0; i < WORLDS; i++) {
        grid map = simulated_map(i % LAND_COUNT, simulated_bounds(140, &random), &random);
        written[i] = grid_to_snapshot(&map);
        simulate_edit(&written[i], &random);
        grid_destroy(&map);
    }
    yard_archive archive = {0};
    MUST(yard_archive_write(written, WORLDS, &archive));
    MUST(yard_archive_read(archive.items, archive.count, read, WORLDS));
    for (int i = 0; i < WORLDS; i++) {
        grid before = grid_from_snapshot(written[i]);
        grid after = grid_from_snapshot(read[i]);
        assert_memory_equal(&before.bounds, &after.bounds, sizeof before.bounds);
        assert_memory_equal(before.terrain, after.terrain, grid_area(&before));
        grid_destroy(&before);
        grid_destroy(&after);
        yard_snapshot_release(written[i]);
        yard_snapshot_release(read[i]);
    }
    free(archive.items);
}

static void forks_are_stored_once_and_damage_is_refused(NO_STATE)
{
    rng random = {2};
    grid map = simulated_map(LAND_RANDOM_COSTS, (yard_rect){0, 0, 70, 40}, &random);
    yard_snapshot *worlds[2] = {grid_to_snapshot(&map)};
    MUST(yard_snapshot_fork(worlds[0], &worlds[1]));
    yard_archive one = {0};
    yard_archive both = {0};
    MUST(yard_archive_write(worlds, 1, &one));
    MUST(yard_archive_write(worlds, 2, &both));
    assert_int_equal(both.count - one.count, (5 + 6) * sizeof(uint32_t));

    yard_snapshot *read;
    size_t format_1_size = one.count - (1 + 6) * sizeof(uint32_t);
    for (size_t size = 0; size < one.count; size += 7)
        if (size != format_1_size)
            assert_int_equal(yard_archive_read(one.items, size, &read, 1), YARD_ERR_INVALID);
    uint8_t *width = one.items + format_1_size - 3 * sizeof(uint32_t);
    *width = 130; /* more tiles than the tree has */
    assert_int_equal(yard_archive_read(one.items, one.count, &read, 1), YARD_ERR_INVALID);
    *width = 66; /* free cells outside the world */
    assert_int_equal(yard_archive_read(one.items, one.count, &read, 1), YARD_ERR_INVALID);

    free(one.items);
    free(both.items);
    yard_snapshot_release(worlds[0]);
    yard_snapshot_release(worlds[1]);
    grid_destroy(&map);
}

/* Which nodes the writer remembers depends on their references, and the bytes must not. */
static void other_holders_of_nodes_do_not_change_the_bytes(NO_STATE)
{
    enum { WORLDS = 8 };
    rng random = {3};
    yard_snapshot *worlds[WORLDS] = {
        simulated_world(LAND_ROOMS, (yard_rect){0, 0, 200, 150}, &random)};
    for (int i = 1; i < WORLDS; i++) {
        MUST(yard_snapshot_fork(worlds[i / 2], &worlds[i]));
        simulate_edit(&worlds[i], &random);
    }
    yard_archive alone = {0};
    yard_archive_plan plan;
    MUST(yard_archive_write(worlds, WORLDS, &alone));
    MUST(yard_archive_measure(worlds, WORLDS, &plan));
    assert_int_equal(plan.size, alone.count);

    yard_snapshot *others[WORLDS];
    MUST(yard_archive_read(alone.items, alone.count, others, WORLDS));
    for (int i = 0; i < WORLDS; i++)
        simulate_edit(&others[i], &random);
    yard_archive shared = {0};
    MUST(yard_archive_send(worlds, WORLDS, plan, yard_sink_appending_to(&shared)));
    assert_int_equal(shared.count, alone.count);
    assert_memory_equal(shared.items, alone.items, alone.count);

    for (int i = 0; i < WORLDS; i++) {
        yard_snapshot_release(worlds[i]);
        yard_snapshot_release(others[i]);
    }
    free(alone.items);
    free(shared.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worlds_come_back_as_they_were),
        cmocka_unit_test(forks_are_stored_once_and_damage_is_refused),
        cmocka_unit_test(other_holders_of_nodes_do_not_change_the_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
