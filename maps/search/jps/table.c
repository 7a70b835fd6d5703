#include "maps/search/jps/table.h"

#include <stdlib.h>

#include "maps/base/bits.h"
#include "maps/base/order.h"

/* A kept tile is the base's. A draft is this table's own copy, not yet interned. */
enum { KEPT, DRAFT, RESHAPED };

typedef struct {
    yard_interner *interner;
    const yard_nav_grid *nav;
    const yard_jump_tile **tiles;
    uint8_t *states;
    yard_tile_list drafts; /* the reshaped ones first, in reading order */
} repair;

/* NULL if memory ran out. */
static yard_jump_tile *draft_of(repair *work, yard_cell place)
{
    size_t number = yard_nav_tile_number(work->nav, place);
    const yard_jump_tile *kept = work->tiles[number];
    if (work->states[number] != KEPT)
        return (yard_jump_tile *)kept;
    yard_jump_tile *draft = yard_interned_allocate((yard_hash){0, 0}, sizeof *draft);
    if (!draft || !YARD_PUSH(work->drafts, place)) {
        free(draft);
        return NULL;
    }
    memset(draft->beyond, 0, sizeof draft->beyond);
    if (kept) {
        draft->interned.held[0] = draft->shape = yard_interned_retain(kept->shape);
        memcpy(draft->beyond, kept->beyond, sizeof draft->beyond);
    }
    work->states[number] = DRAFT;
    work->tiles[number] = draft;
    return draft;
}

static bool reshape(repair *work, yard_cell place)
{
    size_t number = yard_nav_tile_number(work->nav, place);
    const yard_jump_tile *kept = work->tiles[number];
    const yard_jump_shape *shape = yard_jump_shape_derive(work->interner, work->nav, place);
    bool is_same = kept && kept->shape == shape;
    yard_jump_tile *draft = shape && !is_same ? draft_of(work, place) : NULL;
    if (!draft) {
        yard_interned_release(work->interner, shape);
        return is_same;
    }
    yard_interned_release(work->interner, draft->interned.held[0]);
    draft->interned.held[0] = draft->shape = shape;
    work->states[number] = RESHAPED;
    return true;
}

/* Tells the tiles behind one what lies beyond them, until one knows it already. */
static bool pass_back(repair *work, yard_cell place, unsigned straight)
{
    const yard_nav_grid *nav = work->nav;
    for (;;) {
        const yard_jump_tile *tile = work->tiles[yard_nav_tile_number(nav, place)];
        place = yard_cell_moved(place, 2 * straight, -1);
        if (!yard_rect_holds(nav->world, place))
            return true;
        uint16_t beyond[YARD_TILE];
        for (int line = 0; line < YARD_TILE; line++)
            beyond[line] = (uint16_t)yard_jump_from(tile, straight, line, -1);
        size_t behind = yard_nav_tile_number(nav, place);
        if (memcmp(work->tiles[behind]->beyond[straight], beyond, sizeof beyond) == 0)
            return true;
        yard_jump_tile *draft = draft_of(work, place);
        if (!draft)
            return false;
        memcpy(draft->beyond[straight], beyond, sizeof beyond);
        if (work->states[behind] == RESHAPED) /* its own turn comes */
            return true;
    }
}

/* By row, left to right: the cells from which a straight run comes to a jump point. */
static void find_leads(const yard_jump_tile *tile, unsigned straight, uint32_t leads[YARD_TILE])
{
    for (int line = 0; line < YARD_TILE; line++) {
        uint32_t stops = yard_jump_stops(tile->shape, straight, line);
        uint32_t points = tile->shape->lines[straight][line].jump_points;
        uint64_t found = 0;
        for (uint64_t ends = points | (uint64_t)(tile->beyond[straight][line] != 0) << YARD_TILE;
             ends; ends &= ends - 1) {
            uint64_t before = (ends & -ends) - 1;
            found |= before & ~((UINT64_C(1) << (63 - __builtin_clzll((stops & before) | 1))) - 1);
        }
        leads[line] = (uint32_t)found & ~tile->shape->lines[straight][line].walls;
        leads[line] = straight >= 2 ? yard_bits_reversed(leads[line]) : leads[line];
    }
    if (straight % 2)
        yard_bits_transpose(leads);
}

