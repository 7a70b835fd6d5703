#include "maps/world/overlay.h"

#include <stdlib.h>
#include <string.h>

enum { NS_PER_VISIT = 30, NS_PER_COPY = 100, NS_PER_PENALTIES = 500 };

static yard_sealed_nodes sealed = {.lock = PTHREAD_MUTEX_INITIALIZER};

void yard_mask_retain(const yard_mask *mask)
{
    yard_feature_retain(mask->feature);
    if (mask->penalties)
        yard_terrain_retain(mask->penalties);
}

static void release_mask(const yard_mask *mask)
{
    yard_feature_release(mask->feature);
    yard_terrain_release(mask->penalties);
}

yard_overlay *yard_overlay_create(void)
{
    yard_overlay *draft = malloc(sizeof *draft);
    if (draft)
        *draft = (yard_overlay){.node = YARD_DRAFT_NODE};
    return draft;
}

yard_overlay *yard_overlay_retain(yard_overlay *overlay)
{
    if (overlay)
        yard_tree_node_retain(&overlay->node);
    return overlay;
}

void yard_overlay_release(yard_overlay *overlay)
{
    if (!overlay || !yard_tree_node_release(&sealed, &overlay->node))
        return;
    yard_overlay_release(overlay->halves[0]);
    yard_overlay_release(overlay->halves[1]);
    for (size_t i = 0; i < overlay->masks.count; i++)
        release_mask(&overlay->masks.items[i]);
    free(overlay->masks.items);
    free(overlay);
}

static bool make_draft(yard_overlay_draft *draft, yard_overlay **node)
{
    yard_overlay *shared = *node;
    if (shared && shared->node.is_draft)
        return true;
    yard_overlay *copy = yard_overlay_create();
    size_t count = shared ? shared->masks.count : 0;
    if (!copy || !YARD_RESERVE(copy->masks, count)) {
        yard_overlay_release(copy);
        return false;
    }
    for (int half = 0; shared && half < 2; half++)
        copy->halves[half] = yard_overlay_retain(shared->halves[half]);
    for (size_t i = 0; i < count; i++) {
        copy->masks.items[copy->masks.count++] = shared->masks.items[i];
        yard_mask_retain(&shared->masks.items[i]);
    }
    draft->work += (1 + count) * YARD_WORK_PER_COPY;
    yard_pace_add(draft->pace, (1 + count) * NS_PER_COPY);
    yard_overlay_release(shared);
    *node = copy;
    return true;
}

/* NULL if memory ran out. */
static yard_overlay *draft_of_tile(yard_overlay_draft *draft, yard_cell tile)
{
    yard_overlay **node = &draft->root;
    for (yard_block block = draft->world; make_draft(draft, node);) {
        if (yard_block_is_tile(block))
            return *node;
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        node = &(*node)->halves[half];
    }
    return NULL;
}

static yard_mask *mask_in(yard_overlay_draft *draft, yard_cell tile, const yard_feature *feature,
                          uint32_t axis)
{
    yard_overlay *node = draft_of_tile(draft, tile);
    if (!node)
        return NULL;
    for (size_t i = node->masks.count; i-- > 0 && node->masks.items[i].feature == feature;)
        if (node->masks.items[i].axis == axis)
            return &node->masks.items[i];
    if (!YARD_PUSH(node->masks, (yard_mask){.feature = feature, .axis = axis}))
        return NULL;
    yard_feature_retain(feature);
    draft->work += YARD_WORK_PER_NEW_MASK;
    return &node->masks.items[node->masks.count - 1];
}

static void add_cells(yard_mask *mask, yard_rect part)
{
    for (int32_t y = part.y; y < part.y + part.height; y++)
        mask->rows[y % YARD_TILE] |=
            (uint32_t)(((UINT64_C(1) << part.width) - 1) << part.x % YARD_TILE);
}

