/* The state of shadow casting in one quadrant, which is mirrored to face south-east. Internal to
 * this folder. */
#pragma once
#include "maps/search/visibility/corners.h"

typedef struct {
    double low, high; /* slopes: across for each cell down */
    int32_t row, floor;
} yard_cone;

typedef YARD_ARRAY(yard_cone) yard_cone_list;

/* A zeroed one is ready, and can be used again. Scans add to `corners`, which have no slots yet,
 * and to `seen`. */
typedef struct {
    YARD_ARRAY(yard_corner) corners;
    yard_rect seen; /* from above, around every cell that the result depends on */
    yard_cone_list cones;
    bool out_of_memory;
} yard_scan;

/* Its cells and points are as seen from above. */
typedef struct {
    yard_scan *scan;
    const yard_corner_graph *graph;
    const yard_nav_grid *nav;
    yard_point eye;
    yard_cell flip; /* all bits set for a mirrored axis, on which cell c is ~c */
    yard_cell farthest;
    /* Of the cone in hand. */
    int32_t last_row, floor;
} yard_caster;

/* The local cell that a mirrored one is. */
static inline yard_cell yard_caster_cell(const yard_caster *work, int32_t x, int32_t y)
{
    return yard_cell_raised(work->nav->floors, (yard_cell){x ^ work->flip.x, y ^ work->flip.y},
                            work->floor);
}

/* The same for a point of the lattice, which is named by the cell to its south-east. */
static inline yard_cell yard_caster_vertex(const yard_caster *work, int32_t x, int32_t y)
{
    return yard_caster_cell(work, x + work->flip.x, y + work->flip.y);
}

static inline void yard_scan_add(yard_scan *scan, yard_corner corner)
{
    scan->out_of_memory |= !YARD_PUSH(scan->corners, corner);
}

/* Whether any of a row's cells from `x` to before `end` has a fence vertex. */
bool yard_cast_meets_fence(const yard_caster *work, int32_t x, int32_t end, int32_t y);

/* Takes a cone over its row a cell at a time, and puts aside the parts that pass. It has no ray
 * left of cell `x`. */
void yard_cast_among_fences(yard_caster *work, yard_cone cone, int32_t x);
