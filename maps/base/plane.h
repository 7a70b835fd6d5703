/* Where cells lie in the plane (frame.h), on either grid. */
#pragma once
#include "maps/base/grid.h"
#include "maps/base/point.h"

/* Between lines of hexes, and from the middle of a hex's edge to its ends. */
#define YARD_HEX_LINE_SPACING 0.8660254037844386
#define YARD_HEX_HALF_EDGE (YARD_HEX_LINE_SPACING / 3)

/* Exchanges x and y if the grid shifts columns, so that its shifted lines are rows. */
static inline yard_point yard_plane_as_rows(yard_grid layout, yard_point point)
{
    return yard_grid_shifts_columns(layout) ? (yard_point){point.y, point.x} : point;
}

/* A change in axial coordinates as one in the plane, and back. */
static inline yard_point yard_plane_from_axial(yard_grid layout, yard_point axial)
{
    if (!yard_grid_is_hex(layout))
        return axial;
    axial = yard_plane_as_rows(layout, axial);
    return yard_plane_as_rows(layout,
                              (yard_point){axial.x + axial.y / 2, axial.y * YARD_HEX_LINE_SPACING});
}

static inline yard_point yard_plane_to_axial(yard_grid layout, yard_point change)
{
    if (!yard_grid_is_hex(layout))
        return change;
    change = yard_plane_as_rows(layout, change);
    double line = change.y / YARD_HEX_LINE_SPACING;
    return yard_plane_as_rows(layout, (yard_point){change.x - line / 2, line});
}

static inline yard_point yard_plane_centre(yard_grid layout, yard_cell cell)
{
    if (!yard_grid_is_hex(layout))
        return yard_centre_of(cell);
    yard_cell axial = yard_to_axial(layout, cell);
    return yard_plane_from_axial(layout, (yard_point){axial.x, axial.y});
}

/* The cell under a point, whose numbers are within 2^29 of 0. */
static inline yard_cell yard_plane_cell(yard_grid layout, yard_point point)
{
    if (!yard_grid_is_hex(layout))
        return yard_cell_under(point);
    /* Cube rounding: of three coordinates that add up to 0, the worst rounded gives way. */
    yard_point axial = yard_plane_to_axial(layout, point);
    double x = floor(axial.x + 0.5);
    double y = floor(axial.y + 0.5);
    double sum = floor(axial.x + axial.y + 0.5);
    double errors[3] = {fabs(x - axial.x), fabs(y - axial.y), fabs(sum - axial.x - axial.y)};
    if (errors[0] > errors[1] && errors[0] > errors[2])
        x = sum - y;
    else if (errors[1] > errors[2])
        y = sum - x;
    return yard_from_axial(layout, (yard_cell){(int32_t)x, (int32_t)y});
}

static inline unsigned yard_plane_side_count(yard_grid layout)
{
    return yard_grid_is_hex(layout) ? YARD_HEX_SIDES : 4;
}

/* One of a cell's edges. */
typedef struct {
    yard_point normal;  /* from the cell's centre to its neighbour's, which is 1 away */
    unsigned direction; /* of the step across it, as a change in [x, y] */
} yard_plane_side;

static inline yard_plane_side yard_plane_side_of(yard_grid layout, yard_cell cell, unsigned side)
{
    bool is_hex = yard_grid_is_hex(layout);
    unsigned bearing = is_hex ? yard_hex_bearing(side) : 2 * side;
    yard_cell step = yard_step(bearing);
    return (yard_plane_side){
        yard_plane_from_axial(layout, (yard_point){step.x, step.y}),
        is_hex ? yard_hex_directions(layout, bearing)[yard_hex_is_shifted(layout, cell)] : bearing};
}

typedef struct {
    yard_point from, to;
} yard_segment;

/* The edge on that side of the cell with this centre. */
static inline yard_segment yard_plane_edge(yard_grid layout, yard_point centre,
                                           yard_plane_side side)
{
    double half_edge = yard_grid_is_hex(layout) ? YARD_HEX_HALF_EDGE : 0.5;
    yard_point middle = yard_point_plus(centre, side.normal, 0.5);
    yard_point along = yard_point_turned(side.normal);
    return (yard_segment){yard_point_plus(middle, along, half_edge),
                          yard_point_plus(middle, along, -half_edge)};
}

/* The point that is a share of the way along. */
static inline yard_point yard_segment_at(yard_segment segment, double share)
{
    return yard_point_plus(segment.from, yard_point_minus(segment.to, segment.from), share);
}

/* The square of the distance from a point. */
static inline double yard_segment_gap(yard_segment segment, yard_point point)
{
    yard_point along = yard_point_minus(segment.to, segment.from);
    double ahead = yard_dot(yard_point_minus(point, segment.from), along);
    double square = yard_dot(along, along);
    double share = ahead <= 0 ? 0 : ahead >= square ? 1 : ahead / square;
    yard_point apart = yard_point_minus(point, yard_segment_at(segment, share));
    return yard_dot(apart, apart);
}

static inline bool yard_segment_lies_across(yard_segment segment, yard_segment line)
{
    yard_point along = yard_point_minus(line.to, line.from);
    return yard_cross(along, yard_point_minus(segment.from, line.from)) *
               yard_cross(along, yard_point_minus(segment.to, line.from)) <
           0;
}

/* The square of the distance between two. */
static inline double yard_segments_gap(yard_segment a, yard_segment b)
{
    const double gaps[4] = {yard_segment_gap(a, b.from), yard_segment_gap(a, b.to),
                            yard_segment_gap(b, a.from), yard_segment_gap(b, a.to)};
    double min = gaps[0];
    for (int i = 1; i < 4; i++)
        min = gaps[i] < min ? gaps[i] : min;
    /* Rounding can put segments that are in line across each other, however far apart. */
    double turn = yard_cross(yard_point_minus(a.to, a.from), yard_point_minus(b.to, b.from));
    return fabs(turn) > 1e-9 && yard_segment_lies_across(a, b) && yard_segment_lies_across(b, a)
               ? 0
               : min;
}
