/* `random` beside plain Dijkstra's reachable cells, where few cells qualify. */
#include <math.h>
#include <stdlib.h>

#include "maps/query/probes/probes.h"
#include "tests/support/must.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

enum { SIDE = 256, DRAWS_PER_CELL = 25 };

static void check_draws(const grid *map, yard_absolute_cell from, double radius)
{
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_snapshot *world = grid_to_snapshot(map);
    rig_show_for(&engine, world, YARD_MODE_EXACT);
    reference *truth = reference_create(map);
    reference_dijkstra(truth, from);
    int *counts = must_allocate(grid_area(map), sizeof *counts); /* from 1 if it qualifies */
    int cells = 0;
    for (size_t i = 0; i < grid_area(map); i++) {
        const yard_absolute_cell cell = grid_cell(map, i);
        cells += counts[i] = isfinite(reference_cost_to(truth, cell)) &&
                             hypot(cell.x - from.x, cell.y - from.y) <= radius;
    }
    for (int seed = 0; seed < cells * DRAWS_PER_CELL; seed++) {
        yard_absolute_cell drawn;
        MUST(yard_random_cell(engine.nav, engine.searcher, from, radius, (uint64_t)seed, &drawn));
        assert_true(counts[grid_index(map, drawn)]++ > 0);
        yard_absolute_cell again = drawn;
        if (seed < DRAWS_PER_CELL)
            MUST(yard_random_cell(engine.nav, engine.searcher, from, radius, (uint64_t)seed,
                                  &again));
        assert_true(cell_equal(again, drawn));
    }
    double chi_squared = 0;
    for (size_t i = 0; i < grid_area(map); i++) {
        assert_int_not_equal(counts[i], 1);
        chi_squared += counts[i] ? pow(counts[i] - 1 - DRAWS_PER_CELL, 2) / DRAWS_PER_CELL : 0;
    }
    assert_true(chi_squared <= cells - 1 + 5 * sqrt(2.0 * (cells - 1)));
    free(counts);
    reference_destroy(truth);
    rig_destroy(&engine);
    yard_snapshot_release(world);
}

static void each_cell_of_a_yard_is_as_likely(void **state)
{
    (void)state;
    /* In one tile, across the root's cut, in a corner, of one cell, and over more tiles than are
     * counted at first. */
    static const yard_rect yards[] = {
        {35, 35, 10, 10}, {126, 121, 10, 10}, {250, 250, 6, 6}, {64, 64, 1, 1}, {0, 95, 200, 2}};
    for (size_t i = 0; i < COUNT_OF(yards); i++) {
        grid map = grid_create((yard_rect){0, 0, SIDE, SIDE}, 1);
        grid_fill(&map, yard_rect_grown(yards[i], 1), 0);
        grid_fill(&map, yards[i], 1);
        const yard_absolute_cell from = {yards[i].x, yards[i].y};
        check_draws(&map, from, YARD_MAX_COORDINATE);
        check_draws(&map, from, 70.5);
        grid_destroy(&map);
    }
}

/* Its teeth are separate components of the tiles below its back, with others between them. */
static void each_cell_of_a_comb_is_as_likely(void **state)
{
    (void)state;
    grid map = grid_create((yard_rect){0, 0, SIDE, SIDE}, 0);
    grid_fill(&map, (yard_rect){20, 28, 21, 1}, 1);
    for (int32_t tooth = 0; tooth < 6; tooth++) {
        grid_fill(&map, (yard_rect){20 + 4 * tooth, 28, 1, 8 + 3 * tooth}, 1);
        grid_fill(&map, (yard_rect){22 + 4 * tooth, 30, 1, 20}, 1);
    }
    check_draws(&map, (yard_absolute_cell){20, 28}, YARD_MAX_COORDINATE);
    check_draws(&map, (yard_absolute_cell){20, 28}, 15.5);
    grid_destroy(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cell_of_a_yard_is_as_likely),
        cmocka_unit_test(each_cell_of_a_comb_is_as_likely),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
