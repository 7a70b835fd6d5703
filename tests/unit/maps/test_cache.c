/* No answer depends on the cache, the kernels or the threads; and the cache shares and evicts. */
#include <pthread.h>
#include <stdatomic.h>

#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static const yard_cache_options roomy = {.budget_bytes = RIG_BUDGET_BYTES};

/* A hash of the answers to some queries that depend only on the seed. */
static uint64_t fingerprint(rig *engine, yard_snapshot *world, uint64_t seed)
{
    rig_show(engine, world);
    rng random = {seed};
    uint64_t hash = 0;
    for (int i = 0; i < 30; i++) {
        yard_path_query query = {.output = i % 2 ? YARD_OUTPUT_COST : YARD_OUTPUT_WAYPOINTS};
        query.from = rng_cell(&random, yard_snapshot_bounds(world));
        query.goal.to = rng_cell(&random, yard_snapshot_bounds(world));
        yard_path path;
        yard_status status = yard_path_find(engine->nav, engine->searcher, &query, &path);
        hash = hash * 31 + path_fingerprint(status, &path);
    }
    return hash;
}

static yard_snapshot *world_of(land kind, int32_t side, rng *random)
{
    return simulated_world(kind, (yard_rect){-3, 5, side, side - 17}, random);
}

static void updated_equals_rebuilt_and_vector_equals_portable(NO_STATE)
{
    rig updated = rig_create(roomy);
    print_message("comparing the %s kernels with the portable ones\n",
                  yard_cache_read_stats(updated.cache).kernels);
    for (land kind = 0; kind < LAND_COUNT; kind++) {
        rng random = {kind};
        yard_snapshot *world = world_of(kind, 140, &random);
        for (uint64_t edits = 0; edits < 8; edits++) {
            rig rebuilt = rig_create((yard_cache_options){.portable_kernels = true});
            assert_int_equal(fingerprint(&updated, world, edits),
                             fingerprint(&rebuilt, world, edits));
            rig_destroy(&rebuilt);
            simulate_edit(&world, &random);
        }
        yard_snapshot_release(world);
    }
    rig_destroy(&updated);
}

static void a_build_on_many_threads_equals_one_on_one(NO_STATE)
{
    rng random = {1};
    yard_snapshot *world = world_of(LAND_ROOMS, 540, &random);
    rig alone = rig_create(roomy);
    rig together = rig_create((yard_cache_options){.build_threads = 3});
    assert_int_equal(fingerprint(&together, world, 0), fingerprint(&alone, world, 0));
    rig_destroy(&together);
    rig_destroy(&alone);
    yard_snapshot_release(world);
}

enum { WORLDS = HAS_THREAD_SANITIZER ? 6 : 24, TASKS = 3 * WORLDS };

typedef struct {
    yard_cache *cache;
    yard_snapshot *worlds[WORLDS];
    atomic_uint next_task;
    uint64_t hashes[TASKS];
} shared_work;

static void *take_tasks(void *argument)
{
    shared_work *work = argument;
    rig engine = {.cache = work->cache, .searcher = yard_searcher_create()};
    for (unsigned task; (task = work->next_task++) < TASKS;)
        work->hashes[task] = fingerprint(&engine, work->worlds[task / 2 % WORLDS], task);
    engine.cache = NULL;
    rig_destroy(&engine);
    return NULL;
}

static void run_on_threads(shared_work *work, int count, size_t budget_bytes)
{
    pthread_t threads[8];
    MUST(yard_cache_create((yard_cache_options){.budget_bytes = budget_bytes}, &work->cache));
    work->next_task = 0;
    for (int i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_tasks, work), 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    yard_cache_destroy(work->cache);
}

