/* From a point that is no centre, shadows are drawn a little narrow, and every line that is near
 * one is tested. */
#include "maps/search/field_of_view.h"

#include <stdlib.h>

#include "maps/search/floor_distance.h"
#include "maps/search/ramp_view.h"

enum { CELL_NS = 15 };

typedef struct {
    yard_field_of_view *view;
    yard_obstacles *obstacles;
    yard_cell_set *seen;
    int64_t gap;
    yard_viewpoint viewpoint;
    yard_sector sector;
    size_t first_piece; /* in `next`, of what is left of the slopes in hand */
    bool out_of_memory;
} scanner;

void yard_field_of_view_clear(yard_field_of_view *view)
{
    free(view->lit.items);
    free(view->next.items);
    *view = (yard_field_of_view){0};
}

/* Darkens the slopes strictly between two. Shadows come nearly in order, so it goes back. */
static void darken(scanner *scan, double low, double high)
{
    yard_slopes_list *pieces = &scan->view->next;
    for (size_t i = pieces->count; i-- > scan->first_piece && pieces->items[i].high > low;) {
        yard_slopes piece = pieces->items[i];
        if (piece.low >= high)
            continue;
        size_t left = (size_t)(piece.low <= low) + (piece.high >= high);
        if (!YARD_RESERVE(*pieces, pieces->count + 1)) {
            scan->out_of_memory = true;
            return;
        }
        memmove(pieces->items + i + left, pieces->items + i + 1,
                (pieces->count - i - 1) * sizeof piece);
        pieces->count = pieces->count + left - 1;
        if (piece.low <= low)
            pieces->items[i] = (yard_slopes){piece.low, low};
        if (piece.high >= high)
            pieces->items[i + left - 1] = (yard_slopes){high, piece.high};
    }
}

/* Darkens what lies behind some of a cell's edges, taken together. */
static void cast_shadow(scanner *scan, int32_t ring, int32_t place, const yard_cell *corners,
                        int edges)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < edges; i++) {
        const yard_point ends[2] = {yard_sector_corner(&scan->sector, ring, place, corners[i]),
                                    yard_sector_corner(&scan->sector, ring, place, corners[i + 1])};
        double turn = yard_cross(ends[0], ends[1]);
        if ((ends[0].x <= 0 && ends[1].x <= 0) || fabs(turn) < YARD_SLOPE_DOUBT)
            continue;
        const yard_slopes hidden = yard_slopes_between(ends[turn < 0], ends[turn > 0]);
        low = hidden.low < low ? hidden.low : low;
        high = hidden.high > high ? hidden.high : high;
    }
    if (low + scan->sector.doubt < high - scan->sector.doubt)
        darken(scan, low + scan->sector.doubt, high - scan->sector.doubt);
}

static void cast_fences(scanner *scan, int32_t ring, int32_t place, yard_cell cell)
{
    for (int side = 0; side < scan->sector.shape->sides; side++) {
        yard_cell step = scan->sector.shape->neighbours[side];
        if (yard_obstacles_is_fenced(
                scan->obstacles, cell,
                yard_sector_cell(&scan->sector, ring + step.x, place + step.y)))
            cast_shadow(scan, ring, place, &scan->sector.shape->corners[side], 1);
    }
}

