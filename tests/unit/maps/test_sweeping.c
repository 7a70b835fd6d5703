/* Fast sweeping beside plain Dijkstra, on simulated worlds whose costs differ. */
#include <math.h>
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/kernels/tile_sweep.h"
#include "maps/search/fast_sweeping.h"
#include "tests/support/contrast.h"
#include "tests/support/excess.h"
#include "tests/support/must.h"
#include "tests/support/storeys.h"
#include "tests/support/unit.h"

static uint64_t seed_count(void)
{
    const char *seeds = getenv("PATHYARD_SEEDS");
    return seeds ? strtoull(seeds, NULL, 10) : 2 * RULES_COUNT;
}

/* Consecutive seeds go through every kind, set of rules and ratio. */
static rig rig_for(uint64_t seed, int32_t side, rng *random)
{
    static const int32_t ratios[] = {10, 3, 100};
    yard_snapshot *world = contrast_world((contrast){seed % CONTRAST_KINDS, seed % RULES_COUNT,
                                                     ratios[seed % COUNT_OF(ratios)], side},
                                          random);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show_for(&engine, world, YARD_MODE_EXACT);
    yard_snapshot_release(world);
    return engine;
}

static yard_cell free_cell(const yard_nav_grid *nav, rng *random)
{
    for (;;) {
        const yard_cell cell = yard_coordinates(rng_cell(random, nav->bounds));
        if (yard_nav_cost(nav, cell))
            return cell;
    }
}

/* Each cell's least label, direction included. The caller frees them. */
static uint32_t *plain_labels(const yard_nav_grid *nav, yard_units units, yard_cell source)
{
    uint32_t *labels = must_allocate(yard_rect_area(nav->bounds), sizeof *labels);
    for (size_t i = 0; i < yard_rect_area(nav->bounds); i++)
        labels[i] = YARD_LABEL_FAR;
    const grid shape = {nav->bounds};
    labels[yard_rect_index(nav->bounds, source)] = 0;
    yard_heap queue = {0};
    assert_true(yard_heap_push(&queue, (yard_heap_item){0, yard_rect_index(nav->bounds, source)}));
    while (queue.count > 0) {
        const yard_heap_item next = yard_heap_pop(&queue);
        const yard_cell at = yard_coordinates(grid_cell(&shape, next.tie));
        for (unsigned way = 0; next.key == labels[next.tie] && way < YARD_DIRECTIONS; way++) {
            const uint32_t costs = yard_step_cost_sum(nav, at, way);
            if (!costs)
                continue;
            const size_t index = yard_rect_index(nav->bounds, yard_cell_moved(at, way, 1));
            const uint32_t label = yard_label_of(yard_label_distance(labels[next.tie]) +
                                                     yard_step_units(units, way, costs),
                                                 yard_opposite(way));
            if (label >= labels[index])
                continue;
            labels[index] = label;
            assert_true(yard_heap_push(&queue, (yard_heap_item){label, index}));
        }
    }
    free(queue.items);
    return labels;
}

/* It sweeps towards one target after another, and then everywhere. */
static void check_sweep(const yard_nav_grid *nav, const yard_kernels *kernels, yard_units units,
                        yard_cell source, const uint32_t *truth, rng *random)
{
    enum { TARGETS = 12 };
    yard_sweeping sweeping = {0};
    for (int i = 0; i < TARGETS; i++) {
        const yard_sweeping_target target = {free_cell(nav, random), YARD_FAR, true, SIZE_MAX};
        if (i % 3 == 0) {
            assert_true(yard_sweeping_begin(&sweeping, nav, kernels, nav->columns, units));
            assert_true(yard_sweeping_add_source(&sweeping, source, 0));
            sweeping.target = target;
        } else {
            assert_true(yard_sweeping_retarget(&sweeping, target));
        }
        MUST(yard_sweeping_run(&sweeping, false, (yard_stop){0}));
        assert_int_equal(yard_sweeping_label(&sweeping, target.cell),
                         truth[yard_rect_index(nav->bounds, target.cell)]);
    }
    assert_true(yard_sweeping_retarget(&sweeping, (yard_sweeping_target){0}));
    MUST(yard_sweeping_run(&sweeping, false, (yard_stop){0}));
    for (yard_cell at = {0, 0}; at.y < nav->bounds.height; at.y++) {
        for (at.x = 0; at.x < nav->bounds.width; at.x++) {
            const uint32_t *row = yard_sweeping_row(&sweeping, yard_tile_of(at), at.y % YARD_TILE);
            assert_int_equal(row ? row[at.x % YARD_TILE] : YARD_LABEL_FAR,
                             truth[yard_rect_index(nav->bounds, at)]);
        }
    }
    yard_sweeping_clear(&sweeping);
}

