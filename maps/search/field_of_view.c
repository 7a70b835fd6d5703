/* In a sector, cell `place` of ring `ring` lies `ring` steps outwards and then `place` steps along.
 * From a centre its slope is place / ring. Such slopes are quotients of small integers, so as
 * doubles they are equal exactly when the fractions are. From any other point they are rounded, so
 * shadows are drawn a little narrow, and every line that is near one is tested. */
#include "maps/search/field_of_view.h"

#include <stdlib.h>

enum { CELL_NS = 15, SIXTHS = 6 };

/* Of a slope: far more than rounding, and than what a line may miss a corner by. */
static const double slope_doubt = 1e-6;

/* A cell's neighbours in steps outwards and along, and its corners in sixths of those. The edge to
 * a neighbour runs from the corner with its number to the next. */
typedef struct {
    int sides;
    yard_cell neighbours[YARD_HEX_SIDES], corners[YARD_HEX_SIDES + 1];
} outline;

static const outline square = {
    4, {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}, {{3, -3}, {3, 3}, {-3, 3}, {-3, -3}, {3, -3}}};
static const outline hexagon = {YARD_HEX_SIDES,
                                {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}},
                                {{2, -2}, {4, 2}, {2, 4}, {-2, 2}, {-4, -2}, {-2, -4}, {2, -2}}};

typedef struct {
    yard_field_of_view *view;
    yard_obstacles *obstacles;
    yard_cell_set *seen;
    yard_grid grid;
    const outline *shape;
    int64_t gap;
    yard_viewpoint viewpoint;
    double doubt;                      /* 0 from a centre */
    yard_point eye;                    /* its offset, outwards and along */
    yard_cell centre, outwards, along; /* in axial coordinates */
    size_t first_piece;                /* in `next`, of what is left of the slopes in hand */
    bool out_of_memory;
} sector;

void yard_field_of_view_clear(yard_field_of_view *view)
{
    free(view->lit.items);
    free(view->next.items);
    *view = (yard_field_of_view){0};
}

static inline yard_cell cell_at(const sector *scan, int32_t ring, int32_t place)
{
    return yard_from_axial(
        scan->grid, (yard_cell){scan->centre.x + ring * scan->outwards.x + place * scan->along.x,
                                scan->centre.y + ring * scan->outwards.y + place * scan->along.y});
}

/* Darkens the slopes strictly between two. Shadows come nearly in order, so it goes back. */
static void darken(sector *scan, double low, double high)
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

/* From the eye, in sixths. */
static yard_point corner_at(const sector *scan, int32_t ring, int32_t place, yard_cell corner)
{
    return (yard_point){SIXTHS * (ring - scan->eye.x) + corner.x,
                        SIXTHS * (place - scan->eye.y) + corner.y};
}

/* Darkens what lies behind some of a cell's edges, taken together. */
static void cast_shadow(sector *scan, int32_t ring, int32_t place, const yard_cell *corners,
                        int edges)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < edges; i++) {
        const yard_point ends[2] = {corner_at(scan, ring, place, corners[i]),
                                    corner_at(scan, ring, place, corners[i + 1])};
        double turn = yard_cross(ends[0], ends[1]);
        if ((ends[0].x <= 0 && ends[1].x <= 0) || fabs(turn) < slope_doubt)
            continue;
        /* An edge that goes back past the eye hides every slope on that side. */
        const yard_point lower = ends[turn < 0];
        const yard_point upper = ends[turn > 0];
        double first = lower.x > 0 ? lower.y / lower.x : -INFINITY;
        double last = upper.x > 0 ? upper.y / upper.x : INFINITY;
        low = first < low ? first : low;
        high = last > high ? last : high;
    }
    if (low + scan->doubt < high - scan->doubt)
        darken(scan, low + scan->doubt, high - scan->doubt);
}

static void cast_fences(sector *scan, int32_t ring, int32_t place, yard_cell cell)
{
    for (int side = 0; side < scan->shape->sides; side++) {
        yard_cell step = scan->shape->neighbours[side];
        if (yard_obstacles_is_fenced(scan->obstacles, cell,
                                     cell_at(scan, ring + step.x, place + step.y)))
            cast_shadow(scan, ring, place, &scan->shape->corners[side], 1);
    }
}

