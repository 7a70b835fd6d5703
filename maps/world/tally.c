#include "maps/world/tally.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/index.h"
#include "maps/world/drawing.h"

enum { NS_PER_CHANGE = 200, NS_PER_VISIT = 20 };

/* The area, fence or link that has a name, as the changes so far leave it. */
typedef struct {
    yard_index_entry entry;
    bool exists, is_link;
    bool is_drafted; /* all of its tiles are */
    yard_rect box;
    yard_tile_list tiles; /* one for each mask */
} named;

typedef struct {
    uint32_t placing;   /* the latest to touch it */
    uint32_t last_mask; /* that this placing has made there, from 1; 0 for none */
    bool is_draft;
} tile_state;

typedef struct {
    uint32_t axis;
    uint32_t previous; /* in the same tile, as `last_mask` counts */
} new_mask;

typedef struct {
    const yard_layers *layers;
    yard_block world;
    yard_pace *pace;
    uint32_t *mask_counts; /* these two are by tile, row by row */
    tile_state *tiles;
    bool *drafted_blocks; /* the root is 1, and the halves of n are 2n and 2n + 1 */
    yard_index names;
    size_t links;
    uint64_t work;
    bool is_unsure, out_of_memory;

    named *current;
    const yard_feature *sought;
    uint32_t placing;
    YARD_ARRAY(new_mask) masks; /* of this placing */
} tally;

static size_t index_of(const tally *self, yard_cell tile)
{
    return yard_rect_index(self->world, tile);
}

static void count_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    (void)mask;
    tally *self = context;
    self->mask_counts[index_of(self, yard_tile_of(corner))]++;
    yard_pace_add(self->pace, NS_PER_VISIT);
}

static void note_sought_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    tally *self = context;
    if (yard_hash_equal(mask->feature->hash, self->sought->hash) &&
        !YARD_PUSH(self->current->tiles, yard_tile_of(corner)))
        self->out_of_memory = true;
    yard_pace_add(self->pace, NS_PER_VISIT);
}

/* Sets `current`. False if memory ran out. */
static bool look_up(tally *self, const char *name)
{
    yard_hash key = yard_hash_of(name, strlen(name));
    if ((self->current = yard_index_find(&self->names, key)))
        return true;
    named *added = self->current = calloc(1, sizeof *added);
    if (!added)
        return false;
    added->entry.key = key;
    yard_index_add(&self->names, &added->entry);
    for (int kind = 0; kind < YARD_PROFILE; kind++) {
        if (!(self->sought = yard_name_map_find(self->layers->features[kind], name)))
            continue;
        self->is_unsure |= added->exists; /* a saved file can give two features one name */
        added->exists = true;
        added->is_link = kind == YARD_LINK;
        added->box = self->sought->traits.box;
        yard_overlay_each(self->layers->overlay, self->world, added->box, note_sought_mask, self);
    }
    return !self->out_of_memory;
}

static void draft(tally *self, yard_cell tile)
{
    size_t index = index_of(self, tile);
    if (self->tiles[index].is_draft)
        return;
    self->tiles[index].is_draft = true;
    self->work += (1 + (uint64_t)self->mask_counts[index]) * YARD_WORK_PER_COPY;
    size_t number = 1;
    for (yard_block block = self->world; !yard_block_is_tile(block);) {
        self->work += self->drafted_blocks[number] ? 0 : YARD_WORK_PER_COPY;
        self->drafted_blocks[number] = true;
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        number = 2 * number + (size_t)half;
    }
}

/* As yard_overlay_replace does to `current`. */
static void visit_masks(tally *self)
{
    named *old = self->current;
    yard_rect box = yard_rect_overlap(old->box, yard_block_cells(self->world));
    yard_block tiles = yard_rect_empty(box) ? (yard_block){0} : yard_block_touching(box);
    for (int32_t y = tiles.y; y < tiles.y + tiles.height; y++) {
        const uint32_t *row = &self->mask_counts[index_of(self, (yard_cell){tiles.x, y})];
        uint64_t visits = 0;
        for (int32_t x = 0; x < tiles.width; x++)
            visits += row[x];
        self->work += visits * YARD_WORK_PER_VISIT;
    }
    yard_pace_add(self->pace, yard_rect_area(tiles));
    for (size_t i = 0; !old->is_drafted && i < old->tiles.count; i++) {
        draft(self, old->tiles.items[i]);
        yard_pace_add(self->pace, NS_PER_VISIT);
    }
    old->is_drafted = true;
}