bool yard_overlay_mask(yard_overlay_draft *draft, const yard_feature *feature, uint32_t axis,
                       yard_rect cells)
{
    yard_block tiles = yard_block_touching(cells);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++) {
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++) {
            yard_mask *mask = mask_in(draft, tile, feature, axis);
            if (!mask)
                return false;
            add_cells(mask, yard_rect_overlap(cells, yard_tile_cells(tile)));
        }
    }
    return true;
}

/* A tile lists its cost layers first, by name, so it is the same whichever was replaced last. */
static bool insert_layer(yard_overlay_draft *draft, yard_cell tile, const yard_mask *mask)
{
    yard_overlay *node = draft_of_tile(draft, tile);
    if (!node || !YARD_RESERVE(node->masks, node->masks.count + 1))
        return false;
    yard_mask *place = node->masks.items + node->masks.count++;
    for (; place > node->masks.items &&
           (!place[-1].penalties || strcmp(place[-1].feature->name, mask->feature->name) > 0);
         place--)
        place[0] = place[-1];
    *place = *mask;
    yard_mask_retain(mask);
    draft->work += YARD_WORK_PER_NEW_MASK + node->masks.count * YARD_WORK_PER_VISIT;
    return yard_pace_add(draft->pace, NS_PER_PENALTIES + node->masks.count * NS_PER_VISIT);
}

bool yard_overlay_mask_layer(yard_overlay_draft *draft, const yard_feature *layer, yard_rect cells,
                             const uint8_t *penalties, size_t stride)
{
    yard_block tiles = yard_block_touching(cells);
    bool ok = true;
    for (yard_cell tile = {tiles.x, tiles.y}; ok && tile.x < tiles.x + tiles.width; tile.x++) {
        yard_rect part = yard_rect_overlap(cells, yard_tile_cells(tile));
        uint8_t bytes[YARD_TILE][YARD_TILE] = {{0}};
        for (int32_t row = 0; row < part.height; row++)
            memcpy(&bytes[(part.y + row) % YARD_TILE][part.x % YARD_TILE],
                   &penalties[(size_t)row * stride + (size_t)(part.x - cells.x)],
                   (size_t)part.width);
        yard_mask mask = {.feature = layer, .penalties = yard_terrain_tile((uint8_t *)bytes)};
        add_cells(&mask, part);
        ok = mask.penalties && insert_layer(draft, tile, &mask);
        yard_terrain_release(mask.penalties);
    }
    return ok;
}

void yard_overlay_each(const yard_overlay *overlay, yard_block block, yard_rect area,
                       yard_mask_visitor visit, void *context)
{
    if (!overlay || yard_rect_empty(yard_rect_overlap(area, yard_block_cells(block))))
        return;
    if (yard_block_is_tile(block))
        for (size_t i = 0; i < overlay->masks.count; i++)
            visit(context, &overlay->masks.items[i],
                  (yard_cell){block.x * YARD_TILE, block.y * YARD_TILE});
    else
        for (int half = 0; half < 2; half++)
            yard_overlay_each(overlay->halves[half], yard_block_half(block, half), area, visit,
                              context);
}

typedef struct {
    const yard_feature *feature;
    yard_pace *pace;
    yard_tile_list tiles;
    uint64_t visits;
    bool out_of_memory;
} finder;

static bool belongs_to(const yard_mask *mask, const yard_feature *feature)
{
    return yard_hash_equal(mask->feature->hash, feature->hash);
}

static void note_tile(void *context, const yard_mask *mask, yard_cell corner)
{
    finder *found = context;
    found->visits++;
    yard_pace_add(found->pace, NS_PER_VISIT);
    if (belongs_to(mask, found->feature) && !YARD_PUSH(found->tiles, yard_tile_of(corner)))
        found->out_of_memory = true;
}

static void replace_in_tile(yard_overlay *tile, const yard_feature *old,
                            const yard_feature *replacement)
{
    size_t kept = 0;
    for (size_t i = 0; i < tile->masks.count; i++) {
        yard_mask *mask = &tile->masks.items[i];
        if (belongs_to(mask, old)) {
            const yard_feature *gone = mask->feature;
            mask->feature = replacement ? yard_feature_retain(replacement) : NULL;
            yard_feature_release(gone);
        }
        if (mask->feature)
            tile->masks.items[kept++] = *mask;
        else
            release_mask(mask);
    }
    tile->masks.count = kept;
}

