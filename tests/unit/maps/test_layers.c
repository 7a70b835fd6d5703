/* What a cost layer shares with the one that it replaces, on simulated threat maps. */
#include <stdlib.h>
#include <string.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/perimeter.h"
#include "maps/hierarchy/table.h"
#include "maps/world/archive/archive.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

enum { SIDE = 8 * YARD_TILE, CORNER = 20, LEVELS = 6 };

static const yard_rect bounds = {-40, 7, SIDE, SIDE};
static uint8_t threat[SIDE][SIDE];

static void draw_threat(int32_t side, uint64_t seed)
{
    rng random = {seed};
    for (int32_t y = 0; y < side; y++)
        for (int32_t x = 0; x < side; x++)
            threat[y][x] = (uint8_t)((x + y) / 16 + rng_percent(&random, 2));
}

static void send_layer(yard_snapshot **world, const char *name)
{
    const yard_feature area = {.traits.kind = YARD_AREA, .name = name};
    yard_change change = {{YARD_SHAPE_RECT, .rect = bounds},
                          .takes_data = true,
                          .action = YARD_PLACE,
                          .feature = &area,
                          .data = (uint8_t *)threat};
    edit_world(world, &change, 1);
}

static yard_snapshot *world_with_layers(void)
{
    yard_snapshot *world;
    assert_int_equal(yard_snapshot_create((yard_world_spec){bounds, 0, .fill = 1}, &world),
                     YARD_OK);
    draw_threat(SIDE, 1);
    send_layer(&world, "threat");
    const yard_feature mud = {.traits = {.kind = YARD_AREA, .area.penalty = 1}, .name = "mud"};
    edit_world(
        &world,
        &(yard_change){{YARD_SHAPE_RECT, .rect = bounds}, .action = YARD_PLACE, .feature = &mud},
        1);
    send_layer(&world, "fog");
    return world;
}

/* Of the clusters that have a table of their own, leaves included. */
static size_t count_new_tables(const yard_cluster *before, const yard_cluster *after)
{
    size_t count = before->interned.held[YARD_HELD_TABLE] != after->interned.held[YARD_HELD_TABLE];
    for (int half = 0; after->halves[0] && half < 2; half++)
        count += count_new_tables(before->halves[half], after->halves[half]);
    return count;
}

static void a_change_in_one_corner_rebuilds_only_that_corner(void **state)
{
    (void)state;
    yard_snapshot *world = world_with_layers();
    yard_snapshot *before = yard_snapshot_retain(world);
    rig engine = rig_create((yard_cache_options){.budget_bytes = RIG_BUDGET_BYTES});
    yard_nav_data *old;
    assert_int_equal(
        yard_nav_open(engine.cache, world, (yard_nav_spec){.depth = YARD_NAV_HIERARCHY}, &old),
        YARD_OK);
    draw_threat(CORNER, 2);
    send_layer(&world, "threat");
    rig_show(&engine, world);

    /* Only the tiles beside these are looked at again. */
    yard_tile_list changed = {0};
    assert_true(yard_overlay_compare(before->layers.overlay, world->layers.overlay,
                                     yard_block_covering(bounds), &changed));
    assert_int_equal(changed.count, 1);
    changed.count = 0;
    assert_true(yard_list_changed(engine.nav->grid, old->grid, &changed));
    assert_int_equal(changed.count, 1);
    /* The tile and its two neighbours, and the clusters above them. */
    assert_in_range(count_new_tables(old->hierarchy->root, engine.nav->hierarchy->root), 1,
                    3 + LEVELS + 1);
    assert_in_range(yard_snapshot_added_bytes(world), YARD_TILE_CELLS, 6 * YARD_TILE_CELLS);
    draw_threat(SIDE, 3);
    send_layer(&world, "threat");
    assert_true(yard_snapshot_added_bytes(world) > SIDE * SIDE);

    free(changed.items);
    yard_nav_close(old);
    rig_destroy(&engine);
    yard_snapshot_release(before);
    yard_snapshot_release(world);
}

static void the_same_bytes_again_change_nothing(void **state)
{
    (void)state;
    yard_snapshot *world = world_with_layers();
    yard_hash hash = yard_snapshot_hash(world);
    send_layer(&world, "threat");
    assert_true(yard_hash_equal(hash, yard_snapshot_hash(world)));
    threat[SIDE - 1][SIDE - 1]++;
    send_layer(&world, "threat");
    assert_false(yard_hash_equal(hash, yard_snapshot_hash(world)));

    const yard_change paint = {
        {YARD_SHAPE_RECT, .rect = bounds}, .takes_data = true, .data = (uint8_t *)threat};
    edit_world(&world, &paint, 1);
    assert_true(yard_snapshot_added_bytes(world) > SIDE * SIDE);
    threat[0][0]++;
    edit_world(&world, &paint, 1);
    assert_in_range(yard_snapshot_added_bytes(world), YARD_TILE_CELLS, 2 * YARD_TILE_CELLS);
    yard_snapshot_release(world);
}

