/* The surcharge of a target. Ring r is the cells that are r from it along the farther axis, as seen
 * from above. A step changes ring by one at most, so a way to the target steps from each ring to
 * the next, and pays at least for the cheapest cells of both. Where the target is off the roads,
 * that is much more than the distance at the world's cheapest cost. */
#include "maps/search/sweeping/internal.h"

enum {
    NO_COST = INT16_MAX,
    /* No label is further, and an estimate stays below the bound of a sweep that has none. */
    MAX_SURCHARGE = YARD_LABEL_FAR >> YARD_LABEL_SHIFT,
};

/* Lowers `least` by some cells of one tile, which are in a row or a column. */
static int32_t cheapest_in(const yard_nav_tile *tile, yard_rect cells, int32_t least)
{
    if (tile->cheapest >= least)
        return least;
    if (tile->cheapest == tile->highest_cost)
        return tile->cheapest;
    const uint16_t *costs = &tile->cost[yard_cell_index_of((yard_cell){cells.x, cells.y})];
    const int32_t stride = cells.height > 1 ? YARD_SPAN : 1;
    for (int32_t i = 0; i < cells.width * cells.height; i++)
        least = yard_min(least, (uint16_t)(costs[i * stride] - 1) + 1); /* blocked wraps round */
    return least;
}

static int32_t cheapest_on_line(const yard_nav_grid *nav, yard_rect line, int32_t least)
{
    line = yard_rect_overlap(line, yard_nav_floor_cells(nav, 0));
    if (yard_rect_empty(line))
        return least;
    const yard_block columns = yard_block_touching(line);
    for (yard_cell at = {0, columns.y}; at.y < columns.y + columns.height; at.y++)
        for (at.x = columns.x; at.x < columns.x + columns.width; at.x++)
            for (int32_t floor = 0; floor < nav->floors.count; floor++)
                least = cheapest_in(yard_nav_tile_at(nav, yard_nav_tile_raised(nav, at, floor)),
                                    yard_rect_overlap(line, yard_tile_cells(at)), least);
    return least;
}

static int32_t cheapest_in_ring(const yard_nav_grid *nav, yard_cell centre, int32_t ring)
{
    int32_t least = NO_COST;
    for (int32_t side = -ring; side <= ring; side += 2 * ring) {
        least = cheapest_on_line(
            nav, (yard_rect){centre.x - ring, centre.y + side, 2 * ring + 1, 1}, least);
        least = cheapest_on_line(
            nav, (yard_rect){centre.x + side, centre.y - ring, 1, 2 * ring + 1}, least);
    }
    return least;
}

static int32_t ring_of(const yard_nav_grid *nav, yard_cell centre, yard_cell cell)
{
    cell = yard_cell_on_floor(nav->floors, cell, 0);
    return yard_max(abs(cell.x - centre.x), abs(cell.y - centre.y));
}

/* Rings far beyond the first source are not worth reading, and a link skips those outside it. */
static int32_t last_ring(const yard_sweeping *sweeping, yard_cell centre)
{
    const yard_nav_grid *nav = sweeping->nav;
    int32_t last = yard_min(YARD_MAX_RINGS, ring_of(nav, centre, sweeping->first_source));
    for (size_t i = 0; i < sweeping->links.count; i++)
        last = yard_min(last, ring_of(nav, centre, nav->link_edges.items[i].from) - 1);
    return last;
}

void yard_sweeping_aim(yard_sweeping *sweeping)
{
    const yard_nav_grid *nav = sweeping->nav;
    const int32_t cheapest = nav->component_tree->cheapest;
    const uint32_t straight = sweeping->units.straight;
    yard_sweeping_estimates *rest = &sweeping->rest;
    rest->surcharges[0] = 0;
    rest->rings = 0;
    if (!sweeping->target.bound)
        return;
    rest->centre = yard_cell_on_floor(nav->floors, sweeping->target.cell, 0);
    rest->along = (int64_t)straight * cheapest;
    rest->aside = yard_nav_diagonal(nav) == YARD_DIAGONAL_NEVER
                      ? rest->along
                      : (int64_t)(sweeping->units.diagonal - straight) * cheapest;
    const int32_t last = last_ring(sweeping, rest->centre);
    int32_t inner = (int32_t)yard_nav_cost(nav, sweeping->target.cell);
    for (; inner > cheapest && rest->rings < last; rest->rings++) {
        const int32_t outer = cheapest_in_ring(nav, rest->centre, rest->rings + 1);
        if (outer == NO_COST)
            break;
        const uint32_t added = (uint32_t)(inner + outer - 2 * cheapest) * straight / 2;
        rest->surcharges[rest->rings + 1] =
            yard_lesser(rest->surcharges[rest->rings] + added, MAX_SURCHARGE);
        inner = outer;
    }
}

uint32_t yard_sweeping_estimate(const yard_sweeping *sweeping, uint32_t label, yard_cell cell)
{
    const yard_nav_grid *nav = sweeping->nav;
    return (label >> YARD_LABEL_SHIFT) +
           yard_least_rest(&sweeping->rest, nav->layout, yard_cell_on_floor(nav->floors, cell, 0),
                           yard_sweeping_least_by_links(sweeping, cell, 0));
}
