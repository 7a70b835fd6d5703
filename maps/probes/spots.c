#include "maps/base/random.h"
#include "maps/probes/probes.h"
#include "maps/search/searcher.h"
#include "maps/world/disc.h"

enum { BLIND_DRAWS = 256 };

yard_status yard_spot_nearest(const yard_view *view, yard_searcher *searcher, yard_cell at,
                              const yard_cell *reachable_from, yard_cell *found)
{
    if (!yard_rect_holds(view->bounds, at) ||
        (reachable_from && !yard_rect_holds(view->bounds, *reachable_from)))
        return YARD_OUT_OF_BOUNDS;
    at = yard_view_local(view, at);
    uint64_t island =
        reachable_from ? yard_view_island(view, yard_view_local(view, *reachable_from)) : 0;
    if (reachable_from && !island)
        return YARD_START_BLOCKED;
    if (!yard_nearest_find(&searcher->nearest, view, &(yard_nearest_query){&at, 1, island, false}))
        return YARD_ERR_NOMEM;
    if (searcher->nearest.cells.count == 0)
        return YARD_UNREACHABLE;
    *found = yard_view_absolute(view, yard_nearest_first(&searcher->nearest));
    return YARD_OK;
}

typedef struct {
    const yard_view *view;
    yard_disc disc;
    uint64_t island, random;
    uint32_t seen;
    yard_cell drawn;
} lottery;

/* Each cell that qualifies replaces the one drawn so far with a chance of one in those seen. */
static void draw_in_tile(lottery *draw, yard_cell tile, yard_rect box)
{
    const yard_view *view = draw->view;
    const yard_ground *ground = yard_view_ground(view, tile);
    bool reached[YARD_SPOTS];
    bool has_any = false;
    for (uint16_t patch = 0; patch < ground->patch_count; patch++)
        has_any |= reached[patch] =
            yard_hops_join(&view->hops, draw->island,
                           yard_regions_island(view->regions, view->world, tile, patch));
    yard_rect part = yard_rect_overlap(box, yard_tile_cells(tile));
    for (yard_cell at = {0, part.y}; has_any && at.y < part.y + part.height; at.y++) {
        for (at.x = part.x; at.x < part.x + part.width; at.x++) {
            uint16_t patch = ground->patch[yard_spot_of(at)];
            if (patch < ground->patch_count && reached[patch] && yard_disc_holds(&draw->disc, at) &&
                yard_random_below(&draw->random, ++draw->seen) == 0)
                draw->drawn = at;
        }
    }
}

yard_status yard_spot_random(const yard_view *view, yard_cell from, double radius, uint64_t seed,
                             yard_cell *found)
{
    yard_status status = yard_view_reach(view, from, from);
    if (status != YARD_OK)
        return status;
    from = yard_view_local(view, from);
    /* Units that share a seed do not all go the same way. */
    lottery draw = {view,
                    yard_disc_within(view->grid, from, radius, 1),
                    yard_view_island(view, from),
                    yard_hash_extend((yard_hash){seed, 0}, &from, sizeof from).low,
                    0,
                    from};
    yard_rect box = yard_rect_overlap(yard_disc_box(&draw.disc), yard_view_cells(view));
    for (int i = 0; i < BLIND_DRAWS; i++) {
        int32_t x = box.x + (int32_t)yard_random_below(&draw.random, (uint32_t)box.width);
        yard_cell at = {x, box.y + (int32_t)yard_random_below(&draw.random, (uint32_t)box.height)};
        if (yard_disc_holds(&draw.disc, at) &&
            yard_hops_join(&view->hops, draw.island, yard_view_island(view, at))) {
            *found = yard_view_absolute(view, at);
            return YARD_OK;
        }
    }
    yard_block tiles = yard_block_touching(box);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++)
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++)
            draw_in_tile(&draw, tile, box);
    *found = yard_view_absolute(view, draw.drawn);
    return YARD_OK;
}
