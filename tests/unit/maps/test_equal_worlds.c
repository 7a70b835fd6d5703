/* Equal worlds share their memory, however they were made. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "maps/world/archive/archive.h"
#include "maps/world/snapshot_internal.h"
#include "tests/support/must.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static yard_snapshot *edited_world(uint64_t seed)
{
    rng random = {seed};
    yard_snapshot *world = simulated_world(LAND_ROOMS, (yard_rect){0, 0, 100, 70}, &random);
    for (int i = 0; i < 6; i++) {
        simulate_edit(&world, &random);
        char name[16];
        snprintf(name, sizeof name, "hut-%d", i);
        const yard_feature hut = {.traits = {.kind = YARD_AREA, .area.blocks = 1}, .name = name};
        const yard_change place = {
            .shape.rect = {i * 15, i * 10, 9, 9}, .action = YARD_PLACE, .feature = &hut};
        yard_snapshot *before = world;
        MUST(yard_snapshot_edit(before, &place, 1, &world, NULL));
        yard_snapshot_release(before);
    }
    return world;
}

static bool share_trees(const yard_snapshot *a, const yard_snapshot *b)
{
    return a->layers.terrain == b->layers.terrain && a->layers.overlay == b->layers.overlay &&
           a->layers.features[YARD_AREA] == b->layers.features[YARD_AREA];
}

static void worlds_that_are_made_apart_or_read_back_share(NO_STATE)
{
    yard_snapshot *worlds[4] = {edited_world(1), edited_world(1), edited_world(2)};
    yard_archive archive = {0};
    MUST(yard_archive_write(worlds, 1, &archive));
    MUST(yard_archive_read(archive.items, archive.count, &worlds[3], 1));
    assert_non_null(worlds[0]->layers.overlay);
    assert_true(share_trees(worlds[0], worlds[1]));
    assert_false(share_trees(worlds[0], worlds[2]));
    assert_true(share_trees(worlds[0], worlds[3]));
    /* History is accounted for by this, so it must not depend on what else a worker holds. */
    assert_int_equal(yard_snapshot_added_bytes(worlds[0]), yard_snapshot_added_bytes(worlds[1]));
    for (size_t i = 0; i < YARD_COUNT_OF(worlds); i++)
        yard_snapshot_release(worlds[i]);
    free(archive.items);
}

static void *make_and_drop(void *expected)
{
    for (int i = 0; i < 100; i++) {
        yard_snapshot *world = edited_world(3);
        bool is_right = yard_hash_equal(yard_snapshot_hash(world), *(yard_hash *)expected);
        yard_snapshot_release(world);
        if (!is_right)
            return NULL;
    }
    return expected;
}

static void threads_make_and_drop_the_same_nodes(NO_STATE)
{
    yard_snapshot *world = edited_world(3);
    yard_hash expected = yard_snapshot_hash(world);
    yard_snapshot_release(world);
    pthread_t threads[4];
    for (size_t i = 0; i < YARD_COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, make_and_drop, &expected), 0);
    for (size_t i = 0; i < YARD_COUNT_OF(threads); i++) {
        void *outcome;
        pthread_join(threads[i], &outcome);
        assert_non_null(outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worlds_that_are_made_apart_or_read_back_share),
        cmocka_unit_test(threads_make_and_drop_the_same_nodes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