static int32_t common_divisor(int32_t a, int32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* For a cell on the edge of a shadow. From a centre, the line is clear up to the last centre that
 * it passed, since a slope is darkened as soon as it fails. */
static bool gets_by(scanner *scan, int32_t ring, int32_t place, double slope)
{
    const yard_cell cell = yard_sector_cell(&scan->sector, ring, place);
    if (!yard_share_floor(scan->obstacles->nav, scan->viewpoint.cell, cell))
        return false;
    if (scan->sector.doubt > 0)
        return yard_viewpoint_sees(scan->obstacles, scan->viewpoint, cell);
    int32_t centres = common_divisor(ring, place);
    yard_cell hit;
    if (yard_line_of_sight(
            scan->obstacles,
            yard_sector_cell(&scan->sector, ring - ring / centres, place - place / centres), cell,
            &hit))
        return true;
    darken(scan, nextafter(slope, -INFINITY), nextafter(slope, INFINITY));
    return false;
}

/* No place after `in_range` is in range. Returns how many cells it looked at. */
static size_t scan_ring(scanner *scan, int32_t ring, int32_t in_range, yard_slopes lit)
{
    bool has_fences = scan->obstacles->nav->layers->features[YARD_FENCE] != NULL;
    double depth = ring - scan->sector.eye.x;
    int32_t first = (int32_t)floor(scan->sector.eye.y + lit.low * fmax(depth, 0)) - 1;
    int32_t last =
        (int32_t)fmin(scan->sector.eye.y + lit.high * fmax(depth, 0) + 2, in_range + 1.0);
    if (first > last)
        return 0;
    scan->first_piece = scan->view->next.count;
    scan->out_of_memory |= !YARD_PUSH(scan->view->next, lit);
    for (int32_t place = first; place <= last; place++) {
        yard_cell cell = yard_sector_cell(&scan->sector, ring, place);
        if (has_fences)
            cast_fences(scan, ring, place, cell);
        if (ring == 0 && place == 0)
            continue;
        if (!yard_obstacles_is_free(scan->obstacles, cell)) {
            cast_shadow(scan, ring, place, scan->sector.shape->corners, scan->sector.shape->sides);
            continue;
        }
        double slope = ring > 0 ? (place - scan->sector.eye.y) / depth : -INFINITY;
        if (slope < lit.low || slope > lit.high || place > in_range ||
            (scan->sector.doubt > 0 &&
             yard_gap(scan->sector.grid, scan->viewpoint.cell, cell) > scan->gap))
            continue;
        if ((slope > lit.low + 2 * scan->sector.doubt &&
             slope < lit.high - 2 * scan->sector.doubt) ||
            gets_by(scan, ring, place, slope))
            scan->out_of_memory |=
                !yard_cell_set_holds(scan->seen, cell) && !yard_cell_set_add(scan->seen, cell);
    }
    return (size_t)(last - first) + 1;
}

static bool scan_sector(scanner *scan, yard_stop stop)
{
    yard_field_of_view *view = scan->view;
    view->next.count = 0;
    if (!YARD_PUSH(view->next, (yard_slopes){-scan->sector.doubt, 1 + scan->sector.doubt}))
        return false;
    /* The corners of the ring behind can reach in front of an eye that is off centre. */
    for (int32_t ring = -(scan->sector.doubt > 0);
         view->next.count > 0 && (ring < 0 || (int64_t)ring * ring <= scan->gap); ring++) {
        *view = (yard_field_of_view){view->next, view->lit};
        view->next.count = 0;
        int32_t in_range = yard_grid_is_hex(scan->sector.grid) || scan->sector.doubt > 0
                               ? ring + 2
                               : (int32_t)sqrt((double)(scan->gap - (int64_t)ring * ring));
        size_t cells = 0;
        for (size_t i = 0; i < view->lit.count; i++)
            cells += scan_ring(scan, ring, in_range, view->lit.items[i]);
        if (scan->out_of_memory || !yard_meter(stop, cells * CELL_NS))
            return false;
    }
    return true;
}

static bool add_seen(void *seen, yard_cell cell)
{
    return yard_cell_set_add(seen, cell);
}

bool yard_field_of_view_add(yard_field_of_view *view, yard_obstacles *obstacles,
                            yard_viewpoint viewpoint, int64_t gap, yard_cell_set *seen,
                            yard_stop stop)
{
    const yard_nav_grid *nav = obstacles->nav;
    const yard_rect box = yard_view_box(nav, viewpoint.cell, gap);
    bool ok = yard_cell_set_add(seen, viewpoint.cell);
    if (yard_nav_has_ramp_in(nav->walls, box))
        return ok && yard_each_seen_over_ramps(obstacles, viewpoint, gap, add_seen, seen, stop);
    /* Narrow shadows can leave a slope lit for ever, so the scan ends where the floor does. */
    const int64_t across =
        yard_gap_across_box(nav->layout, viewpoint.cell,
                            yard_nav_floor_cells(nav, yard_floor_of(nav->floors, viewpoint.cell)));
    scanner scan = {view, obstacles, seen, gap < across ? gap : across, .viewpoint = viewpoint};
    for (unsigned number = 0; ok && number < yard_sector_count(nav->layout); number++) {
        scan.sector = yard_sector_of(nav->layout, viewpoint, number);
        ok = scan_sector(&scan, stop);
    }
    return ok && !obstacles->out_of_memory;
}