static void labels_are_those_of_plain_dijkstra(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        rng random = {seed};
        rig engine = rig_for(seed, 150, &random);
        const yard_nav_grid *nav = engine.nav->grid;
        const yard_units units = seed / RULES_COUNT % 2 ? yard_fine_units(yard_nav_is_hex(nav))
                                                        : yard_table_units(yard_nav_is_hex(nav));
        const yard_cell source = free_cell(nav, &random);
        uint32_t *truth = plain_labels(nav, units, source);
        check_sweep(nav, yard_kernels_portable(), units, source, truth, &random);
        if (yard_kernels_avx2())
            check_sweep(nav, yard_kernels_avx2(), units, source, truth, &random);
        free(truth);
        rig_destroy(&engine);
    }
}

static void exact_paths_are_shortest(NO_STATE)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        rng random = {seed};
        rig engine = rig_for(seed, 200, &random);
        excess_check_exact(&engine, seed / RULES_COUNT % 2 ? 3 : 1, 45, &random);
        rig_destroy(&engine);
    }
}

/* The cheapest way to a cell may run over another floor. */
static void exact_paths_over_floors_are_shortest(NO_STATE)
{
    static const land lands[] = {LAND_ROADS, LAND_SLOPES, LAND_BIOMES};
    for (uint64_t seed = 0; seed < seed_count() / 3; seed++) {
        rng random = {seed};
        const storey_plan plan = {lands[seed % COUNT_OF(lands)],
                                  {0, 0, 128, 100},
                                  seed % 2 ? YARD_GRID_SQUARE : YARD_GRID_ODD_Q,
                                  .floors = 3,
                                  .stairs = 40};
        yard_snapshot *world = storeys_create(plan, &random);
        rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        rig_show_for(&engine, world, YARD_MODE_EXACT);
        const yard_nav_grid *nav = engine.nav->grid;
        yard_path_query query = {.goal.to = as_absolute(free_cell(nav, &random)),
                                 .mode = YARD_MODE_EXACT};
        double *shortest = storeys_shortest(nav, &query.goal.to, 1);
        for (int trip = 0; trip < 60; trip++) {
            query.from = storeys_cell(&plan, plan.bounds, &random);
            if (yard_nav_reach(engine.nav, query.from, query.goal.to) != YARD_OK)
                continue;
            const double min = storeys_cost_at(nav, shortest, query.from);
            assert_true(fabs(rig_path(&engine, query).cost - min) <= 2e-6 * min);
        }
        free(shortest);
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
}

/* The estimates of a sweep along it must not overflow its bound before it gives up. */
static void an_exact_path_may_be_too_expensive_to_sweep(NO_STATE)
{
    enum { LENGTH = 8000, MIRE = 200, GROUND_COST = 200 };
    grid map = grid_create((yard_rect){0, 0, LENGTH, 2}, 1);
    grid_fill(&map, (yard_rect){0, 0, MIRE, 2}, 2);
    yard_snapshot *world = grid_to_snapshot(&map);
    const uint16_t costs[YARD_TERRAINS] = {0, GROUND_COST, YARD_MAX_COST};
    yard_feature profile = yard_default_profile;
    profile.costs = costs;
    edit_world(&world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    rig_show_for(&engine, world, YARD_MODE_EXACT);
    const yard_path path = rig_path(
        &engine, (yard_path_query){{0, 0}, .goal.to = {LENGTH - 1, 0}, .mode = YARD_MODE_EXACT});
    assert_true(path.cost == (MIRE - 0.5) * YARD_MAX_COST + (LENGTH - MIRE - 0.5) * GROUND_COST);
    rig_destroy(&engine);
    yard_snapshot_release(world);
    grid_destroy(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_are_those_of_plain_dijkstra),
        cmocka_unit_test(exact_paths_are_shortest),
        cmocka_unit_test(exact_paths_over_floors_are_shortest),
        cmocka_unit_test(an_exact_path_may_be_too_expensive_to_sweep),
    };
    narrow_for_thread_sanitizer();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
