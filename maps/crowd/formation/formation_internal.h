/* The steps of planning a formation. Cells and points are counted from the world's top-left. */
#pragma once
#include "maps/base/stop.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/crowd/formation/types.h"
#include "maps/nav/clearance.h"

/* A unit that can reach the goal. */
typedef struct {
    size_t unit; /* in the request */
    yard_cell at;
    int32_t size, role;
    double speed;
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
    bool is_near;                  /* so near, over open ground, that units go straight to slots */
} yard_group;

/* Rounded as a reply writes it, so that a client follows the very lines that were checked. */
static inline double yard_rounded(double number)
{
    return rint(number * 1e5) / 1e5;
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

/* A unit's centre at a point of a path, which is absolute and that of its anchor. */
static inline yard_point yard_body_on_path(const yard_nav_grid *nav, yard_point point)
{
    double inset = (yard_nav_unit_size(nav) - 1) / 2.0;
    return yard_point_plus(point, (yard_point){inset - nav->bounds.x, inset - nav->bounds.y}, 1);
}

/* 0 where the unit cannot stand. */
static inline uint64_t yard_component_at(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_rect_holds(yard_nav_cells(nav), cell) ? yard_nav_component(nav, cell) : 0;
}

static inline yard_line yard_body_line(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    /* Rounding a point of the route as it is written may move it this much nearer to a wall. */
    const double clearance = YARD_UNIT_RADIUS - 2e-5;
    int32_t size = yard_nav_unit_size(nav);
    return yard_line_measure_for_disc(nav, yard_body_anchor(from, size), yard_body_anchor(to, size),
                                      clearance, UINT32_MAX);
}

static inline bool yard_body_can_walk(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    return !isinf(yard_body_line(nav, from, to).cost);
}

static inline yard_point yard_place_point(yard_place place, yard_point facing)
{
    return yard_point_plus(yard_point_times(facing, -place.back), yard_point_turned(facing),
                           place.right);
}

static inline yard_point yard_stage_point(const yard_formation_stage *stage, double lane)
{
    return yard_point_plus(stage->left, yard_point_minus(stage->right, stage->left), lane);
}

/* The world as a marching unit of this size sees it: with no links, and no cutting of corners. */
YARD_MUST_USE yard_status yard_formation_nav(yard_cache *cache, const yard_snapshot *world,
                                             const yard_feature *profile, int32_t size,
                                             int32_t margin, yard_stop stop, yard_nav_data **out);

/* For a request with an area, once the grid of size 1 is open: sets `to`. */
YARD_MUST_USE yard_status yard_approach_find(yard_group *group);

/* Where a unit of this size has reached the request's area, until the searcher is next used. */
YARD_MUST_USE yard_status yard_formation_places(const yard_group *group, int32_t size,
                                                const yard_cell_set **found);

/* The `size` for yard_formation_nav, as yard_profile_variant has it. Units march as discs only if
 * none has a size of its own. */
int32_t yard_group_variant_size(const yard_group *group, int32_t size);

/* Sets the navigation grids, goals and members, and the status of every other unit. */
YARD_MUST_USE yard_status yard_admit_units(yard_group *group);

/* Sets the places, and the formation's measures. */
void yard_ranks_lay_out(yard_group *group);

/* Sets the stages, and the directions of departure and arrival. */
YARD_MUST_USE yard_status yard_corridor_find(yard_group *group);

/* Sets the slots, and drops the members for which there is no room. */
YARD_MUST_USE yard_status yard_slots_place(yard_group *group);

/* Pairs from[i] with to[chosen[i]] so that the sum of the squared distances is least. */
YARD_MUST_USE yard_status yard_assign(const yard_point *from, const yard_point *to, size_t count,
                                      yard_stop stop, size_t *chosen);

/* Gives each member, whose orders have its slot and its place, the ways to and from its lane. */
YARD_MUST_USE yard_status yard_tracks_lay(yard_group *group);

/* Sets the quickest timetable that is within every member's speed. */
YARD_MUST_USE yard_status yard_march_time(yard_group *group);

yard_formation_mark yard_stage_mark(const yard_formation_stage *stage,
                                    const yard_formation_orders *orders);

typedef struct {
    yard_cell cell;
    int32_t steps;
} yard_bfs_cell;

/* A breadth-first search: the cells of a window in order of their steps from a start. */
typedef struct {
    yard_rect window;
    yard_bfs_cell *cells;
    size_t count;
    uint32_t *numbers; /* for each cell of the window, its place in `cells`, from 1 */
} yard_bfs;

/* Takes all within `steps`, and then more until it has `min` or the window has no more. False if
 * memory ran out. Clear it either way. */
bool yard_bfs_run(yard_bfs *near, const yard_nav_grid *nav, yard_cell start, yard_rect window,
                  int32_t steps, size_t min);

/* NULL if it lacks the cell. */
const yard_bfs_cell *yard_bfs_at(const yard_bfs *near, yard_cell cell);

void yard_bfs_clear(yard_bfs *near);
