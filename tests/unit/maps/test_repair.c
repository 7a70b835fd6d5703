/* Jump points and the visibility graph on even ground, while it is edited. */
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/search/jps/table.h"
#include "tests/support/must.h"
#include "tests/support/path_check.h"
#include "tests/support/plane.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static void edit_evenly(yard_snapshot **world, rng *random)
{
    simulated_change edit;
    simulate_change(yard_snapshot_bounds(*world), random, &edit);
    edit.change.terrain = edit.change.terrain == 1;
    edit_world(world, &edit.change, 1);
}

static yard_snapshot *even_world(uint64_t seed, int32_t max_side, rng *random)
{
    return simulated_world(seed % LAND_ROADS, simulated_bounds(max_side, random), random);
}

static void check_against_dijkstra(rig *engine, const grid *map, rng *random)
{
    reference *truth = reference_create(map);
    yard_path_query query = {.from = grid_random_free_cell(map, random), .mode = YARD_MODE_EXACT};
    reference_dijkstra(truth, query.from);
    for (int i = 0; i < 20; i++) {
        query.goal.to = grid_random_free_cell(map, random);
        double min = reference_cost_to(truth, query.goal.to);
        if (isinf(min))
            continue;
        yard_path path = rig_path(engine, query);
        assert_null(path_check(map, &query, &path).fault);
        assert_true(fabs(path.cost - min) < 1e-4);
    }
    reference_destroy(truth);
}

static void repaired_jumps_equal_rebuilt_ones(NO_STATE)
{
    for (uint64_t seed = 0; seed < 36; seed++) {
        rng random = {seed};
        yard_snapshot *world = even_world(seed, 200, &random);
        rig kept = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        for (int round = 0; round < 8; round++) {
            edit_evenly(&world, &random);
            rig fresh = rig_create((yard_cache_options){0});
            rig_show_for(&kept, world, YARD_MODE_EXACT);
            rig_show_for(&fresh, world, YARD_MODE_EXACT);
            for (size_t i = 0; i < yard_nav_tile_count(kept.nav->grid); i++)
                assert_true(yard_hash_equal(yard_interned_name(kept.nav->jumps->tiles[i]),
                                            yard_interned_name(fresh.nav->jumps->tiles[i])));
            grid map = grid_from_snapshot(world);
            check_against_dijkstra(&kept, &map, &random);
            grid_destroy(&map);
            rig_destroy(&fresh);
        }
        rig_destroy(&kept);
        yard_snapshot_release(world);
    }
}

/* In a free cell: its centre, or elsewhere in it, or on its edge or corner. */
static yard_point random_point(const grid *map, rng *random)
{
    yard_absolute_cell cell = grid_random_free_cell(map, random);
    yard_absolute_cell quarter = rng_cell(random, (yard_rect){0, 0, 4, 4});
    bool is_pinch =
        quarter.x + quarter.y == 0 && grid_at(map, cell_moved(cell, YARD_NORTH_WEST, 1));
    return (yard_point){cell.x - map->bounds.x + (quarter.x + is_pinch) / 4.0,
                        cell.y - map->bounds.y + quarter.y / 4.0};
}

static void allow_all_diagonals(yard_snapshot **world)
{
    yard_feature profile = yard_default_profile;
    profile.traits.profile.diagonal = YARD_DIAGONAL_ALWAYS;
    edit_world(world, &(yard_change){.action = YARD_PLACE, .feature = &profile}, 1);
}

static void any_angle_paths_are_shortest_after_edits(NO_STATE)
{
    yard_any_angle search = {0};
    yard_polyline path = {0};
    size_t bent = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        rng random = {seed};
        yard_snapshot *world = even_world(seed, seed % LAND_ROADS == LAND_OPEN ? 160 : 68, &random);
        bool squeezes = seed >= 60;
        if (squeezes)
            allow_all_diagonals(&world);
        rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        for (int round = 0; round < 6; round++) {
            edit_evenly(&world, &random);
            rig_show_for(&engine, world, YARD_MODE_ANY_ANGLE);
            grid map = grid_from_snapshot(world);
            for (int i = 0; i < 12 && engine.nav->grid->component_tree->highest_cost; i++) {
                yard_point from = random_point(&map, &random);
                yard_point to = random_point(&map, &random);
                double length = plane_engine_length(&search, engine.nav, from, to, &path);
                for (size_t leg = 1; !isinf(length) && leg < path.count; leg++)
                    assert_true(plane_is_clear(&map, squeezes, path.items[leg - 1].point,
                                               path.items[leg].point));
                double truth = i < 2 ? plane_shortest(&map, squeezes, from, to) : length;
                if (length != truth && !(fabs(length - truth) < 1e-9))
                    fail_msg("seed %d, (%g, %g) to (%g, %g): %f for %f", (int)seed, from.x, from.y,
                             to.x, to.y, length, truth);
                bent += i < 2 && !isinf(length) && path.count > 2;
            }
            grid_destroy(&map);
        }
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
    assert_true(bent > 200);
    yard_any_angle_clear(&search);
    free(path.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repaired_jumps_equal_rebuilt_ones),
        cmocka_unit_test(any_angle_paths_are_shortest_after_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
