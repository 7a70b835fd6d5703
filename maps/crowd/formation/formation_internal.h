/* The steps of planning a formation. Cells and points are counted from the world's top-left.
 * Cells are in the stack of floors, and points are as seen from above. */
#pragma once
#include "maps/base/numbering.h"
#include "maps/base/stop.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/crowd/formation/types.h"
#include "maps/nav/clearance.h"

enum { YARD_STAGE_SPACING = 3 };

/* A unit that can reach the goal. */
typedef struct {
    size_t unit; /* in the request */
    yard_cell at;
    int32_t size, role;
    double speed;
    bool is_past; /* it stands among the slots already, so goes straight to its own */
} yard_member;

/* A place in the ranks, from the middle of the formation. */
typedef struct {
    double right, back;
    double lag;     /* how far it drops back when its rank files through a gap */
    double lane;    /* `right`, as a share of the width */
    yard_cell slot; /* at the goal */
} yard_place;

typedef struct {
    const yard_formation_request *request;
    yard_cache *cache;
    const yard_snapshot *world;
    yard_searcher *searcher;
    yard_stop stop;
    yard_formation *out;
    yard_absolute_cell to; /* the request's, or the cell that is chosen for its area */

    /* By unit size. The grid is NULL for a size that no unit has. */
    yard_nav_data *navs[YARD_MAX_UNIT_SIZE + 1];
    yard_nav_data *fast_navs[YARD_MAX_UNIT_SIZE + 1]; /* opened for the first own path */
    yard_cell goals[YARD_MAX_UNIT_SIZE + 1];

    /* Members go by role and then from large to small. Those alike in both are a class, and share
     * the places that have their indices. */
    yard_member *members;
    yard_place *places;
    size_t count;
    int32_t largest;
    double width, depth; /* between the outermost places */
    double pitch;        /* the mean of size plus gap */
    double slowest;      /* of the members' speeds, once they have slots */

    yard_point departure, arrival; /* directions of the route */
    bool is_near;                  /* so near that units go straight to slots */
    uint32_t usual_cost;           /* of ground that is as good for a slot as any */
} yard_group;

/* Rounded as a reply writes it, so that a client follows the very lines that were checked. */
static inline double yard_rounded(double number)
{
    return rint(number * 1e5) / 1e5;
}

static inline yard_point yard_point_rounded(yard_point point)
{
    return (yard_point){yard_rounded(point.x), yard_rounded(point.y)};
}

/* Ground up to this cost counts as no worse, so that slight differences do not break ranks. */
static inline uint32_t yard_like_cost(uint32_t cost)
{
    return cost + cost / 4;
}

static inline yard_cell yard_cell_from_above(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_cell_on_floor(nav->floors, cell, 0);
}

static inline yard_point yard_centre_from_above(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_centre_of(yard_cell_from_above(nav, cell));
}

static inline yard_point yard_body_centre(yard_cell top_left, int32_t size)
{
    return (yard_point){top_left.x + size / 2.0, top_left.y + size / 2.0};
}

/* A navigation grid places a unit by its anchor: the centre of its top-left cell. */
static inline yard_point yard_body_anchor(yard_point centre, int32_t size)
{
    return yard_point_plus(centre, (yard_point){1, 1}, (1 - size) / 2.0);
}

/* 0 where the unit cannot stand. */
static inline uint64_t yard_component_at(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_rect_holds(yard_nav_cells(nav), cell) ? yard_nav_component(nav, cell) : 0;
}

/* In these, `nav` is the unit's own grid. */

yard_spot yard_body_on(const yard_nav_grid *nav, yard_cell place);
yard_cell yard_body_place(const yard_nav_grid *nav, yard_spot spot);

/* A path's point is absolute, and that of the unit's anchor. */
yard_spot yard_body_on_path(const yard_nav_grid *nav, yard_absolute_point point);

/* Whether a smooth path runs straight on at one of its points. */
bool yard_path_only_changes_floor(const yard_path *path, size_t index);

/* Whether it has room for the line, which leads to the floor of `to`, over no more expensive
 * ground. */
bool yard_body_can_walk(const yard_nav_grid *nav, yard_spot from, yard_spot to, uint32_t max_cost);

/* The costs along a line that it has room for, and at a spot. */
yard_line yard_body_line(const yard_nav_grid *nav, yard_spot from, yard_spot to);
uint32_t yard_body_cost(const yard_nav_grid *nav, yard_spot at);

/* Where the straight line to a point of the world leads. */
yard_spot yard_spot_towards(const yard_group *group, yard_spot from, yard_point to);

/* The ground along a way. Begin with only `end`, at its start. */
typedef struct {
    yard_spot end;
    double cost, length;
    uint32_t highest_cost;
} yard_ground_crossed;

void yard_ground_add(yard_ground_crossed *ground, const yard_nav_grid *nav, yard_spot to);

/* The waypoints of a unit's `fast` path, until the searcher is next used. */
YARD_MUST_USE yard_status yard_find_own_path(yard_group *group, int32_t size, yard_cell from,
                                             yard_cell to, yard_path *path);

/* Gives a unit's own path if another way between its ends crosses ground
 * that it avoids: a kind that costs more than any on it, or so much more of an expensive kind that
 * the mean cost is over twice as high. Otherwise *better has no points. */