/* Their distances are measured on first use, by whichever threads get there. */
static void add_links(yard_snapshot **world, rng *random)
{
    for (char name[] = "a"; name[0] <= 'z'; name[0]++) {
        yard_feature link = {.name = name, .traits = {.kind = YARD_LINK, .link.both_ways = 1}};
        link.traits.link.from = rng_cell(random, yard_snapshot_bounds(*world));
        link.traits.link.to = rng_cell(random, yard_snapshot_bounds(*world));
        edit_world(world, &(yard_change){.action = YARD_PLACE, .feature = &link}, 1);
    }
}

static void threads_and_evictions_change_no_answer(NO_STATE)
{
    rng random = {1};
    shared_work work = {.worlds = {world_of(LAND_ROADS, 130, &random)}};
    for (int i = 1; i < WORLDS; i++) {
        if (i % 3 == 0)
            MUST(yard_snapshot_fork(work.worlds[rng_between(&random, 0, i - 1)], &work.worlds[i]));
        else
            work.worlds[i] = yard_snapshot_retain(work.worlds[i - 1]);
        simulate_edit(&work.worlds[i], &random);
        if (i >= WORLDS / 2)
            add_links(&work.worlds[i], &random);
    }
    uint64_t expected[TASKS];
    run_on_threads(&work, 1, RIG_BUDGET_BYTES);
    memcpy(expected, work.hashes, sizeof expected);
    for (int run = 0; run < 4; run++) {
        run_on_threads(&work, run % 2 ? 8 : 2, run < 2 ? RIG_BUDGET_BYTES : 0);
        assert_memory_equal(work.hashes, expected, sizeof expected);
    }
    for (int i = 0; i < WORLDS; i++)
        yard_snapshot_release(work.worlds[i]);
}

static void paint_cell(yard_snapshot **world, yard_absolute_cell cell, uint8_t terrain)
{
    yard_change change = {{YARD_SHAPE_CELLS, .points = &cell, .point_count = 1},
                          .terrain = terrain};
    edit_world(world, &change, 1);
}

static void forks_share_and_the_budget_holds(NO_STATE)
{
    rng random = {2};
    yard_snapshot *base = world_of(LAND_ROOMS, 400, &random);
    rig engine = rig_create(roomy);
    rig_show(&engine, base);
    size_t alone = yard_cache_read_stats(engine.cache).bytes;
    yard_cache_set_budget(engine.cache, alone + alone / 5);
    for (int i = 0; i < 100; i++) {
        yard_snapshot *fork;
        MUST(yard_snapshot_fork(base, &fork));
        assert_true(i > 0 || yard_nav_look_for(engine.cache, fork,
                                               (yard_nav_spec){.depth = YARD_NAV_HIERARCHY}) ==
                                 YARD_NAV_READY);
        paint_cell(&fork, rng_cell(&random, yard_snapshot_bounds(base)), 9);
        rig_show(&engine, fork);
        yard_snapshot_release(fork);
        assert_in_range(yard_cache_read_stats(engine.cache).bytes, alone / 2, alone + alone / 5);
    }
    assert_true(yard_cache_read_stats(engine.cache).evictions > 0);
    yard_snapshot_release(base);
    rig_destroy(&engine);
}

static void a_world_that_keeps_changing_keeps_one_nav(NO_STATE)
{
    rng random = {3};
    yard_snapshot *world = world_of(LAND_ROOMS, 100, &random);
    rig engine = rig_create(roomy);
    for (int i = 2; i < 50; i++) {
        paint_cell(&world, (yard_absolute_cell){40, 40}, (uint8_t)i);
        rig_show(&engine, world);
        assert_int_equal(yard_cache_read_stats(engine.cache).navs, 3); /* one of each depth */
    }
    yard_snapshot_release(world);
    rig_destroy(&engine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updated_equals_rebuilt_and_vector_equals_portable),
        cmocka_unit_test(a_build_on_many_threads_equals_one_on_one),
        cmocka_unit_test(threads_and_evictions_change_no_answer),
        cmocka_unit_test(forks_share_and_the_budget_holds),
        cmocka_unit_test(a_world_that_keeps_changing_keeps_one_nav),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
