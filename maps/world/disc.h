/* The cells within some distance of a centre, on either grid. */
#pragma once
#include "maps/base/plane.h"

typedef struct {
    yard_grid grid;
    yard_rect core;
    int64_t gap; /* the greatest from the core; negative if the disc is empty */
    /* If so, it has in place of those the cells whose centres are in a circle in the plane. */
    bool is_in_plane;
    yard_point centre;
    double radius;
    /* If the unit does not fill its size: how many cells it covers on each of its lines, about
     * their middle. Otherwise NULL. */
    const uint8_t *widths;
    int32_t size;
} yard_disc;

/* Where a unit of this size can stand with its nearest cell at most `radius` from `centre`. */
yard_disc yard_disc_within(yard_grid grid, yard_cell centre, double radius, int32_t size);

/* The cells whose centres are at most `radius` from a point. It is empty if that is negative. */
yard_disc yard_disc_about(yard_grid grid, yard_point centre, double radius);

bool yard_disc_line_holds(const yard_disc *disc, yard_cell cell);

static inline bool yard_disc_holds(const yard_disc *disc, yard_cell cell)
{
    if (disc->is_in_plane || disc->widths)
        return yard_disc_line_holds(disc, cell);
    return yard_gap_to_box(disc->grid, cell, disc->core) <= disc->gap;
}

yard_rect yard_disc_box(const yard_disc *disc);

/* Receives rectangles, which may overlap, inside the clip. Returns false if memory ran out. */
typedef bool (*yard_brush)(void *context, yard_rect cells);

typedef enum {
    YARD_WHOLE_DISC,
    YARD_INNER_RIM, /* has every cell of the disc that a step from outside can end on */
} yard_disc_part;

/* False if the brush says so. */
bool yard_disc_draw(const yard_disc *disc, yard_disc_part part, yard_rect clip, yard_brush brush,
                    void *context);