static void find_diagonals(yard_jump_tile *tile)
{
    uint32_t leads[YARD_STRAIGHTS][YARD_TILE];
    for (unsigned straight = 0; straight < YARD_STRAIGHTS; straight++)
        find_leads(tile, straight, leads[straight]);
    for (unsigned i = 0; i < YARD_STRAIGHTS; i++) {
        yard_cell step = yard_step(2 * i + 1);
        for (unsigned place = 0; place < YARD_TILE; place++) {
            unsigned y = step.y > 0 ? place : YARD_TILE - 1 - place;
            uint32_t stops = tile->shape->diagonal_walls[i][y] |
                             tile->shape->diagonal_points[i][y] | leads[i][y] |
                             leads[(i + 1) % YARD_STRAIGHTS][y];
            tile->diagonals[i][place] =
                yard_bits_rotated_down(step.x > 0 ? stops : yard_bits_reversed(stops), place);
        }
        yard_bits_transpose(tile->diagonals[i]);
    }
}

/* If the repair has failed, its drafts are dropped. */
static void finish(const repair *work, yard_cell place, bool ok)
{
    const yard_jump_tile **slot = &work->tiles[yard_nav_tile_number(work->nav, place)];
    yard_jump_tile *draft = (yard_jump_tile *)*slot;
    *slot = NULL;
    if (ok) {
        draft->interned.entry.key = yard_interned_key(
            YARD_INTERNED_JUMP_TILE, yard_hash_extend(yard_interned_name(draft->shape),
                                                      draft->beyond, sizeof draft->beyond));
        *slot = yard_interned_find(work->interner, draft->interned.entry.key);
    }
    if (ok && !*slot) {
        find_diagonals(draft);
        *slot = yard_interned_publish(work->interner, draft);
        return;
    }
    yard_interned_release(work->interner, draft->interned.held[0]);
    free(draft);
}

/* A tile's shape also depends on the three tiles to its left and above it. */
static bool reshape_stale(repair *work, const yard_nav_grid *base)
{
    const yard_nav_grid *nav = work->nav;
    yard_tile_list stale = {0};
    bool ok =
        base ? yard_list_changed(nav, base, &stale) : yard_list_block(nav, nav->world, &stale);
    for (size_t i = base ? stale.count : 0; ok && i-- > 0;)
        ok = yard_list_block(nav, (yard_block){stale.items[i].x, stale.items[i].y, 2, 2}, &stale);
    if (base && stale.count > 0)
        qsort(stale.items, stale.count, sizeof *stale.items, yard_in_reading_order);
    for (size_t i = 0; ok && i < stale.count; i++)
        ok = (i > 0 && yard_cell_equal(stale.items[i], stale.items[i - 1])) ||
             reshape(work, stale.items[i]);
    free(stale.items);
    return ok;
}

/* Each direction starts from the far end, so that a tile knows what is beyond it before it tells
 * the next. */
static bool pass_all_back(repair *work)
{
    size_t reshaped = work->drafts.count;
    for (unsigned straight = 0; straight < YARD_STRAIGHTS; straight++)
        for (size_t i = 0; i < reshaped; i++)
            if (!pass_back(work, work->drafts.items[straight < 2 ? reshaped - 1 - i : i], straight))
                return false;
    return true;
}

/* A tree keeps the tiles alive, so that a new table takes references only on the way down to those
 * that changed. */
static const void *retain_tile(yard_builder *work, yard_cell tile)
{
    const yard_jump_table *table = work->context;
    return yard_interned_retain(table->tiles[yard_nav_tile_number(table->grid, tile)]);
}

yard_jump_table *yard_jump_table_create(yard_interner *interner, const yard_nav_grid *nav,
                                        const yard_jump_table *base)
{
    size_t bytes = yard_nav_tile_count(nav) * sizeof(yard_jump_tile *);
    yard_jump_table *table = malloc(sizeof *table + bytes);
    if (!table)
        return NULL;
    *table = (yard_jump_table){.grid = nav};
    if (base)
        memcpy(table->tiles, base->tiles, bytes);
    else
        memset(table->tiles, 0, bytes);
    repair work = {interner, nav, table->tiles, calloc(yard_nav_tile_count(nav), 1), {0}};
    bool ok = work.states && reshape_stale(&work, base ? base->grid : NULL) && pass_all_back(&work);
    for (size_t i = 0; i < work.drafts.count; i++)
        finish(&work, work.drafts.items[i], ok);
    yard_builder builder = {retain_tile, NULL,     YARD_INTERNED_JUMP_TREE,
                            table,       interner, .threads = 1};
    if (ok)
        table->tree = yard_tree_build(builder, nav->world, base ? base->tree : NULL, &work.drafts);
    for (size_t i = 0; i < work.drafts.count; i++)
        yard_interned_release(interner,
                              table->tiles[yard_nav_tile_number(nav, work.drafts.items[i])]);
    free(work.states);
    free(work.drafts.items);
    if (table->tree)
        return table;
    yard_jump_table_destroy(interner, table);
    return NULL;
}

void yard_jump_table_destroy(yard_interner *interner, yard_jump_table *table)
{
    if (!table)
        return;
    yard_interned_release(interner, table->tree);
    free(table);
}
