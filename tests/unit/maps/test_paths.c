/* Paths and reachability against plain Dijkstra, on simulated maps and edits. */
#include <math.h>

#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static const double rounding = 1e-6;

static yard_status true_status(const grid *map, yard_absolute_cell from, yard_absolute_cell to,
                               double shortest)
{
    if (!yard_bounds_hold(map->bounds, from) || !yard_bounds_hold(map->bounds, to))
        return YARD_OUT_OF_BOUNDS;
    if (!grid_at(map, from))
        return YARD_START_BLOCKED;
    if (!grid_at(map, to))
        return YARD_GOAL_BLOCKED;
    return isinf(shortest) ? YARD_UNREACHABLE : YARD_OK;
}

static path_verdict sound_path(rig *engine, const grid *map, yard_path_query query)
{
    yard_path path = rig_path(engine, query);
    path_verdict verdict = path_check(map, &query, &path);
    if (verdict.fault)
        fail_msg("[%d,%d] to [%d,%d]: %s", query.from.x, query.from.y, query.goal.to.x,
                 query.goal.to.y, verdict.fault);
    return verdict;
}

static void check_pair(rig *engine, const grid *map, yard_absolute_cell from, yard_absolute_cell to,
                       double shortest)
{
    yard_status expected = true_status(map, from, to, shortest);
    assert_int_equal(yard_nav_reach(engine->nav, from, to), expected);
    for (yard_mode mode = YARD_MODE_FAST; mode <= YARD_MODE_EXACT; mode++) {
        yard_path_query query = {from, .goal.to = to, .mode = mode, .output = YARD_OUTPUT_COST};
        yard_path bound;
        assert_int_equal(yard_path_find(engine->nav, engine->searcher, &query, &bound), expected);
        if (expected != YARD_OK)
            continue;
        query.output = YARD_OUTPUT_CELLS;
        path_verdict cells = sound_path(engine, map, query);
        query.output = YARD_OUTPUT_WAYPOINTS;
        assert_int_equal(sound_path(engine, map, query).cells_hash, cells.cells_hash);
        assert_true(cells.cost >= shortest * (1 - rounding));
        assert_true(bound.cost >= cells.cost * (1 - rounding));
        if (mode == YARD_MODE_EXACT)
            assert_true(bound.cost <= shortest * (1 + rounding));
    }
}

static void check_world(rig *engine, yard_snapshot *world, rng *random)
{
    rig_show(engine, world);
    grid map = grid_from_snapshot(world);
    reference *truth = reference_create(&map);
    yard_rect around = {map.bounds.x - 1, map.bounds.y - 1, map.bounds.width + 2,
                        map.bounds.height + 2};
    for (int start = 0; start < 2; start++) {
        yard_absolute_cell from = rng_percent(random, 90) ? grid_random_free_cell(&map, random)
                                                          : rng_cell(random, around);
        reference_dijkstra(truth, from);
        for (int goal = 0; goal < 8; goal++) {
            yard_absolute_cell to =
                rng_cell(random, goal ? around : (yard_rect){from.x - 3, from.y - 3, 7, 7});
            check_pair(engine, &map, from, to, reference_cost_to(truth, to));
        }
    }
    reference_destroy(truth);
    grid_destroy(&map);
}

static void answers_match_dijkstra_through_edits(NO_STATE)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    for (uint64_t seed = 0; seed < 20 * (uint64_t)LAND_COUNT; seed++) {
        rng random = {seed};
        grid map = simulated_map(seed % LAND_COUNT, simulated_bounds(170, &random), &random);
        yard_snapshot *world = grid_to_snapshot(&map);
        for (int edits = 0; edits < 3; edits++) {
            check_world(&engine, world, &random);
            simulate_edit(&world, &random);
        }
        yard_snapshot_release(world);
        grid_destroy(&map);
    }
    rig_destroy(&engine);
}

/* Of fast paths over the shortest, as shares. */
typedef struct {
    double mean, worst;
} excess;

static void add_slopes(grid *map, rng *random)
{
    grid slopes = simulated_map(LAND_SLOPES, map->bounds, random);
    for (size_t i = 0; i < grid_area(map); i++)
        if (map->terrain[i] && slopes.terrain[i])
            map->terrain[i] = slopes.terrain[i];
    grid_destroy(&slopes);
}

