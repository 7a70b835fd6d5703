#include "maps/nav/diff/candidates.h"

#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/world/snapshot_internal.h"

enum { LISTED_TILE_NS = 50, SCANNED_TILE_NS = 600, MASK_NS = 50 };

typedef struct {
    const yard_feature *profiles[2];
    yard_block world;
    yard_stop stop;
    yard_tile_set *tiles;
    bool is_repriced[YARD_TERRAINS];
} finder;

/* With the tiles around it, where a large unit or a wall margin reaches into it. */
static void add(const finder *self, yard_cell tile)
{
    yard_block near = yard_rect_overlap(yard_rect_grown(yard_rect_of(tile), 1), self->world);
    for (int32_t y = near.y; y < near.y + near.height; y++) {
        for (int32_t x = near.x; x < near.x + near.width; x++) {
            int32_t number = y * YARD_MAX_TILES_A_SIDE + x;
            self->tiles->words[number / 64] |= UINT64_C(1) << number % 64;
        }
    }
}

static bool add_edited(const finder *self, const yard_layers *before, const yard_layers *after)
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
    const uint16_t *before = self->profiles[0]->costs;
    const uint16_t *after = self->profiles[1]->costs;
    bool has_any = false;
    for (int terrain = 0; terrain < YARD_TERRAINS; terrain++)
        has_any |= self->is_repriced[terrain] =
            (before ? before[terrain] : terrain) != (after ? after[terrain] : terrain);
    return has_any;
}

static bool add_repriced(const finder *self, const yard_terrain *terrain, yard_block block)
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
    const finder *self = context;
    yard_meter_only(self->stop, MASK_NS);
    if (yard_feature_acts_on(mask->feature, self->profiles[0]) !=
        yard_feature_acts_on(mask->feature, self->profiles[1]))
        add(self, yard_tile_of(corner));
}

bool yard_diff_candidates(yard_diff_side before, yard_diff_side after, yard_stop stop,
                          yard_tile_set *tiles)
{
    const yard_layers *layers = &after.world->layers;
    finder self = {
        {before.profile, after.profile}, yard_block_covering(layers->bounds), stop, .tiles = tiles};
    if (memcmp(&before.profile->traits, &after.profile->traits, sizeof(yard_traits)) != 0) {
        for (yard_cell tile = {0, 0}; tile.y < self.world.height; tile.y++)
            for (tile.x = 0; tile.x < self.world.width; tile.x++)
                add(&self, tile);
        return true;
    }
    if (strcmp(before.profile->tags, after.profile->tags) != 0)
        yard_overlay_each(layers->overlay, self.world, yard_block_cells(self.world),
                          add_if_retagged, &self);
    return add_edited(&self, &before.world->layers, layers) &&
           (!find_repriced_terrain(&self) || add_repriced(&self, layers->terrain, self.world));
}