YARD_MUST_USE yard_status yard_find_better_path(yard_group *group, int32_t size, yard_cell from,
                                                yard_cell to, const yard_ground_crossed *way,
                                                yard_path *better);

static inline yard_point yard_place_point(yard_place place, yard_point facing)
{
    return yard_point_plus(yard_point_times(facing, -place.back), yard_point_turned(facing),
                           place.right);
}

static inline yard_spot yard_stage_spot(const yard_group *group, const yard_formation_stage *stage,
                                        double lane)
{
    return yard_spot_towards(group, stage->left, yard_stage_point(stage, lane));
}

/* The world as a marching unit of this size sees it: with no links, and no cutting of corners. */
YARD_MUST_USE yard_status yard_group_open_nav(const yard_group *group, int32_t size, int32_t margin,
                                              yard_mode mode, yard_nav_data **out);

/* For a request with an area, once the grid of size 1 is open: sets `to`. */
YARD_MUST_USE yard_status yard_approach_find(yard_group *group);

/* Where a unit of this size has reached the request's area, until the searcher is next used. */
YARD_MUST_USE yard_status yard_formation_places(const yard_group *group, int32_t size,
                                                const yard_cell_set **found);

/* Sets the navigation grids, goals and members, and the status of every other unit. */
YARD_MUST_USE yard_status yard_admit_units(yard_group *group);

/* Sets the places, and the formation's measures. */
void yard_ranks_lay_out(yard_group *group);

typedef YARD_ARRAY(yard_spot) yard_spot_list;

/* The caller frees the list either way. */
YARD_MUST_USE yard_status yard_spine_find(yard_group *group, yard_spot_list *spine);

/* Sets the stages, the directions of departure and arrival, and the usual cost. */
YARD_MUST_USE yard_status yard_corridor_find(yard_group *group);

/* Sets the slots, drops the members for which there is no room, and marks those that are there. */
YARD_MUST_USE yard_status yard_slots_place(yard_group *group);

enum { YARD_MAX_MATCHED = 32 };

/* Pairs from[i] with to[chosen[i]] so that the sum of the squared distances is least. */
void yard_assign_exactly(const yard_point *from, const yard_point *to, size_t count, yard_stop stop,
                         size_t *chosen);

/* The same for any count. For more than the above takes, the sum is only nearly the least. */
YARD_MUST_USE yard_status yard_assign(const yard_point *from, const yard_point *to, size_t count,
                                      yard_stop stop, size_t *chosen);

typedef YARD_ARRAY(yard_formation_mark) yard_mark_list;

/* Gives each member, whose orders have its slot and its place, the ways to and from its lane. A
 * mark's distance is the length from the start of its way. If the member has stages, its join ends
 * and its leave begins with a copy of the mark on a stage. */
YARD_MUST_USE yard_status yard_tracks_lay(yard_group *group);

/* Turns those lengths into the group's distances, and drops the copies. */
YARD_MUST_USE yard_status yard_tracks_pace(yard_group *group);

/* Sets the quickest timetable that is within every member's speed. */
YARD_MUST_USE yard_status yard_march_time(yard_group *group);

/* Once the tracks are laid, sets the members' floors or heights. */
YARD_MUST_USE yard_status yard_levels_find(yard_group *group);

yard_formation_mark yard_track_mark_on_floor(const yard_group *group,
                                             const yard_formation_orders *orders, size_t index);

#define YARD_OUTSIDE_WINDOW UINT32_MAX

/* A number for each cell that is in a window as seen from above. */
static inline uint32_t yard_window_key(const yard_nav_grid *nav, yard_rect window, yard_cell cell)
{
    const int32_t floor = yard_floor_of(nav->floors, cell);
    cell = yard_cell_raised(nav->floors, cell, -floor);
    return yard_rect_holds(window, cell)
               ? (uint32_t)((size_t)floor * yard_rect_area(window) + yard_rect_index(window, cell))
               : YARD_OUTSIDE_WINDOW;
}

/* As seen from above: the cells of the world that are within `reach` along both axes. */
static inline yard_rect yard_window_around(const yard_nav_grid *nav, yard_cell cell, int32_t reach)
{
    return yard_rect_overlap(yard_rect_grown(yard_rect_of(yard_cell_from_above(nav, cell)), reach),
                             yard_nav_floor_cells(nav, 0));
}

typedef struct {
    yard_cell cell;
    int32_t steps;
    int32_t toll; /* the steps that are worth walking to keep off the expensive ground on the way */
} yard_nearby_cell;

/* The cells that are a short walk from a start, which is the first. Set the first three members. */
typedef struct {
    const yard_nav_grid *nav;
    yard_rect window;
    uint32_t usual_cost; /* ground like this has no toll */
    YARD_ARRAY(yard_nearby_cell) cells;
    int32_t reach;          /* those with more steps and toll were met, but are not near */
    yard_numbering numbers; /* of `cells`, by yard_window_key */
} yard_nearby;

/* Takes all within `steps`, tolls included, and then more until it has `min` or the window has no
 * more. False if memory ran out or it was stopped. Clear it either way. */
bool yard_nearby_find(yard_nearby *near, yard_cell start, int32_t steps, size_t min,
                      yard_stop stop);

/* The first that was met of those at a cell as seen from above, or NULL. */
const yard_nearby_cell *yard_nearby_at(const yard_nearby *near, yard_cell from_above);

void yard_nearby_clear(yard_nearby *near);