static excess excess_on(land kind, uint64_t seed, bool adds_slopes)
{
    rng random = {seed};
    grid map = simulated_map(kind, (yard_rect){0, 0, 300, 260}, &random);
    if (adds_slopes)
        add_slopes(&map, &random);
    rig engine = rig_create_for(&map);
    reference *truth = reference_create(&map);
    double sum = 0;
    double worst = 0;
    int count = 0;
    while (count < 200) {
        yard_absolute_cell from = grid_random_free_cell(&map, &random);
        reference_dijkstra(truth, from);
        for (int goal = 0; goal < 200; goal++) {
            yard_absolute_cell to = grid_random_free_cell(&map, &random);
            double shortest = reference_cost_to(truth, to);
            if (isinf(shortest) || shortest == 0 || (goal >= 20 && kind != LAND_SCATTERED_40))
                continue;
            double over =
                sound_path(&engine, &map, (yard_path_query){.from = from, .goal.to = to}).cost /
                    shortest -
                1;
            sum += over;
            worst = fmax(worst, over);
            count++;
        }
    }
    reference_destroy(truth);
    rig_destroy(&engine);
    grid_destroy(&map);
    return (excess){sum / count, worst};
}

static void check_excess(land kind, excess found, excess allowed)
{
    print_message("%s: mean excess %.2f%%, worst %.2f%%\n", land_name(kind), 100 * found.mean,
                  100 * found.worst);
    assert_true(found.mean <= allowed.mean);
    assert_true(found.worst <= allowed.worst);
}

static void fast_paths_are_nearly_shortest_on_even_ground(NO_STATE)
{
    for (land kind = 0; land_is_uniform(kind); kind++)
        check_excess(kind, excess_on(kind, kind, false), (excess){0.01, 0.1});
}

static void fast_paths_are_nearly_shortest_on_uneven_ground(NO_STATE)
{
    enum { SEEDS = 4 };
    for (land kind = LAND_ROADS; kind < LAND_COUNT; kind++) {
        excess all = {0, 0};
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            excess one = excess_on(kind, seed, false);
            all = (excess){all.mean + one.mean / SEEDS, fmax(all.worst, one.worst)};
        }
        check_excess(kind, all, (excess){kind == LAND_RANDOM_COSTS ? 0.01 : 0.005, 0.2});
    }
}

static void fast_paths_are_nearly_shortest_among_walls_on_slopes(NO_STATE)
{
    for (land kind = LAND_SCATTERED_10; land_is_uniform(kind); kind++)
        check_excess(kind, excess_on(kind, kind, true), (excess){0.015, 0.2});
}

/* One corridor of the most expensive terrain, too long for the hierarchy's 31 bits. */
static void costs_past_the_tables_are_still_right(NO_STATE)
{
    enum { WIDTH = 2000, HEIGHT = 721 };
    grid map = grid_create((yard_rect){0, 0, WIDTH, HEIGHT}, UINT8_MAX);
    for (int32_t y = 1; y < HEIGHT; y += 2)
        grid_fill(&map, (yard_rect){y % 4 == 1 ? 0 : 1, y, WIDTH - 1, 1}, 0);
    rig engine = rig_create_for(&map);
    double steps = 361.0 * (WIDTH - 1) + (HEIGHT - 1);
    yard_path_query query = {{0, 0},
                             .goal.to = {WIDTH - 1, HEIGHT - 1},
                             .mode = YARD_MODE_FAST,
                             .output = YARD_OUTPUT_COST};
    assert_true(rig_path(&engine, query).cost == steps * UINT8_MAX);
    query.output = YARD_OUTPUT_WAYPOINTS;
    assert_true(sound_path(&engine, &map, query).cost == steps * UINT8_MAX);
    rig_destroy(&engine);
    grid_destroy(&map);
}

static bool always(void *calls)
{
    ++*(int *)calls;
    return true;
}

