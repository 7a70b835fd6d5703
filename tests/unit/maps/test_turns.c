/* `fast` paths with a turn cost: that they are sound, and how near they come to `exact` ones, which
 * tests/integration/test_rules.py checks against its model. */
#include <math.h>
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/fixed_cost.h"
#include "tests/support/contrast.h"
#include "tests/support/path_check.h"
#include "tests/support/simulated.h"
#include "tests/support/turning.h"
#include "tests/support/unit.h"

static const double rounding = 1e-6;

static uint64_t seed_count(uint64_t usual)
{
    const char *given = getenv("PATHYARD_SEEDS");
    return given ? strtoull(given, NULL, 10) : usual;
}

static yard_path_query random_trip(const rig *engine, double turn_cost, rng *random)
{
    const yard_rect bounds = engine->nav->grid->bounds;
    yard_path_query query = {.turn_cost = turn_cost};
    do {
        query.from = rng_cell(random, bounds);
        query.goal.to = rng_cell(random, bounds);
    } while (cell_equal(query.from, query.goal.to) ||
             yard_nav_reach(engine->nav, query.from, query.goal.to) != YARD_OK);
    return query;
}

static double excess_of(rig *engine, yard_path_query query)
{
    const double cost = cost_with_turns(engine, query);
    query.mode = YARD_MODE_EXACT;
    const double excess = cost / cost_with_turns(engine, query) - 1;
    assert_true(excess > -rounding);
    return excess;
}

static void paths_among_scattered_walls_are_nearly_the_best(NO_STATE)
{
    enum { TRIPS = 30 };
    rng random = {1};
    grid map = scattered_walls(160, 5, &random);
    rig engine = rig_create_for(&map);
    double sum = 0;
    for (int i = 0; i < TRIPS; i++) {
        const double excess = excess_of(&engine, random_trip(&engine, 10, &random));
        assert_true(excess <= 0.15);
        sum += excess;
    }
    assert_true(sum / TRIPS <= 0.02);
    rig_destroy(&engine);
    grid_destroy(&map);
}

/* The maps are long enough for several stretches, and the turn costs span their whole range. */
static void paths_are_sound_and_no_worse_than_plain_ones(NO_STATE)
{
    static const double turn_costs[] = {1e-5, 0.3, 10, 200, YARD_MAX_TURN_COST};
    for (uint64_t seed = 0; seed < seed_count(2 * (uint64_t)LAND_COUNT); seed++) {
        rng random = {seed};
        const yard_rect bounds =
            rng_percent(&random, 50) ? (yard_rect){-5, 3, 700, 40} : (yard_rect){0, 0, 97, 150};
        grid map = simulated_map(seed % LAND_COUNT, bounds, &random);
        rig engine = rig_create_for(&map);
        for (size_t i = 0; i < 4 * YARD_COUNT_OF(turn_costs); i++) {
            yard_path_query query =
                random_trip(&engine, turn_costs[i % YARD_COUNT_OF(turn_costs)], &random);
            query.varies = rng_percent(&random, 20);
            const yard_path path = rig_path(&engine, query);
            const char *fault = path_check(&map, &query, &path).fault;
            if (fault)
                fail_msg("seed %d, trip %zu: %s", (int)seed, i, fault);
            const double cost = add_turns(&engine, path, query.turn_cost);
            const yard_path plain =
                rig_path(&engine, (yard_path_query){query.from, .goal.to = query.goal.to});
            assert_true(cost <= add_turns(&engine, plain, query.turn_cost) * (1 + rounding));
        }
        rig_destroy(&engine);
        grid_destroy(&map);
    }
}

static void check_steps(rig *engine, yard_path_query query)
{
    const yard_nav_grid *nav = engine->nav->grid;
    query.output = YARD_OUTPUT_CELLS;
    const yard_path path = rig_path(engine, query);
    assert_true(cell_equal(path.points[path.point_count - 1], query.goal.to));
    for (size_t i = 1, link = 0; i < path.point_count; i++) {
        const yard_cell from = yard_nav_local(nav, path.points[i - 1]);
        const yard_cell to = yard_nav_local(nav, path.points[i]);
        const unsigned direction = yard_direction_of((yard_cell){to.x - from.x, to.y - from.y});
        if (link < path.link_count && path.links[link].at == i - 1)
            link++;
        else
            assert_true(direction < YARD_DIRECTIONS && yard_step_cost_sum(nav, from, direction));
    }
}

static void every_rule_of_movement_gives_nearly_the_best(NO_STATE)
{
    enum { TRIPS = 10 };
    for (uint64_t seed = 0; seed < seed_count(2 * (uint64_t)RULES_COUNT); seed++) {
        const bool is_even = seed / RULES_COUNT % 2;
        const contrast spec = {is_even ? CONTRAST_CLUTTER : CONTRAST_TOWN, seed % RULES_COUNT,
                               is_even ? 1 : 3, 96};
        rng random = {seed};
        yard_snapshot *world = contrast_world(spec, &random);
        rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        rig_show(&engine, world);
        double sum = 0;
        for (int i = 0; i < TRIPS; i++) {
            const yard_path_query query = random_trip(&engine, 5, &random);
            check_steps(&engine, query);
            /* What a margin adds is no part of a path's cost either. */
            sum += spec.rules == RULES_WALL_MARGIN ? 0 : excess_of(&engine, query);
        }
        if (sum / TRIPS > 0.07)
            fail_msg("seed %d, %s: %.1f%% over", (int)seed, contrast_rules_name(spec.rules),
                     100 * sum / TRIPS);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_among_scattered_walls_are_nearly_the_best),
        cmocka_unit_test(paths_are_sound_and_no_worse_than_plain_ones),
        cmocka_unit_test(every_rule_of_movement_gives_nearly_the_best),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
