/* Instances of one map: their patched tables, and what the cache keeps of them when it is full. */
#include <pthread.h>
#include <stdio.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static const yard_cache_options roomy = {.budget_bytes = RIG_BUDGET_BYTES};
static const yard_rect bounds = {0, 0, 250, 220};

static void add_wall(yard_snapshot **world, rng *random)
{
    yard_absolute_cell at = rng_cell(random, bounds);
    edit_world(world, &(yard_change){.shape.rect = {at.x, at.y, 4, 4}}, 1);
}

static yard_snapshot *instance_of(const yard_snapshot *base, rng *random)
{
    yard_snapshot *instance;
    MUST(yard_snapshot_fork(base, &instance));
    for (int i = 0; i < 3; i++)
        add_wall(&instance, random);
    return instance;
}

typedef struct {
    size_t patches, renumbered, wide;
} census;

static void check_tables(const yard_cluster *kept, const yard_cluster *built, census *seen)
{
    uint32_t count = yard_boundary_total(&built->boundary);
    assert_int_equal(yard_boundary_total(&kept->boundary), count);
    assert_null(built->patch);
    size_t wrong = 0;
    for (uint32_t from = 0; from < count; from++) {
        yard_row_buffer buffer;
        yard_row row = yard_cluster_read_row(kept, from, &buffer);
        for (uint32_t to = 0; to < built->stride; to++) {
            uint32_t distance = yard_row_at(yard_cluster_row(built, from), to);
            wrong += yard_row_at(row, to) != distance ||
                     (to < count && yard_cluster_distance(kept, from, to) != distance);
        }
    }
    assert_int_equal(wrong, 0);
    seen->patches += kept->patch != NULL;
    seen->renumbered += kept->patch && kept->patch->is_renumbered;
    seen->wide += kept->patch && !kept->distances.is_narrow;
    for (int half = 0; built->halves[0] && half < 2; half++)
        check_tables(kept->halves[half], built->halves[half], seen);
}

/* A hash of the paths of a seed, which have ends in nearly every tile. */
static uint64_t fingerprint(const yard_nav_data *nav, uint64_t seed)
{
    yard_searcher *searcher = yard_searcher_create();
    rng random = {seed};
    uint64_t hash = 0;
    for (int i = 0; i < 60; i++) {
        yard_path_query query = {.from = rng_cell(&random, bounds)};
        query.goal.to = rng_cell(&random, bounds);
        yard_path path;
        yard_status status = yard_path_find(nav, searcher, &query, &path);
        hash = hash * 31 + path_fingerprint(status, &path);
    }
    yard_searcher_destroy(searcher);
    return hash;
}

static void check_against_a_rebuild(rig *kept, yard_snapshot *world, census *seen)
{
    rig_show(kept, world);
    rig fresh = rig_create(roomy);
    rig_show(&fresh, world);
    check_tables(kept->nav->hierarchy->root, fresh.nav->hierarchy->root, seen);
    assert_int_equal(fingerprint(kept->nav, 1), fingerprint(fresh.nav, 1));
    rig_destroy(&fresh);
}

static void patched_tables_equal_rebuilt_ones(NO_STATE)
{
    const land lands[] = {LAND_OPEN, LAND_SCATTERED_10, LAND_ROADS, LAND_RANDOM_COSTS};
    census seen = {0};
    for (size_t i = 0; i < COUNT_OF(lands); i++) {
        rng random = {i};
        yard_snapshot *base = simulated_world(lands[i], bounds, &random);
        if (lands[i] == LAND_OPEN) /* too expensive for 16 bits */
            edit_world(&base, &(yard_change){.shape.rect = bounds, .terrain = 60}, 1);
        rig kept = rig_create(roomy);
        rig_show(&kept, base);
        yard_snapshot *instance = instance_of(base, &random);
        for (int edit = 0; edit < 8; edit++) {
            rig_show(&kept, instance);
            add_wall(&instance, &random);
        }
        check_against_a_rebuild(&kept, instance, &seen);
        rig_destroy(&kept);
        yard_snapshot_release(instance);
        yard_snapshot_release(base);
    }
    assert_true(seen.patches > seen.renumbered && seen.renumbered > 0 && seen.wide > 0);
}

static size_t leaves_without_fields(const yard_nav_data *nav)
{
    size_t count = 0;
    for (size_t i = 0; i < yard_nav_tile_count(nav->grid); i++)
        count += !nav->hierarchy->leaves[i]->has_fields;
    return count;
}

/* Leaves the engine showing the base, with only a remnant of the instance. */
static void evict_to_a_remnant(rig *engine, yard_snapshot *base, yard_snapshot *instance)
{
    rig_show(engine, instance);
    rig_show(engine, base);
    while (yard_nav_look_for(engine->cache, instance, (yard_nav_spec){0}) != YARD_NAV_ABSENT)
        assert_true(yard_cache_evict(engine->cache, 1));
    assert_int_equal(yard_nav_look_for(engine->cache, instance, yard_path_nav(YARD_MODE_FAST)),
                     YARD_NAV_ABSENT);
}

