/* An archive is refused if its floors, heights or ramps are such as no edit could have made. */
#include <stdlib.h>

#include "maps/world/archive/archive.h"
#include "maps/world/snapshot_internal.h"
#include "tests/support/unit.h"

enum { WIDTH = 40, HEIGHT = 20, FLOORS = 3, EAST = 0, SOUTH_EAST = 1, WEST = 4, NORTH_WEST = 5 };

typedef struct {
    yard_absolute_cell cell;
    unsigned direction;
    int32_t to_floor;
} ramp_side;

static const struct row {
    const char *name;
    bool is_valid;
    yard_rect terrain, height_bytes; /* local cells to fill */
    uint8_t byte;
    size_t side_count;
    ramp_side sides[4];
} rows[] = {
    {"whole",
     true,
     {0, HEIGHT - 1, 1, 1},
     {0, 0, 4, 1},
     1,
     2,
     {{{31, 5, 0}, EAST, 1}, {{32, 5, 1}, WEST, 0}}},
    {"terrain below a floor", .terrain = {0, HEIGHT, 1, 1}, .byte = 1},
    {"terrain between floors", .terrain = {35, 40, 1, 1}, .byte = 1},
    {"terrain beside a floor", .terrain = {WIDTH, 64, 1, 1}, .byte = 1},
    {"a height between floors", .height_bytes = {0, 40, 4, 1}, .byte = 1},
    {"an infinite height", .height_bytes = {2, 0, 1, 1}, .byte = 0x40},
    {"a ramp with one end", .side_count = 1, .sides = {{{5, 5, 0}, EAST, 1}}},
    {"a ramp on one floor", .side_count = 2, .sides = {{{5, 5, 0}, EAST, 0}, {{6, 5, 0}, WEST, 0}}},
    {"a ramp to no floor", .side_count = 1, .sides = {{{5, 5, 0}, EAST, FLOORS}}},
    {"a ramp out of the world", .side_count = 2,
     .sides = {{{WIDTH - 1, 5, 0}, EAST, 1}, {{WIDTH, 5, 1}, WEST, 0}}},
    {"a diagonal ramp", .side_count = 2,
     .sides = {{{5, 5, 0}, SOUTH_EAST, 1}, {{6, 6, 1}, NORTH_WEST, 0}}},
    {"ramps that conflict", .side_count = 4,
     .sides =
         {{{5, 5, 0}, EAST, 1}, {{6, 5, 1}, WEST, 0}, {{5, 5, 0}, EAST, 2}, {{6, 5, 2}, WEST, 0}}},
};

static void fill(yard_terrain **root, yard_block block, yard_rect cells, uint8_t byte)
{
    assert_true(
        yard_terrain_paint(&(yard_terrain_draft){.root = root, .world = block}, cells, byte));
    yard_terrain_seal(root);
}

static yard_overlay *draw_ramp(const yard_layers *layers, const struct row *row)
{
    const yard_feature *ramp = yard_feature_copy(
        &(yard_feature){.name = "r"}, (yard_traits){.kind = YARD_FENCE, .fence.is_ramp = true});
    static yard_pace pace;
    yard_overlay_draft draft = {.world = yard_layers_block(layers), .pace = &pace};
    for (const ramp_side *side = row->sides; side < row->sides + row->side_count; side++)
        assert_true(yard_overlay_mask(&draft, ramp, yard_ramp_axis(side->direction, side->to_floor),
                                      yard_rect_of(yard_layers_local(layers, side->cell))));
    yard_overlay_seal(&draft.root);
    yard_feature_release(ramp);
    return draft.root;
}

static void it_is_read_only_if_it_is_valid(void **state)
{
    const struct row *row = *state;
    const yard_world_spec spec = {{0, 0, WIDTH, HEIGHT}, .floors = FLOORS, .up = YARD_UP_Y};
    yard_snapshot *empty, *world, *read;
    assert_int_equal(yard_snapshot_create(spec, &empty), YARD_OK);
    yard_layers layers = yard_layers_retain(&empty->layers);
    fill(&layers.terrain, yard_layers_block(&layers), row->terrain, row->byte);
    fill(&layers.heights, yard_layers_height_block(&layers), row->height_bytes, row->byte);
    layers.overlay = draw_ramp(&layers, row);
    assert_int_equal(yard_snapshot_wrap(layers, &world), YARD_OK);
    yard_archive archive = {0};
    assert_int_equal(yard_archive_write(&world, 1, &archive), YARD_OK);
    assert_int_equal(yard_archive_read(archive.items, archive.count, &read, 1),
                     row->is_valid ? YARD_OK : YARD_ERR_INVALID);
    assert_true(!read || yard_hash_equal(yard_snapshot_hash(read), yard_snapshot_hash(world)));
    free(archive.items);
    yard_snapshot_release(read);
    yard_snapshot_release(world);
    yard_snapshot_release(empty);
}

int main(void)
{
    struct CMUnitTest tests[YARD_COUNT_OF(rows)];
    for (size_t i = 0; i < YARD_COUNT_OF(rows); i++)
        tests[i] = row_test(it_is_read_only_if_it_is_valid, rows[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