static int32_t common_divisor(int32_t a, int32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* For a cell on the edge of a shadow. From a centre, the line is clear up to the last centre that
 * it passed, since a slope is darkened as soon as it fails. */
static bool gets_by(sector *scan, int32_t ring, int32_t place, double slope)
{
    if (scan->doubt > 0)
        return yard_viewpoint_sees(scan->obstacles, scan->viewpoint, cell_at(scan, ring, place));
    int32_t centres = common_divisor(ring, place);
    yard_cell hit;
    if (yard_line_of_sight(scan->obstacles,
                           cell_at(scan, ring - ring / centres, place - place / centres),
                           cell_at(scan, ring, place), &hit))
        return true;
    darken(scan, nextafter(slope, -INFINITY), nextafter(slope, INFINITY));
    return false;
}

/* No place after `in_range` is in range. Returns how many cells it looked at. */
static size_t scan_ring(sector *scan, int32_t ring, int32_t in_range, yard_slopes lit)
{
    bool has_fences = scan->obstacles->nav->layers->features[YARD_FENCE] != NULL;
    double depth = ring - scan->eye.x;
    int32_t first = (int32_t)floor(scan->eye.y + lit.low * fmax(depth, 0)) - 1;
    int32_t last = (int32_t)fmin(scan->eye.y + lit.high * fmax(depth, 0) + 2, in_range + 1.0);
    if (first > last)
        return 0;
    scan->first_piece = scan->view->next.count;
    scan->out_of_memory |= !YARD_PUSH(scan->view->next, lit);
    for (int32_t place = first; place <= last; place++) {
        yard_cell cell = cell_at(scan, ring, place);
        if (has_fences)
            cast_fences(scan, ring, place, cell);
        if (ring == 0 && place == 0)
            continue;
        if (!yard_obstacles_is_free(scan->obstacles, cell)) {
            cast_shadow(scan, ring, place, scan->shape->corners, scan->shape->sides);
            continue;
        }
        double slope = ring > 0 ? (place - scan->eye.y) / depth : -INFINITY;
        if (slope < lit.low || slope > lit.high || place > in_range ||
            (scan->doubt > 0 && yard_gap(scan->grid, scan->viewpoint.cell, cell) > scan->gap))
            continue;
        if ((slope > lit.low + 2 * scan->doubt && slope < lit.high - 2 * scan->doubt) ||
            gets_by(scan, ring, place, slope))
            scan->out_of_memory |=
                !yard_cell_set_holds(scan->seen, cell) && !yard_cell_set_add(scan->seen, cell);
    }
    return (size_t)(last - first) + 1;
}

static bool scan_sector(sector *scan, yard_stop stop)
{
    yard_field_of_view *view = scan->view;
    view->next.count = 0;
    if (!YARD_PUSH(view->next, (yard_slopes){-scan->doubt, 1 + scan->doubt}))
        return false;
    /* The corners of the ring behind can reach in front of an eye that is off centre. */
    for (int32_t ring = -(scan->doubt > 0);
         view->next.count > 0 && (ring < 0 || (int64_t)ring * ring <= scan->gap); ring++) {
        *view = (yard_field_of_view){view->next, view->lit};
        view->next.count = 0;
        int32_t in_range = yard_grid_is_hex(scan->grid) || scan->doubt > 0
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

bool yard_field_of_view_add(yard_field_of_view *view, yard_obstacles *obstacles,
                            yard_viewpoint viewpoint, int64_t gap, yard_cell_set *seen,
                            yard_stop stop)
{
    yard_grid grid = obstacles->nav->layout;
    bool is_hex = yard_grid_is_hex(grid);
    /* Narrow shadows can leave a slope lit for ever, so the scan ends where the world does. */
    int64_t across = yard_gap_across_box(grid, viewpoint.cell, yard_nav_cells(obstacles->nav));
    sector scan = {view,
                   obstacles,
                   seen,
                   grid,
                   is_hex ? &hexagon : &square,
                   gap < across ? gap : across,
                   viewpoint,
                   yard_viewpoint_is_centred(viewpoint) ? 0 : slope_doubt,
                   .centre = yard_to_axial(grid, viewpoint.cell)};
    const yard_point offset = yard_plane_to_axial(grid, viewpoint.offset);
    bool ok = yard_cell_set_add(seen, viewpoint.cell);
    for (unsigned i = 0; ok && i < (is_hex ? YARD_HEX_SIDES : YARD_DIRECTIONS); i++) {
        /* On squares, two octants lie either side of each axis. */
        scan.outwards = yard_step(is_hex ? yard_hex_bearing(i) : i / 2 * 2);
        scan.along = yard_step(is_hex ? yard_hex_bearing((i + 2) % YARD_HEX_SIDES)
                                      : (i / 2 * 2 + (i % 2 ? 2 : 6)) % YARD_DIRECTIONS);
        const yard_point outwards = {scan.outwards.x, scan.outwards.y};
        const yard_point along = {scan.along.x, scan.along.y};
        scan.eye =
            yard_point_times((yard_point){yard_cross(offset, along), yard_cross(outwards, offset)},
                             1 / yard_cross(outwards, along));
        ok = scan_sector(&scan, stop);
    }
    return ok && !obstacles->out_of_memory;
}