static void a_restored_instance_equals_a_rebuilt_one(NO_STATE)
{
    const land lands[] = {LAND_SCATTERED_10, LAND_ROADS};
    for (size_t i = 0; i < COUNT_OF(lands); i++) {
        rng random = {i};
        yard_snapshot *base = simulated_world(lands[i], bounds, &random);
        yard_snapshot *instance = instance_of(base, &random);
        rig engine = rig_create(roomy);
        rig_show(&engine, base);
        for (int round = 0; round < 2; round++) {
            evict_to_a_remnant(&engine, base, instance);
            if (round > 0)
                add_wall(&instance, &random);
            rig_show(&engine, instance);
            assert_true(leaves_without_fields(engine.nav) > 0);
            const yard_nav_spec exact = yard_path_nav(YARD_MODE_EXACT);
            assert_int_equal(yard_nav_look_for(engine.cache, instance, exact), YARD_NAV_ABSENT);
            check_against_a_rebuild(&engine, instance, &(census){0});
            if (land_is_uniform(lands[i])) /* some of those paths were short */
                assert_int_equal(yard_nav_look_for(engine.cache, instance, exact), YARD_NAV_READY);
        }
        yard_nav_close(engine.nav);
        engine.nav = NULL;
        yard_cache_evict(engine.cache, RIG_BUDGET_BYTES);
        assert_int_equal(yard_cache_read_stats(engine.cache).bytes, 0);
        rig_destroy(&engine);
        yard_snapshot_release(instance);
        yard_snapshot_release(base);
    }
}