static void remove_current(tally *self)
{
    named *old = self->current;
    for (size_t i = 0; i < old->tiles.count; i++)
        self->mask_counts[index_of(self, old->tiles.items[i])]--;
    self->links -= old->is_link;
    old->tiles.count = 0;
    old->exists = false;
}

/* As yard_overlay_mask does. */
static bool add_masks(void *context, yard_rect cells, uint32_t axis)
{
    tally *self = context;
    yard_pen_enclose(&self->current->box, cells, axis);
    yard_block tiles = yard_block_touching(cells);
    for (yard_cell tile = {tiles.x, tiles.y}; tile.x < tiles.x + tiles.width; tile.x++) {
        draft(self, tile);
        tile_state *state = &self->tiles[index_of(self, tile)];
        if (state->placing != self->placing)
            *state = (tile_state){self->placing, 0, true};
        uint32_t same = state->last_mask;
        while (same && self->masks.items[same - 1].axis != axis)
            same = self->masks.items[same - 1].previous;
        if (same)
            continue;
        if (!YARD_PUSH(self->masks, (new_mask){axis, state->last_mask}))
            return false;
        state->last_mask = (uint32_t)self->masks.count;
        self->mask_counts[index_of(self, tile)]++;
        self->work += YARD_WORK_PER_NEW_MASK;
        if (!YARD_PUSH(self->current->tiles, tile))
            return false;
    }
    return true;
}

static bool count_change(tally *self, const yard_change *change)
{
    /* A profile has no cells, and its names are its own. */
    if (change->action == YARD_PAINT ||
        (change->action == YARD_PLACE && change->feature->traits.kind == YARD_PROFILE))
        return true;
    if (!look_up(self, change->feature->name))
        return false;
    named *feature = self->current;
    self->is_unsure |= !feature->exists && change->action != YARD_PLACE;
    if (feature->exists)
        visit_masks(self);
    if (feature->exists && change->action != YARD_SWITCH)
        remove_current(self);
    if (change->action != YARD_PLACE)
        return true;
    feature->exists = feature->is_drafted = true;
    feature->is_link = change->feature->traits.kind == YARD_LINK;
    feature->box = (yard_rect){0};
    self->links += feature->is_link;
    self->is_unsure |= self->links > YARD_MAX_LINKS;
    self->placing++;
    self->masks.count = 0;
    return yard_change_draw(change, self->layers, self->pace, add_masks, self);
}

static void free_named(void *owner)
{
    free(((named *)owner)->tiles.items);
    free(owner);
}

bool yard_tally_work(const yard_layers *layers, const yard_change *changes, size_t count,
                     uint64_t max, yard_pace *pace, uint64_t *work)
{
    yard_block world = yard_layers_block(layers);
    size_t tile_count = yard_rect_area(world);
    /* Rounding each side up to a power of two at most doubles it. */
    tally self = {layers,
                  world,
                  pace,
                  calloc(tile_count, sizeof(uint32_t)),
                  calloc(tile_count, sizeof(tile_state)),
                  calloc(4 * tile_count, sizeof(bool)),
                  .links = yard_name_map_count(layers->features[YARD_LINK])};
    self.is_unsure = self.links > YARD_MAX_LINKS;
    bool ok = self.mask_counts && self.tiles && self.drafted_blocks;
    if (ok)
        yard_overlay_each(layers->overlay, world, yard_block_cells(world), count_mask, &self);
    *work = 0;
    for (size_t i = 0; ok && i < count && !self.is_unsure && *work <= max; i++) {
        ok = count_change(&self, &changes[i]) && yard_pace_add(pace, NS_PER_CHANGE);
        if (!self.is_unsure)
            *work = self.work;
    }
    yard_index_clear(&self.names, free_named);
    free(self.masks.items);
    free(self.mask_counts);
    free(self.tiles);
    free(self.drafted_blocks);
    return ok;
}