static void a_stopped_search_leaves_the_searcher_usable(NO_STATE)
{
    rng random = {1};
    grid map = simulated_map(LAND_RANDOM_COSTS, (yard_rect){0, 0, 200, 200}, &random);
    grid_fill(&map, (yard_rect){0, 0, 5, 5}, 1);
    grid_fill(&map, (yard_rect){195, 195, 5, 5}, 1);
    rig engine = rig_create_for(&map);
    yard_path_query query = {
        {0, 0}, .goal.to = {199, 199}, .mode = YARD_MODE_EXACT, .output = YARD_OUTPUT_COST};
    double cost = rig_path(&engine, query).cost;
    int calls = 0;
    yard_path path;
    yard_searcher_set_stop_check(engine.searcher, always, &calls);
    assert_int_equal(yard_path_find(engine.nav, engine.searcher, &query, &path), YARD_STOPPED);
    assert_int_equal(calls, 1);
    yard_searcher_set_stop_check(engine.searcher, NULL, NULL);
    assert_true(rig_path(&engine, query).cost == cost);
    rig_destroy(&engine);
    grid_destroy(&map);
}

static uint64_t exact_fingerprint(const rig *engine, yard_searcher *searcher, yard_path_query query)
{
    yard_path path;
    query.mode = YARD_MODE_EXACT;
    const yard_status status = yard_path_find(engine->nav, searcher, &query, &path);
    return path_fingerprint(status, &path);
}

/* Goals are often in line with walls' corners, where a scan that was kept would pass them. */
static void kept_jumps_change_no_path(NO_STATE)
{
    static const land kinds[] = {LAND_SCATTERED_10, LAND_ROOMS, LAND_MAZE};
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    for (uint64_t seed = 0; seed < 2 * YARD_COUNT_OF(kinds); seed++) {
        rng random = {seed};
        const yard_rect bounds = {0, 0, 70, 50};
        yard_snapshot *world = simulated_world(kinds[seed % YARD_COUNT_OF(kinds)], bounds, &random);
        for (int edits = 0; edits < 3; edits++) {
            rig_show_for(&engine, world, YARD_MODE_EXACT);
            for (int i = 0; i < 100; i++) {
                yard_path_query query = {rng_cell(&random, bounds)};
                query.goal.to = rng_cell(&random, bounds);
                yard_searcher *fresh = yard_searcher_create();
                assert_int_equal(exact_fingerprint(&engine, engine.searcher, query),
                                 exact_fingerprint(&engine, fresh, query));
                yard_searcher_destroy(fresh);
            }
            const yard_absolute_cell at = rng_cell(&random, bounds);
            edit_world(&world, &(yard_change){.shape.rect = {at.x, at.y, 9, 2}}, 1);
        }
        yard_snapshot_release(world);
    }
    rig_destroy(&engine);
}

static void fast_paths_are_shortest_in_a_large_world_with_few_corners(NO_STATE)
{
    rng random = {1};
    grid map = grid_create((yard_rect){0, 0, 330, 300}, 1);
    for (int i = 0; i < 12; i++) {
        const yard_absolute_cell at = rng_cell(&random, map.bounds);
        grid_fill(&map, (yard_rect){at.x, at.y, i % 2 ? 90 : 3, i % 2 ? 3 : 90}, 0);
    }
    rig engine = rig_create_for(&map);
    reference *truth = reference_create(&map);
    const yard_absolute_cell from = grid_random_free_cell(&map, &random);
    reference_dijkstra(truth, from);
    for (int i = 0; i < 200; i++) {
        const yard_path_query query = {from, .goal.to = grid_random_free_cell(&map, &random)};
        const double shortest = reference_cost_to(truth, query.goal.to);
        check_pair(&engine, &map, from, query.goal.to, shortest);
        if (isinf(shortest))
            continue;
        assert_true(rig_path(&engine, query).cost <= shortest * (1 + rounding));
        yard_path path;
        const yard_status status = yard_path_find(engine.nav, engine.searcher, &query, &path);
        const uint64_t fast = path_fingerprint(status, &path);
        assert_int_equal(fast, exact_fingerprint(&engine, engine.searcher, query));
    }
    reference_destroy(truth);
    rig_destroy(&engine);
    grid_destroy(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_match_dijkstra_through_edits),
        cmocka_unit_test(fast_paths_are_nearly_shortest_on_even_ground),
        cmocka_unit_test(fast_paths_are_nearly_shortest_on_uneven_ground),
        cmocka_unit_test(fast_paths_are_nearly_shortest_among_walls_on_slopes),
        cmocka_unit_test(costs_past_the_tables_are_still_right),
        cmocka_unit_test(kept_jumps_change_no_path),
        cmocka_unit_test(fast_paths_are_shortest_in_a_large_world_with_few_corners),
        cmocka_unit_test(a_stopped_search_leaves_the_searcher_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
