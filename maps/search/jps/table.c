#include "maps/search/jps/table.h"

#include <stdlib.h>

#include "maps/base/bits.h"
#include "maps/base/order.h"

/* A kept tile is the base's. A draft is this table's own copy, not yet interned. */
enum { KEPT, DRAFT, RESHAPED };

enum { RESHAPE_NS = 5000, PASS_NS = 500, FINISH_NS = 2000, RETAIN_NS = 100 };

typedef struct yard_jump_repair {
    yard_interner *interner;
    const yard_nav_grid *nav;
    const yard_jump_tile **tiles;
    yard_tile_list stale;
    yard_tile_list drafts; /* the reshaped ones first, in reading order */
    size_t reshaped_count;
    size_t stale_done, passes_done, drafts_done; /* how far each step has come */
    int32_t passed_tiles;                        /* in the pass that is under way */
    yard_tree_draft tree;
    uint8_t states[];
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
    place = yard_cell_moved(place, 2 * straight, -work->passed_tiles);
    for (;; work->passed_tiles++) {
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

static void drop_draft(yard_interner *interner, const yard_jump_tile *draft)
{
    yard_interned_release(interner, draft->interned.held[0]);
    free((yard_jump_tile *)draft);
}

static void finish(const repair *work, yard_cell place)
{
    const yard_jump_tile **slot = &work->tiles[yard_nav_tile_number(work->nav, place)];
    yard_jump_tile *draft = (yard_jump_tile *)*slot;
    draft->interned.entry.key = yard_interned_key(
        YARD_INTERNED_JUMP_TILE,
        yard_hash_extend(yard_interned_name(draft->shape), draft->beyond, sizeof draft->beyond));
    *slot = yard_interned_find(work->interner, draft->interned.entry.key);
    if (*slot) {
        drop_draft(work->interner, draft);
        return;
    }
    find_diagonals(draft);
    *slot = yard_interned_publish(work->interner, draft);
}

/* A tile's shape also depends on the three tiles to its left and above it. */
static bool list_stale(const yard_nav_grid *nav, const yard_nav_grid *base, yard_tile_list *stale)
{
    if (!base)
        return yard_list_block(nav, nav->world, stale);
    bool ok = yard_list_changed(nav, base, stale);
    for (size_t i = stale->count; ok && i-- > 0;)
        ok = yard_list_block(nav, (yard_block){stale->items[i].x, stale->items[i].y, 2, 2}, stale);
    if (stale->count > 0)
        qsort(stale->items, stale->count, sizeof *stale->items, yard_in_reading_order);
    return ok;
}

static bool reshape_stale(repair *work, yard_stop stop)
{
    for (; work->stale_done < work->stale.count; work->stale_done++) {
        const yard_cell *place = &work->stale.items[work->stale_done];
        if (work->stale_done > 0 && yard_cell_equal(place[0], place[-1]))
            continue;
        if (!yard_meter(stop, RESHAPE_NS) || !reshape(work, *place))
            return false;
        work->reshaped_count = work->drafts.count;
    }
    return true;
}

/* Each direction starts from the far end, so that a tile knows what is beyond it before it tells
 * the next. */
static bool pass_all_back(repair *work, yard_stop stop)
{
    size_t count = work->reshaped_count;
    for (; work->passes_done < YARD_STRAIGHTS * count;
         work->passes_done++, work->passed_tiles = 0) {
        unsigned straight = (unsigned)(work->passes_done / count);
        size_t i = work->passes_done % count;
        if (!yard_meter(stop, PASS_NS) ||
            !pass_back(work, work->drafts.items[straight < 2 ? count - 1 - i : i], straight))
            return false;
    }
    return true;
}

/* A finished draft moves on to the tree's stale tiles. */
static bool finish_drafts(repair *work, yard_stop stop)
{
    for (; work->drafts_done < work->drafts.count; work->drafts_done++) {
        yard_cell place = work->drafts.items[work->drafts_done];
        if (!yard_meter(stop, FINISH_NS) || !YARD_PUSH(work->tree.stale, place))
            return false;
        finish(work, place);
    }
    return true;
}

static void destroy_repair(repair *work)
{
    for (size_t i = 0; i < work->drafts.count; i++) {
        const yard_jump_tile *tile =
            work->tiles[yard_nav_tile_number(work->nav, work->drafts.items[i])];
        if (i < work->drafts_done)
            yard_interned_release(work->interner, tile);
        else
            drop_draft(work->interner, tile);
    }
    yard_tree_draft_clear(work->interner, &work->tree);
    free(work->stale.items);
    free(work->drafts.items);
    free(work);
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
    repair *work = calloc(1, sizeof *work + yard_nav_tile_count(nav));
    if (!table || !work) {
        free(table);
        free(work);
        return NULL;
    }
    *table = (yard_jump_table){.grid = nav, .repair = work};
    *work = (repair){interner, nav, table->tiles,
                     .tree.base = base ? yard_interned_retain(base->tree) : NULL};
    if (base)
        memcpy(table->tiles, base->tiles, bytes);
    else
        memset(table->tiles, 0, bytes);
    if (list_stale(nav, base ? base->grid : NULL, &work->stale))
        return table;
    yard_jump_table_destroy(interner, table);
    return NULL;
}

bool yard_jump_table_build(yard_jump_table *table, yard_stop stop)
{
    repair *work = table->repair;
    yard_builder builder = {retain_tile, NULL, YARD_INTERNED_JUMP_TREE, table, work->interner,
                            1,           stop, .tile_ns = RETAIN_NS};
    if (!reshape_stale(work, stop) || !pass_all_back(work, stop) || !finish_drafts(work, stop) ||
        !(table->tree = yard_tree_build(builder, table->grid->world, &work->tree)))
        return false;
    destroy_repair(work);
    table->repair = NULL;
    return true;
}

void yard_jump_table_destroy(yard_interner *interner, yard_jump_table *table)
{
    if (!table)
        return;
    if (table->repair)
        destroy_repair(table->repair);
    yard_interned_release(interner, table->tree);
    free(table);
}
