/* Which straight lines a unit has room for. Smoothing, rounding, placement and `check` all ask
 * here, so they agree. Points are local, as in line.h, and lines follow ramps (surface_line.h).
 *
 * The collider is a disc among the real walls: that of the profile's radius or else, on hexes, the
 * widest that can take every step. That of a square unit is a disc one cell wide in its own
 * navigation grid, whose walls are grown to its size, and on an any-angle path a point there.
 *
 * At a true position the unit may overlap a wall. It then *backs out*: for a short way it may go on
 * overlapping, so long as its clearance, the distance from its centre to the nearest real wall or
 * fence, never falls. It comes to such a position by the same rule in reverse. */
#pragma once
#include "maps/nav/clearance.h"

typedef struct {
    const yard_nav_grid *nav;
    double radius;      /* of the disc that is swept; 0 for a point */
    double true_radius; /* of a disc as wide as the unit */
    double tolerance;   /* an overlap up to this is only touching */
} yard_collider;

static inline bool yard_unit_is_square(const yard_nav_grid *nav)
{
    return nav->shape.radius == 0 && !yard_nav_is_hex(nav);
}

yard_collider yard_collider_of(const yard_nav_grid *nav, bool is_any_angle);

/* One that also allows what a reply's rounding does to the lines of the above. */
yard_collider yard_collider_for_replies(const yard_nav_grid *nav, bool is_any_angle);

bool yard_collider_fits(const yard_collider *collider, yard_point at);

/* It must end on the floor of the line's end. A point has the rules of point_sweep.h. */
bool yard_collider_can_sweep(const yard_collider *collider, yard_segment line);

/* The rule for corners, where one line ends and that to `after` begins. */
bool yard_collider_can_bend(const yard_collider *collider, yard_segment line, yard_point after);

/* The clearance, up to `true_radius`. */
double yard_collider_clearance(const yard_collider *collider, yard_point at);

enum { YARD_PLACING_MARGIN = 4, YARD_MAX_PLACING_LIMIT = YARD_MAX_UNIT_SIZE + YARD_PLACING_MARGIN };

/* How far a unit may take to back out: along one leg of a path, and by any route to the cell that
 * it is placed on. */
static inline double yard_backing_limit(const yard_nav_grid *nav)
{
    return yard_nav_unit_size(nav) + 0.5;
}

static inline int32_t yard_placing_limit(const yard_nav_grid *nav)
{
    return yard_unit_is_one_cell(nav->shape, nav->layout) ? 1
                                                          : nav->shape.size + YARD_PLACING_MARGIN;
}

/* How far along a line the unit backs out, and its clearance there. A zeroed one is not at all. */
typedef struct {
    double length, clearance;
} yard_backing;

/* It goes no further than `limit`, and if `until_it_fits` no further than that. The floor of the
 * line's end plays no part. */
yard_backing yard_back_out(const yard_collider *collider, yard_segment line, double limit,
                           bool until_it_fits);

/* Whether it has room for the rest of a line, after backing out from either end. */
bool yard_collider_can_join(const yard_collider *collider, yard_segment line, yard_backing from,
                            yard_backing to);

/* Whether it can follow a line, backing out of those ends that are said to overlap a wall. */
bool yard_collider_can_follow(const yard_collider *collider, yard_segment line, bool from_overlaps,
                              bool to_overlaps);

/* Whether it overlaps a wall that it can breach, which the tests above take for free ground. */
bool yard_collider_meets_breach(const yard_collider *collider, yard_segment line);

/* As yard_line_measure, for a line that it can follow in place of steps (breach.h). */
yard_line yard_collider_measure(const yard_collider *collider, yard_segment line,
                                bool from_overlaps, bool to_overlaps, uint32_t highest_cost);

/* Whether a line is one diagonal step that the profile allows. A smooth path keeps such a step,
 * room or not, where it cannot go round by either side: each is a wall or a closed place. */
bool yard_is_diagonal_step(const yard_nav_grid *nav, yard_segment line);

/* The link edge that joins a line's ends most cheaply. YARD_WALKED if there is none, or if the line
 * is walkable and that costs less. */
uint32_t yard_cheapest_way(const yard_nav_grid *nav, yard_segment line, bool is_walkable);

/* The time of one test, for yard_meter. */
static inline size_t yard_collider_ns(const yard_collider *collider, double length)
{
    size_t size = (size_t)yard_nav_unit_size(collider->nav);
    size_t cell_ns = yard_nav_is_hex(collider->nav) || collider->radius == 0 ? 60 : 16;
    return 200 +
           ((size_t)length + size) * cell_ns * (yard_unit_is_square(collider->nav) ? 1 : size);
}
