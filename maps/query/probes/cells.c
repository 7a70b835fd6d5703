#include "maps/base/random.h"
#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"
#include "maps/search/floor_distance.h"
#include "maps/search/ramp_view.h"

enum { REJECTION_TRIES = 256, TILE_NS = 10000, EMPTY_TILE_NS = 20, LINE_NS = 30 };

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
    yard_cell centre;
    bool has_radius; /* otherwise every floor is in range */
    yard_disc disc;
    yard_rect box; /* around that */
    uint64_t component, random;
    uint32_t seen;
    yard_cell drawn;
    yard_cell_set across; /* the cells of other floors that have been seen */
    yard_stop stop;
} sampler;

static bool is_reached(const sampler *draw, yard_cell cell)
{
    return yard_link_edges_join(&draw->nav->link_edges, draw->component,
                                yard_nav_component(draw->nav, cell));
}

/* Rejection sampling is quick unless few cells qualify. */
static bool draw_at_once(sampler *draw)
{
    const yard_nav_grid *nav = draw->nav;
    const yard_rect box = draw->box;
    const int32_t floors =
        !draw->has_radius || yard_nav_has_ramp_in(nav, box) ? nav->floors.count : 1;
    for (int i = 0; i < REJECTION_TRIES * floors; i++) {
        int32_t x = box.x + (int32_t)yard_random_below(&draw->random, (uint32_t)box.width);
        yard_cell at = {x, box.y + (int32_t)yard_random_below(&draw->random, (uint32_t)box.height)};
        if (!yard_disc_holds(&draw->disc, at))
            continue;
        if (floors > 1)
            at = yard_cell_on_floor(nav->floors, at,
                                    (int32_t)yard_random_below(&draw->random, (uint32_t)floors));
        if (!is_reached(draw, at))
            continue;
        if (!draw->has_radius || yard_nav_gap(nav, draw->centre, at) != YARD_OUT_OF_RANGE) {
            draw->drawn = at;
            return true;
        }
        if (!yard_meter(draw->stop, (size_t)(box.width + box.height) * LINE_NS))
            break;
    }
    return false;
}

/* Reservoir sampling: the nth cell that qualifies replaces the one drawn with a chance of 1/n. */
static void offer(sampler *draw, yard_cell cell)
{
    if (yard_random_below(&draw->random, ++draw->seen) == 0)
        draw->drawn = cell;
}

static bool draw_in_tile(sampler *draw, yard_cell tile, int32_t climb)
{
    const yard_nav_grid *nav = draw->nav;
    const yard_rect cells = yard_rect_overlap(draw->box, yard_tile_cells(tile));
    tile = yard_nav_tile_raised(nav, tile, climb);
    const yard_nav_tile *own = yard_nav_tile_at(nav, tile);
    bool reached[YARD_NAV_TILE_CELLS];
    bool has_any = false;
    for (uint16_t local = 0; local < own->local_component_count; local++)
        has_any |= reached[local] = yard_link_edges_join(&nav->link_edges, draw->component,
                                                         yard_nav_component_in(nav, tile, local));
    for (yard_cell at = {0, cells.y}; has_any && at.y < cells.y + cells.height; at.y++) {
        for (at.x = cells.x; at.x < cells.x + cells.width; at.x++) {
            uint16_t local = own->local_component[yard_cell_index_of(at)];
            if (local < own->local_component_count && reached[local] &&
                yard_disc_holds(&draw->disc, at))
                offer(draw, yard_cell_raised(nav->floors, at, climb));
        }
    }
    return yard_meter(draw->stop, own->local_component_count ? TILE_NS : EMPTY_TILE_NS);
}

static bool draw_on_floor(sampler *draw, int32_t climb)
{
    const yard_block tiles = yard_block_touching(draw->box);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++)
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++)
            if (!draw_in_tile(draw, tile, climb))
                return false;
    return true;
}

static bool draw_across_ramp(void *context, yard_cell cell)
{
    sampler *draw = context;
    if (yard_cell_set_holds(&draw->across, cell) || !is_reached(draw, cell))
        return true;
    offer(draw, cell);
    return yard_cell_set_add(&draw->across, cell);
}

static bool draw_from_all(sampler *draw)
{
    const yard_nav_grid *nav = draw->nav;
    const int32_t own = yard_floor_of(nav->floors, draw->centre);
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        if ((floor == own || !draw->has_radius) && !draw_on_floor(draw, floor - own))
            return false;
    if (!draw->has_radius || !yard_nav_has_ramps(nav))
        return true;
    const bool ok = yard_cell_set_begin(&draw->across, nav) &&
                    yard_each_across_ramps(nav, (yard_viewpoint){.cell = draw->centre},
                                           draw->disc.gap, draw_across_ramp, draw, draw->stop);
    yard_cell_set_clear(&draw->across);
    return ok;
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
    sampler draw = {.nav = nav,
                    .centre = centre,
                    .has_radius = radius < YARD_MAX_COORDINATE,
                    .disc = yard_disc_within(nav->layout, centre, radius, 1),
                    .component = yard_nav_component(nav, centre),
                    .random = mixed.low,
                    .drawn = centre,
                    .stop = stop};
    draw.box = yard_nav_disc_box(nav, &draw.disc);
    if (!draw_at_once(&draw) && !draw_from_all(&draw))
        return yard_failure(stop);
    *found = yard_nav_absolute(nav, draw.drawn);
    return YARD_OK;
}
