/* The hierarchy's stored labels and distances, against plainer ways to find them. */
#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "tests/support/must.h"
#include "tests/support/rig.h"
#include "tests/support/simulated.h"
#include "tests/support/unit.h"

static void check_labels(const yard_leaf *leaf, yard_tile_sweep *sweep)
{
    const yard_kernels *kernels = yard_kernels_portable();
    yard_tile_sweep_load(sweep, leaf->nav_tile);
    for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
        yard_tile_sweep_clear(sweep);
        yard_tile_sweep_at(sweep, leaf->portals[portal])[0] = 0;
        yard_tile_sweep_run(sweep, kernels, false);
        for (int cell_index = 0; cell_index < YARD_NAV_TILE_CELLS; cell_index++)
            assert_int_equal(yard_leaf_label(leaf, portal, cell_index),
                             yard_tile_sweep_at(sweep, cell_index)[0]);
    }
}

static void a_compressed_field_gives_back_every_label(NO_STATE)
{
    yard_tile_sweep *sweep = must_allocate(1, sizeof *sweep);
    size_t wide = 0;
    size_t narrow = 0;
    for (land kind = 0; kind < LAND_COUNT; kind++) {
        rng random = {kind};
        yard_snapshot *world = simulated_world(kind, (yard_rect){0, 0, 70, 50}, &random);
        simulate_edit(&world, &random);
        rig engine = rig_create((yard_cache_options){0});
        rig_show(&engine, world);
        for (size_t i = 0; i < yard_nav_tile_count(engine.nav->grid); i++) {
            check_labels(engine.nav->hierarchy->leaves[i], sweep);
            wide += engine.nav->hierarchy->leaves[i]->fields.wide != NULL;
            narrow += engine.nav->hierarchy->leaves[i]->fields.narrow != NULL;
        }
        rig_destroy(&engine);
        yard_snapshot_release(world);
    }
    assert_true(wide > 0 && narrow > 0);
    free(sweep);
}

static void check_same_distances(const yard_cluster *repaired, const yard_cluster *built)
{
    uint32_t count = yard_boundary_total(&built->boundary);
    assert_int_equal(yard_boundary_total(&repaired->boundary), count);
    assert_true(repaired->longest_upward >= built->longest_upward);
    if (repaired->distances.is_narrow == built->distances.is_narrow)
        assert_true(yard_hash_equal(repaired->outward, built->outward));
    size_t wrong = 0;
    for (uint32_t portal = 0; portal < count; portal++) {
        yard_row_buffer buffer;
        yard_row row = yard_cluster_read_row(repaired, portal, &buffer);
        for (size_t i = 0; i < built->stride; i++)
            wrong += yard_row_at(row, i) != yard_row_at(yard_cluster_row(built, portal), i);
    }
    assert_int_equal(wrong, 0);
    for (int half = 0; built->halves[0] && half < 2; half++)
        check_same_distances(repaired->halves[half], built->halves[half]);
}

static void check_against_a_rebuild(const rig *kept, yard_snapshot *world)
{
    rig fresh = rig_create((yard_cache_options){0});
    rig_show(&fresh, world);
    check_same_distances(kept->nav->hierarchy->root, fresh.nav->hierarchy->root);
    rig_destroy(&fresh);
}

static void repaired_tables_equal_rebuilt_ones(NO_STATE)
{
    const char *setting = getenv("PATHYARD_SEEDS");
    uint64_t seeds = setting ? strtoull(setting, NULL, 10) : LAND_COUNT;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        rng random = {seed};
        yard_rect bounds = {0, 0, rng_between(&random, 190, 260), rng_between(&random, 190, 260)};
        yard_snapshot *world = simulated_world(seed % LAND_COUNT, bounds, &random);
        rig kept = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
        for (int edit = 1; edit <= 24; edit++) {
            simulate_edit(&world, &random);
            rig_show(&kept, world);
            if (edit % 8 == 0)
                check_against_a_rebuild(&kept, world);
        }
        rig_destroy(&kept);
        yard_snapshot_release(world);
    }
}

/* A dead end crosses a cut, and the way into it gets too expensive for 16 bits and cheap again. */
static void a_repaired_table_widens_when_it_must(NO_STATE)
{
    grid map = grid_create((yard_rect){0, 0, 512, 512}, 1);
    grid_fill(&map, (yard_rect){98, 99, 40, 3}, 0);
    grid_fill(&map, (yard_rect){98, 100, 38, 1}, 1);
    yard_snapshot *world = grid_to_snapshot(&map);
    rig kept = rig_create_for(&map);
    const uint8_t terrains[] = {UINT8_MAX, 2};
    for (size_t i = 0; i < COUNT_OF(terrains); i++) {
        edit_world(&world, &(yard_change){.shape.rect = {100, 100, 24, 1}, .terrain = terrains[i]},
                   1);
        rig_show(&kept, world);
        assert_true(i > 0 || !kept.nav->hierarchy->root->halves[0]->halves[0]->distances.is_narrow);
        check_against_a_rebuild(&kept, world);
    }
    rig_destroy(&kept);
    yard_snapshot_release(world);
    grid_destroy(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compressed_field_gives_back_every_label),
        cmocka_unit_test(repaired_tables_equal_rebuilt_ones),
        cmocka_unit_test(a_repaired_table_widens_when_it_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
