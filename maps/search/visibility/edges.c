#include "maps/search/visibility/edges.h"

#include <stdlib.h>

static unsigned quadrant_of(const yard_corner_tile *tile, yard_corner corner)
{
    unsigned down = yard_corner_is_falling(tile, corner) ? YARD_SOUTH_WEST : YARD_SOUTH_EAST;
    return corner.slot % 2 ? yard_opposite(down) : down;
}

static int winding_of(const yard_nav_grid *nav, const yard_corner_tile *tile, yard_corner corner)
{
    const yard_cell at = yard_corner_cell(nav, corner);
    yard_cell right = yard_step((quadrant_of(tile, corner) + 2) % YARD_DIRECTIONS);
    return yard_is_free(nav, at.x - (right.x > 0), at.y - (right.y > 0)) -
           yard_is_free(nav, at.x - (right.x < 0), at.y - (right.y < 0));
}

typedef struct {
    yard_point corner;
    int winding;
} pivot;

static int sharpest_first(const void *first, const void *second, void *context)
{
    const pivot *round = context;
    const double turn =
        round->winding *
        yard_cross(
            yard_point_minus(yard_corner_point(*(const yard_corner *)first), round->corner),
            yard_point_minus(yard_corner_point(*(const yard_corner *)second), round->corner));
    return (turn > 0) - (turn < 0);
}

static void scan_from(const yard_corner_graph *graph, yard_scan *scan, const yard_corner_tile *tile,
                      yard_corner corner)
{
    const yard_nav_grid *nav = graph->grid;
    const yard_point from = yard_point_raised(nav, yard_corner_point(corner), corner.floor);
    yard_scan_begin(scan);
    if (!corner.offset) {
        unsigned quadrant = quadrant_of(tile, corner);
        yard_scan_quadrant(scan, graph, from, quadrant);
        yard_scan_ray(scan, nav, from, quadrant - 1);
        yard_scan_ray(scan, nav, from, (quadrant + 1) % YARD_DIRECTIONS);
        return;
    }
    for (unsigned quadrant = YARD_SOUTH_EAST; quadrant < YARD_DIRECTIONS; quadrant += 2) {
        yard_scan_quadrant(scan, graph, from, quadrant);
        yard_scan_offset_ray(scan, nav, corner, quadrant - 1);
    }
    const yard_cell cell = yard_corner_cell(nav, corner);
    if (yard_step_cost_sum(nav, cell, corner.offset)) /* through a pinch, or past one wall */
        yard_scan_add(scan, yard_corner_at(nav, yard_nav_neighbour(nav, cell, corner.offset),
                                           yard_opposite(corner.offset)));
}

static yard_corner_list *find_list(const yard_corner_graph *graph, yard_scan *scan,
                                   const yard_corner_tile *tile, yard_corner corner)
{
    const yard_nav_grid *nav = graph->grid;
    scan_from(graph, scan, tile, corner);
    /* A slot's number depends on all of its tile's corners, and so on the tiles left and above. */
    const yard_block seen = yard_block_touching(scan->seen);
    const size_t count = scan->corners.count;
    const yard_block columns = yard_rect_overlap(
        nav->columns, (yard_block){seen.x - 1, seen.y - 1, seen.width + 1, seen.height + 1});
    yard_corner_list *list =
        scan->out_of_memory ? NULL : yard_corner_list_create(graph, count, columns);
    if (!list)
        return NULL;
    pivot round = {yard_corner_point(corner), corner.offset ? 0 : winding_of(nav, tile, corner)};
    list->winding = round.winding;
    if (count > 1 && round.winding != 0)
        qsort_r(scan->corners.items, count, sizeof(yard_corner), sharpest_first, &round);
    for (size_t i = 0; i < count; i++) {
        yard_corner to = scan->corners.items[i];
        const yard_corner_tile *there =
            yard_corners_in(graph, yard_tile_of(yard_corner_cell(nav, to)));
        if (!there) {
            yard_corner_list_release(graph, list);
            return NULL;
        }
        to.slot =
            yard_corner_slot(there, to, yard_point_minus(yard_corner_point(to), round.corner));
        list->edges[i] = to;
    }
    return list;
}

const yard_corner_list *yard_corner_edges(const yard_corner_graph *graph, yard_scan *scan,
                                          const yard_corner_tile *tile, yard_corner corner)
{
    _Atomic(yard_corner_list *) *slot = &((yard_corner_tile *)tile)->lists[corner.slot];
    yard_corner_list *known = *slot;
    if (known)
        return known;
    yard_corner_list *list = find_list(graph, scan, tile, corner);
    if (!list || atomic_compare_exchange_strong(slot, &known, list))
        return list;
    yard_corner_list_release(graph, list);
    return known;
}
