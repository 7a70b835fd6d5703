#include "maps/nav/diff/candidates.h"

#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/world/snapshot_internal.h"

enum { LISTED_TILE_NS = 50, SCANNED_TILE_NS = 600, MASK_NS = 50 };

typedef struct {
    yard_diff_side sides[2];
    yard_floors floors;
    yard_block world, columns; /* the tiles of the stack, and of floor 0 */
    yard_stop stop;
    yard_tile_set *tiles;
    bool is_repriced[YARD_TERRAINS];
    bool out_of_memory;
} finder;

void yard_tile_set_clear(yard_tile_set *set)
{
    for (int32_t floor = 0; floor < YARD_MAX_FLOORS; floor++)
        free(set->floors[floor]);
    *set = (yard_tile_set){0};
}

static void add_block(finder *self, yard_block block, int32_t floor)
{
    yard_floor_tiles **tiles = &self->tiles->floors[floor];
    if (!*tiles && !(*tiles = calloc(1, sizeof **tiles))) {
        self->out_of_memory = true;
        return;
    }
    for (int32_t y = block.y; y < block.y + block.height; y++) {
        for (int32_t x = block.x; x < block.x + block.width; x++) {
            int32_t number = y * YARD_MAX_TILES_A_SIDE + x;
            (*tiles)->words[number / 64] |= UINT64_C(1) << number % 64;
        }
    }
}

/* A tile of the stack, with those around it where a large unit or a wall margin reaches into it,
 * from its own floor or across ramps. */
static void add(finder *self, yard_cell tile)
{
    const int32_t floor = yard_floor_of(self->floors, (yard_cell){0, tile.y * YARD_TILE});
    tile.y -= floor * (self->floors.pitch / YARD_TILE);
    if (!yard_rect_holds(self->columns, tile))
        return;
    const yard_block near =
        yard_rect_overlap(yard_rect_grown(yard_rect_of(tile), 1), self->columns);
    const yard_rect bounds = yard_snapshot_bounds(self->sides[1].world);
    yard_rect cells = yard_block_cells(near);
    cells.x += bounds.x;
    cells.y += bounds.y;
    for (uint64_t rest = yard_diff_joined_floors(self->sides, cells, floor, self->stop); rest;
         rest &= rest - 1)
        add_block(self, near, __builtin_ctzll(rest));
}

static bool add_edited(finder *self, const yard_layers *before, const yard_layers *after)
{
    yard_tile_list edited = {0};
    size_t unshared = 0;
    bool ok =
        yard_terrain_compare(before->terrain, after->terrain, self->world, &edited, &unshared) &&
        yard_overlay_compare(before->overlay, after->overlay, self->world, &edited);
    for (size_t i = 0; ok && i < edited.count; i++) {
        add(self, edited.items[i]);
        ok = yard_meter(self->stop, LISTED_TILE_NS);
    }
    free(edited.items);
    return ok;
}

static bool find_repriced_terrain(finder *self)
{
    const uint16_t *before = self->sides[0].profile->costs;
    const uint16_t *after = self->sides[1].profile->costs;
    bool has_any = false;
    for (int terrain = 0; terrain < YARD_TERRAINS; terrain++)
        has_any |= self->is_repriced[terrain] =
            (before ? before[terrain] : terrain) != (after ? after[terrain] : terrain);
    return has_any;
}

static bool add_repriced(finder *self, const yard_terrain *terrain, yard_block block)
{
    if (!yard_block_is_tile(block))
        return add_repriced(self, terrain->halves[0], yard_block_half(block, 0)) &&
               add_repriced(self, terrain->halves[1], yard_block_half(block, 1));
    bool has_any = false;
    for (int i = 0; i < YARD_TILE_CELLS; i++)
        has_any |= self->is_repriced[terrain->cells[i]];
    if (has_any)
        add(self, (yard_cell){block.x, block.y});
    return yard_meter(self->stop, SCANNED_TILE_NS);
}

static void add_if_retagged(void *context, const yard_mask *mask, yard_cell corner)
{
    finder *self = context;
    yard_meter_only(self->stop, MASK_NS);
    if (yard_feature_acts_on(mask->feature, self->sides[0].profile) !=
        yard_feature_acts_on(mask->feature, self->sides[1].profile))
        add(self, yard_tile_of(corner));
}

bool yard_diff_candidates(yard_diff_side before, yard_diff_side after, yard_stop stop,
                          yard_tile_set *tiles)
{
    const yard_layers *layers = &after.world->layers;
    finder self = {{before, after},
                   layers->floors,
                   yard_layers_block(layers),
                   yard_block_covering(layers->bounds),
                   stop,
                   .tiles = tiles};
    if (memcmp(&before.profile->traits, &after.profile->traits, sizeof(yard_traits)) != 0) {
        for (int32_t floor = 0; floor < self.floors.count; floor++)
            add_block(&self, self.columns, floor);
        return !self.out_of_memory;
    }
    if (strcmp(before.profile->tags, after.profile->tags) != 0)
        yard_overlay_each(layers->overlay, self.world, yard_block_cells(self.world),
                          add_if_retagged, &self);
    return add_edited(&self, &before.world->layers, layers) &&
           (!find_repriced_terrain(&self) || add_repriced(&self, layers->terrain, self.world)) &&
           !self.out_of_memory;
}