static void read_threat(void *bytes, const yard_mask *mask, yard_cell corner)
{
    if (strcmp(mask->feature->name, "threat") == 0)
        yard_terrain_read(mask->penalties, yard_rect_of(yard_tile_of(corner)),
                          (yard_rect){0, 0, SIDE, SIDE}, bytes);
}

static void an_archive_has_each_tile_once(void **state)
{
    (void)state;
    yard_snapshot *worlds[2] = {world_with_layers()};
    worlds[1] = yard_snapshot_retain(worlds[0]);
    draw_threat(CORNER, 2);
    send_layer(&worlds[1], "threat");
    yard_archive one = {0};
    yard_archive both = {0};
    assert_int_equal(yard_archive_write(worlds, 1, &one), YARD_OK);
    assert_int_equal(yard_archive_write(worlds, 2, &both), YARD_OK);
    assert_in_range(both.count - one.count, YARD_TILE_CELLS, 2 * YARD_TILE_CELLS);

    yard_snapshot *read[2];
    assert_int_equal(yard_archive_read(both.items, both.count, read, 2), YARD_OK);
    static uint8_t bytes[SIDE][SIDE];
    yard_overlay_each(read[1]->layers.overlay, yard_block_covering(bounds),
                      (yard_rect){0, 0, SIDE, SIDE}, read_threat, bytes);
    assert_memory_equal(bytes, threat, sizeof threat);
    for (int i = 0; i < 2; i++) {
        assert_true(yard_hash_equal(yard_snapshot_hash(read[i]), yard_snapshot_hash(worlds[i])));
        yard_snapshot_release(read[i]);
        yard_snapshot_release(worlds[i]);
    }
    free(one.items);
    free(both.items);
}

/* Dijkstra inside one tile, with no queue. */
static void find_distances(const yard_nav_tile *tile, int source,
                           uint32_t distances[YARD_NAV_TILE_CELLS])
{
    bool is_done[YARD_NAV_TILE_CELLS] = {false};
    yard_row_clear(distances, YARD_NAV_TILE_CELLS);
    for (int next = tile->cost[source] ? source : -1; next >= 0;) {
        distances[source] = 0;
        is_done[next] = true;
        for (unsigned way = 0; way < YARD_DIRECTIONS; way++) {
            int there = next + yard_cell_index_offset(way);
            if (yard_nav_tile_allows(tile, next, way))
                distances[there] = yard_lesser(
                    distances[there],
                    distances[next] + yard_step_units(yard_table_units(false), way,
                                                      tile->cost[next] + tile->cost[there]));
        }
        next = -1;
        for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
            if (!is_done[i] && distances[i] < (next < 0 ? YARD_FAR : distances[next]))
                next = i;
    }
}

/* Noise, noise among walls, and a winding corridor whose distances overflow 16 bits. */
static void distances_across_a_tile_are_exact_in_either_width(void **state)
{
    (void)state;
    static yard_tile_sweep sweep;
    static yard_perimeter perimeter;
    const yard_kernels *sets[] = {yard_kernels_portable(), yard_kernels_avx2()};
    rng random = {1};
    for (int kind = 0; kind < 3; kind++) {
        grid map = grid_create((yard_rect){0, 0, YARD_SPAN, YARD_SPAN}, 0);
        for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
            int y = i / YARD_SPAN;
            bool is_wall = kind == 2 ? y % 2 && i % YARD_SPAN != (y % 4 == 1 ? YARD_TILE : 0)
                                     : rng_percent(&random, 30 * kind);
            map.terrain[i] = (uint8_t)(is_wall ? 0 : rng_between(&random, 1, kind ? 40 : 255));
        }
        rig engine = rig_create_for(&map);
        const yard_nav_tile *tile = yard_nav_tile_at(engine.nav->grid, (yard_cell){0, 0});
        for (yard_side side = 0; side < YARD_SIDES; side++) {
            yard_border_strip strip = yard_strip_of(tile, side);
            int position = rng_between(&random, 0, YARD_TILE);
            uint32_t truth[YARD_NAV_TILE_CELLS];
            find_distances(tile, yard_strip_cell_index(&strip, position, 0), truth);
            for (size_t set = 0; set < YARD_COUNT_OF(sets) && sets[set]; set++) {
                yard_perimeter_measure(&perimeter, &strip, sets[set], &sweep);
                for (int place = 0; place < YARD_PERIMETER; place++)
                    assert_int_equal(perimeter.distances[position][place],
                                     truth[yard_perimeter_cell_index(&strip, place)]);
            }
        }
        rig_destroy(&engine);
        grid_destroy(&map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_in_one_corner_rebuilds_only_that_corner),
        cmocka_unit_test(the_same_bytes_again_change_nothing),
        cmocka_unit_test(an_archive_has_each_tile_once),
        cmocka_unit_test(distances_across_a_tile_are_exact_in_either_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