static void place_short_link(yard_snapshot **world, int number, rng *random)
{
    char name[16];
    snprintf(name, sizeof name, "link%d", number);
    yard_feature link = {.name = name, .traits = {.kind = YARD_LINK, .link.both_ways = 1}};
    yard_absolute_cell from = rng_cell(random, yard_rect_grown(bounds, -30));
    link.traits.link.from = from;
    link.traits.link.to = rng_cell(random, (yard_rect){from.x - 25, from.y + 1, 50, 25});
    link.traits.link.cost = (uint32_t)rng_between(random, 0, 30);
    edit_world(world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
}

static void an_instance_with_moved_links_equals_a_rebuilt_one(NO_STATE)
{
    rng random = {1};
    yard_snapshot *base = simulated_world(LAND_SCATTERED_10, bounds, &random);
    for (int i = 0; i < 40; i++)
        place_short_link(&base, i, &random);
    yard_snapshot *instance = instance_of(base, &random);
    rig engine = rig_create(roomy);
    rig_show(&engine, base);
    census seen = {0};
    for (int round = 0; round < 4; round++) {
        place_short_link(&instance, round, &random);
        if (round % 2 == 1) {
            evict_to_a_remnant(&engine, base, instance);
            rig_show(&engine, instance);
            assert_true(leaves_without_fields(engine.nav) > 0);
        }
        check_against_a_rebuild(&engine, instance, &seen);
        assert_null(engine.nav->link_graph);
    }
    assert_true(seen.patches > 0);
    rig_destroy(&engine);
    yard_snapshot_release(instance);
    yard_snapshot_release(base);
}

typedef struct {
    const yard_nav_data *nav;
    uint64_t hash;
} reader;

static void *read_paths(void *argument)
{
    reader *self = argument;
    self->hash = fingerprint(self->nav, 2);
    return NULL;
}

static void threads_may_load_the_same_fields(NO_STATE)
{
    rng random = {1};
    yard_snapshot *base = simulated_world(LAND_SCATTERED_10, bounds, &random);
    yard_snapshot *instance = instance_of(base, &random);
    rig engine = rig_create(roomy);
    rig_show(&engine, base);
    rig_show(&engine, instance);
    uint64_t expected = fingerprint(engine.nav, 2);
    evict_to_a_remnant(&engine, base, instance);
    rig_show(&engine, instance);
    size_t missing = leaves_without_fields(engine.nav);
    reader readers[3];
    pthread_t threads[COUNT_OF(readers)];
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        readers[i].nav = engine.nav;
        assert_int_equal(pthread_create(&threads[i], NULL, read_paths, &readers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(readers[i].hash, expected);
    }
    assert_true(leaves_without_fields(engine.nav) < missing);
    rig_destroy(&engine);
    yard_snapshot_release(instance);
    yard_snapshot_release(base);
}

enum { SHARED_INSTANCES = 4 };

typedef struct {
    yard_cache *cache;
    yard_snapshot **instances;
    const uint64_t *expected;
    rng random;
    size_t wrong, restored;
} visitor;

static void *visit_instances(void *argument)
{
    visitor *self = argument;
    for (int visit = 0; visit < 12; visit++) {
        size_t i = (size_t)rng_cell(&self->random, (yard_rect){0, 0, SHARED_INSTANCES, 1}).x;
        yard_nav_data *nav;
        yard_status status =
            yard_nav_open(self->cache, self->instances[i], yard_path_nav(YARD_MODE_FAST), &nav);
        self->restored += status == YARD_OK && nav->jump_loader.load;
        self->wrong += status != YARD_OK || fingerprint(nav, 3) != self->expected[i];
        yard_nav_close(nav);
    }
    return NULL;
}

static void threads_restore_and_evict_instances_in_a_small_cache(NO_STATE)
{
    rng random = {2};
    yard_snapshot *base = simulated_world(LAND_SCATTERED_10, bounds, &random);
    yard_snapshot *instances[SHARED_INSTANCES];
    uint64_t expected[SHARED_INSTANCES];
    rig engine = rig_create(roomy);
    rig_show(&engine, base);
    size_t base_bytes = yard_cache_read_stats(engine.cache).bytes;
    for (size_t i = 0; i < SHARED_INSTANCES; i++) {
        instances[i] = instance_of(base, &random);
        rig_show(&engine, instances[i]);
        expected[i] = fingerprint(engine.nav, 3);
    }
    rig_show(&engine, base);
    yard_cache_set_budget(engine.cache,
                          (base_bytes + yard_cache_read_stats(engine.cache).bytes) / 2);
    visitor visitors[3];
    pthread_t threads[COUNT_OF(visitors)];
    for (size_t i = 0; i < COUNT_OF(visitors); i++) {
        visitors[i] = (visitor){engine.cache, instances, expected, .random = {i}};
        assert_int_equal(pthread_create(&threads[i], NULL, visit_instances, &visitors[i]), 0);
    }
    size_t wrong = 0;
    size_t restored = 0;
    for (size_t i = 0; i < COUNT_OF(visitors); i++) {
        pthread_join(threads[i], NULL);
        wrong += visitors[i].wrong;
        restored += visitors[i].restored;
    }
    assert_int_equal(wrong, 0);
    assert_true(restored > 0);
    yard_nav_close(engine.nav);
    engine.nav = NULL;
    yard_cache_evict(engine.cache, RIG_BUDGET_BYTES);
    assert_int_equal(yard_cache_read_stats(engine.cache).bytes, 0);
    rig_destroy(&engine);
    for (size_t i = 0; i < SHARED_INSTANCES; i++)
        yard_snapshot_release(instances[i]);
    yard_snapshot_release(base);
}

static size_t count_ready(rig *engine, yard_snapshot **worlds, size_t count)
{
    size_t ready = 0;
    for (size_t i = 0; i < count; i++) {
        ready += yard_nav_look_for(engine->cache, worlds[i], yard_path_nav(YARD_MODE_FAST)) ==
                 YARD_NAV_READY;
        rig_show(engine, worlds[i]);
    }
    return ready;
}

static void maps_that_are_used_in_turn_keep_a_share_of_the_cache(NO_STATE)
{
    enum { MAPS = 12 };
    rng random = {1};
    yard_snapshot *worlds[MAPS];
    for (size_t i = 0; i < MAPS; i++)
        worlds[i] = simulated_world(LAND_SCATTERED_10, (yard_rect){0, 0, 64, 64}, &random);
    rig engine = rig_create(roomy);
    count_ready(&engine, worlds, MAPS);
    yard_cache_set_budget(engine.cache, yard_cache_read_stats(engine.cache).bytes * 3 / 4);
    for (int round = 0; round < 4; round++)
        assert_true(count_ready(&engine, worlds, MAPS) >= MAPS / 2 || round == 0);
    /* The maps that were on probation get their place once the others are no longer used. */
    for (int round = 0; round < 3; round++)
        assert_true(count_ready(&engine, worlds, MAPS / 2) == MAPS / 2 || round < 2);
    rig_destroy(&engine);
    for (size_t i = 0; i < MAPS; i++)
        yard_snapshot_release(worlds[i]);
}

/* As when each partition has its own copy of a base map, and only one of them has been searched. */
static void an_instance_is_built_on_any_copy_of_its_base(NO_STATE)
{
    yard_snapshot *base = simulated_world(LAND_SCATTERED_10, bounds, &(rng){1});
    yard_snapshot *copy = simulated_world(LAND_SCATTERED_10, bounds, &(rng){1});
    yard_snapshot *other = simulated_world(LAND_ROOMS, bounds, &(rng){2});
    yard_snapshot *instance = instance_of(copy, &(rng){3});
    rig engine = rig_create(roomy);
    rig_show(&engine, base);
    rig_show(&engine, other);
    rig_show(&engine, instance);
    assert_true(engine.nav->hierarchy->is_instance);
    rig_destroy(&engine);
    yard_snapshot *worlds[] = {base, copy, other, instance};
    for (size_t i = 0; i < COUNT_OF(worlds); i++)
        yard_snapshot_release(worlds[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patched_tables_equal_rebuilt_ones),
        cmocka_unit_test(a_restored_instance_equals_a_rebuilt_one),
        cmocka_unit_test(an_instance_with_moved_links_equals_a_rebuilt_one),
        cmocka_unit_test(threads_may_load_the_same_fields),
        cmocka_unit_test(threads_restore_and_evict_instances_in_a_small_cache),
        cmocka_unit_test(maps_that_are_used_in_turn_keep_a_share_of_the_cache),
        cmocka_unit_test(an_instance_is_built_on_any_copy_of_its_base),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