bool yard_overlay_replace(yard_overlay_draft *draft, const yard_feature *old,
                          const yard_feature *replacement)
{
    finder found = {.feature = old, .pace = draft->pace};
    yard_overlay_each(draft->root, draft->world, old->traits.box, note_tile, &found);
    draft->work += found.visits * YARD_WORK_PER_VISIT;
    bool ok = !found.out_of_memory;
    for (size_t i = 0; ok && i < found.tiles.count; i++) {
        yard_overlay *tile = draft_of_tile(draft, found.tiles.items[i]);
        ok = tile && yard_pace_add(draft->pace, tile->masks.count * NS_PER_VISIT);
        if (ok)
            replace_in_tile(tile, old, replacement);
    }
    free(found.tiles.items);
    return ok;
}

void yard_overlay_seal(yard_overlay **overlay)
{
    yard_overlay *node = *overlay;
    if (!node || !node->node.is_draft)
        return;
    yard_overlay_seal(&node->halves[0]);
    yard_overlay_seal(&node->halves[1]);
    yard_hash hash =
        yard_hash_join(yard_overlay_hash(node->halves[0]), yard_overlay_hash(node->halves[1]));
    for (size_t i = 0; i < node->masks.count; i++) {
        const yard_mask *mask = &node->masks.items[i];
        uint32_t numbers[1 + YARD_TILE] = {mask->axis};
        memcpy(&numbers[1], mask->rows, sizeof mask->rows);
        hash = yard_hash_extend(yard_hash_join(hash, mask->feature->hash), numbers, sizeof numbers);
        if (mask->penalties)
            hash = yard_hash_join(hash, yard_terrain_hash(mask->penalties));
    }
    bool is_empty = !node->halves[0] && !node->halves[1] && node->masks.count == 0;
    *overlay = is_empty ? NULL : yard_tree_node_seal(&sealed, &node->node, hash);
    if (*overlay != node)
        yard_overlay_release(node);
}

/* Of a tile's cost layers, which both tiles list in order of name. */
static size_t count_new_penalties(const yard_overlay *before, const yard_overlay *after)
{
    size_t count = 0;
    size_t old_count = before ? before->masks.count : 0;
    for (size_t i = 0, old = 0; i < after->masks.count && after->masks.items[i].penalties; i++) {
        const yard_mask *mask = &after->masks.items[i];
        while (old < old_count &&
               strcmp(before->masks.items[old].feature->name, mask->feature->name) < 0)
            old++;
        count += old == old_count || before->masks.items[old].penalties != mask->penalties;
    }
    return count;
}

size_t yard_overlay_added_bytes(const yard_overlay *before, const yard_overlay *after)
{
    enum { BYTES_PER_NODE = 256, BYTES_PER_MASK = 160, BYTES_PER_PENALTIES = YARD_TILE_CELLS + 96 };
    if (!after || before == after)
        return 0;
    size_t bytes = BYTES_PER_NODE + after->masks.count * BYTES_PER_MASK +
                   count_new_penalties(before, after) * BYTES_PER_PENALTIES;
    for (int half = 0; half < 2; half++)
        bytes +=
            yard_overlay_added_bytes(before ? before->halves[half] : NULL, after->halves[half]);
    return bytes;
}

bool yard_overlay_compare(const yard_overlay *a, const yard_overlay *b, yard_block block,
                          yard_tile_list *different)
{
    if (yard_hash_equal(yard_overlay_hash(a), yard_overlay_hash(b)))
        return true;
    if (yard_block_is_tile(block))
        return YARD_PUSH(*different, (yard_cell){block.x, block.y});
    for (int half = 0; half < 2; half++)
        if (!yard_overlay_compare(a ? a->halves[half] : NULL, b ? b->halves[half] : NULL,
                                  yard_block_half(block, half), different))
            return false;
    return true;
}
