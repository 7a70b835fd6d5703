/* The octants of a square grid about a viewpoint, or the sextants of a hex grid. In a sector, cell
 * `place` of ring `ring` lies `ring` steps outwards and then `place` steps along. From a centre its
 * slope is place / ring. Such slopes are quotients of small integers, so as doubles they are equal
 * exactly when the fractions are. From any other point they are rounded. */
#pragma once
#include "maps/search/line_of_sight.h"

/* Of a slope: far more than rounding, and than what a line may miss a corner by. */
#define YARD_SLOPE_DOUBT 1e-6

/* Both ends are included. */
typedef struct {
    double low, high;
} yard_slopes;

/* A cell's neighbours in steps outwards and along, and its corners in sixths of those. The edge to
 * a neighbour runs from the corner with its number to the next. */
typedef struct {
    int sides;
    yard_cell neighbours[YARD_HEX_SIDES], corners[YARD_HEX_SIDES + 1];
} yard_cell_outline;

typedef struct {
    yard_grid grid;
    const yard_cell_outline *shape;
    double doubt;                      /* 0 from a centre */
    yard_cell centre, outwards, along; /* in axial coordinates */
    yard_point eye;                    /* the viewpoint's offset, outwards and along */
} yard_sector;

static inline unsigned yard_sector_count(yard_grid grid)
{
    return yard_grid_is_hex(grid) ? YARD_HEX_SIDES : YARD_DIRECTIONS;
}

/* A change in axial coordinates, as steps outwards and along. */
static inline yard_point yard_sector_steps(const yard_sector *sector, yard_point change)
{
    const yard_point outwards = {sector->outwards.x, sector->outwards.y};
    const yard_point along = {sector->along.x, sector->along.y};
    return yard_point_times((yard_point){yard_cross(change, along), yard_cross(outwards, change)},
                            1 / yard_cross(outwards, along));
}

static inline yard_sector yard_sector_of(yard_grid grid, yard_viewpoint viewpoint, unsigned number)
{
    static const yard_cell_outline square = {
        4, {{1, 0}, {0, 1}, {-1, 0}, {0, -1}}, {{3, -3}, {3, 3}, {-3, 3}, {-3, -3}, {3, -3}}};
    static const yard_cell_outline hexagon = {
        YARD_HEX_SIDES,
        {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}},
        {{2, -2}, {4, 2}, {2, 4}, {-2, 2}, {-4, -2}, {-2, -4}, {2, -2}}};
    const bool is_hex = yard_grid_is_hex(grid);
    /* On squares, two octants lie either side of each axis. */
    const unsigned outwards = is_hex ? yard_hex_bearing(number) : number / 2 * 2;
    const unsigned along = is_hex ? yard_hex_bearing((number + 2) % YARD_HEX_SIDES)
                                  : (outwards + (number % 2 ? 2 : 6)) % YARD_DIRECTIONS;
    yard_sector sector = {grid,
                          is_hex ? &hexagon : &square,
                          yard_viewpoint_is_centred(viewpoint) ? 0 : YARD_SLOPE_DOUBT,
                          yard_to_axial(grid, viewpoint.cell),
                          yard_step(outwards),
                          .along = yard_step(along)};
    sector.eye = yard_sector_steps(&sector, yard_plane_to_axial(grid, viewpoint.offset));
    return sector;
}

static inline yard_cell yard_sector_cell(const yard_sector *sector, int32_t ring, int32_t place)
{
    return yard_from_axial(
        sector->grid,
        (yard_cell){sector->centre.x + ring * sector->outwards.x + place * sector->along.x,
                    sector->centre.y + ring * sector->outwards.y + place * sector->along.y});
}

/* From the eye, in sixths. */
static inline yard_point yard_sector_corner(const yard_sector *sector, int32_t ring, int32_t place,
                                            yard_cell corner)
{
    const double sixths = 6;
    return (yard_point){sixths * (ring - sector->eye.x) + corner.x,
                        sixths * (place - sector->eye.y) + corner.y};
}

/* Those behind an edge, of which an end is in front of the eye. One that goes back past the eye
 * has every slope on that side. */
static inline yard_slopes yard_slopes_between(yard_point lower, yard_point upper)
{
    return (yard_slopes){lower.x > 0 ? lower.y / lower.x : -INFINITY,
                         upper.x > 0 ? upper.y / upper.x : INFINITY};
}
