#include "maps/base/random.h"
#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"
#include "maps/world/disc.h"

enum { REJECTION_TRIES = 256, TILE_NS = 10000 };

yard_status yard_nearest_cell(const yard_nav_data *data, yard_searcher *searcher,
                              yard_absolute_cell at, const yard_absolute_cell *reachable_from,
                              yard_absolute_cell *found)
{
    const yard_nav_grid *nav = data->grid;
    if (!yard_nav_holds(nav, at) || (reachable_from && !yard_nav_holds(nav, *reachable_from)))
        return YARD_OUT_OF_BOUNDS;
    yard_cell centre = yard_nav_local(nav, at);
    uint64_t component =
        reachable_from ? yard_nav_component(nav, yard_nav_local(nav, *reachable_from)) : 0;
    if (reachable_from && !component)
        return YARD_START_BLOCKED;
    yard_nearest_cells *nearest = &searcher->path.goals.nearest;
    if (!yard_nearest_find(nearest, nav,
                           &(yard_nearest_query){&centre, 1, component, .stop = searcher->stop}))
        return yard_failure(searcher->stop);
    if (nearest->cells.count == 0)
        return YARD_UNREACHABLE;
    *found = yard_nav_absolute(nav, yard_nearest_first(nearest));
    return YARD_OK;
}

typedef struct {
    const yard_nav_grid *nav;
    yard_disc disc;
    uint64_t component, random;
    uint32_t seen;
    yard_cell drawn;
} sampler;

/* Reservoir sampling: the nth cell that qualifies replaces the one drawn with a chance of 1/n. */
static void draw_in_tile(sampler *draw, yard_cell tile, yard_rect box)
{
    const yard_nav_grid *nav = draw->nav;
    const yard_nav_tile *own = yard_nav_tile_at(nav, tile);
    bool reached[YARD_NAV_TILE_CELLS];
    bool has_any = false;
    for (uint16_t local = 0; local < own->local_component_count; local++)
        has_any |= reached[local] = yard_link_edges_join(&nav->link_edges, draw->component,
                                                         yard_nav_component_in(nav, tile, local));
    yard_rect cells = yard_rect_overlap(box, yard_tile_cells(tile));
    for (yard_cell at = {0, cells.y}; has_any && at.y < cells.y + cells.height; at.y++) {
        for (at.x = cells.x; at.x < cells.x + cells.width; at.x++) {
            uint16_t local = own->local_component[yard_cell_index_of(at)];
            if (local < own->local_component_count && reached[local] &&
                yard_disc_holds(&draw->disc, at) &&
                yard_random_below(&draw->random, ++draw->seen) == 0)
                draw->drawn = at;
        }
    }
}

yard_status yard_random_cell(const yard_nav_data *data, yard_absolute_cell from, double radius,
                             uint64_t seed, yard_absolute_cell *found, yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    yard_status status = yard_nav_grid_reach(nav, from, from);
    if (status != YARD_OK)
        return status;
    yard_cell centre = yard_nav_local(nav, from);
    /* Units that share a seed do not all go the same way. */
    yard_hash mixed = yard_hash_extend((yard_hash){seed, 0}, &centre, sizeof centre);
    sampler draw = {nav, yard_disc_within(nav->layout, centre, radius, 1),
                    yard_nav_component(nav, centre), mixed.low, .drawn = centre};
    yard_rect box = yard_rect_overlap(yard_disc_box(&draw.disc), yard_nav_cells(nav));
    /* Rejection sampling is quick unless few cells qualify. Then all are gone through. */
    for (int i = 0; i < REJECTION_TRIES; i++) {
        int32_t x = box.x + (int32_t)yard_random_below(&draw.random, (uint32_t)box.width);
        yard_cell at = {x, box.y + (int32_t)yard_random_below(&draw.random, (uint32_t)box.height)};
        if (yard_disc_holds(&draw.disc, at) &&
            yard_link_edges_join(&nav->link_edges, draw.component, yard_nav_component(nav, at))) {
            *found = yard_nav_absolute(nav, at);
            return YARD_OK;
        }
    }
    yard_block tiles = yard_block_touching(box);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++)
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++) {
            if (!yard_meter(stop, TILE_NS))
                return YARD_STOPPED;
            draw_in_tile(&draw, tile, box);
        }
    *found = yard_nav_absolute(nav, draw.drawn);
    return YARD_OK;
}
