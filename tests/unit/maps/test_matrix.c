#include <math.h>

#include "maps/query/path/matrix.h"
#include "tests/support/must.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

enum { CELLS = 12 };

static void check_rows(rig *engine, yard_mode mode, const yard_absolute_cell cells[CELLS],
                       size_t count)
{
    yard_targets *targets;
    MUST(yard_targets_create(engine->nav, engine->searcher, mode, false, cells, count, &targets));
    for (size_t from = 0; from < CELLS; from++) {
        double costs[CELLS];
        MUST(yard_targets_measure(targets, engine->searcher, cells[from], costs));
        for (size_t to = 0; to < count; to++) {
            yard_path_query query = {cells[from], .goal.to = cells[to], .mode = mode,
                                     .output = YARD_OUTPUT_COST};
            yard_path path;
            bool found = yard_path_find(engine->nav, engine->searcher, &query, &path) == YARD_OK;
            assert_true(costs[to] == (found ? path.cost : INFINITY));
        }
    }
    yard_targets_destroy(targets);
}

static void every_cost_equals_the_single_query(NO_STATE)
{
    for (uint64_t seed = 0; seed < 3 * (uint64_t)LAND_COUNT; seed++) {
        rng random = {seed};
        grid map = simulated_map(seed % LAND_COUNT, simulated_bounds(200, &random), &random);
        rig engine = rig_create_for(&map);
        yard_absolute_cell cells[CELLS] = {[CELLS - 1] = {map.bounds.x - 1, map.bounds.y}};
        for (size_t i = 0; i < CELLS - 1; i++)
            cells[i] = i % 4 ? grid_random_free_cell(&map, &random) : rng_cell(&random, map.bounds);
        check_rows(&engine, YARD_MODE_FAST, cells, CELLS);
        check_rows(&engine, YARD_MODE_EXACT, cells, CELLS);
        check_rows(&engine, YARD_MODE_EXACT, cells, 2);
        rig_destroy(&engine);
        grid_destroy(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cost_equals_the_single_query)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
