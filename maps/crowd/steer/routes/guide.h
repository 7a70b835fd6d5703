/* The flow fields to one goal, which know the walls and nothing of agents. Each is opened when it
 * is first read. Cells are the local places of its grid. */
#pragma once
#include "maps/crowd/steer/routes/cell_pages.h"
#include "maps/crowd/steer/scene/crowd.h"

/* Set `crowd` and zero the rest. */
typedef struct {
    const yard_crowd *crowd;
    const yard_nav_data *data;
    const yard_nav_grid *grid;
    yard_goal goal;
    yard_field *directions, *costs;
    yard_cell_pages pages; /* of `costs` */
    /* Once it is not YARD_OK, no cell has a way. It is as yard_field_open answers. */
    yard_status status;
} yard_guide;

/* Keeps what it has if these are the same. The goal is one cell or an area. */
void yard_guide_aim(yard_guide *guide, const yard_nav_data *data, yard_goal goal);
void yard_guide_close(yard_guide *guide);

/* As a field of directions has it. */
unsigned yard_guide_direction(yard_guide *guide, yard_cell place);

/* Writes a place and up to `max` - 1 that follow it, and returns how many. *last is the direction
 * from the last of them if the way ends there, and else under YARD_DIRECTIONS. */
size_t yard_guide_follow(yard_guide *guide, yard_cell place, yard_cell *places, size_t max,
                         unsigned *last);

/* From any cell to the goal; infinite if there is no way. */
double yard_guide_cost(yard_guide *guide, yard_cell place);

/* The same from the centre of an agent that is in a free cell, even if that is on no place. */
double yard_guide_cost_from(yard_guide *guide, yard_point centre);

static inline bool yard_guide_is_goal(yard_guide *guide, yard_cell place)
{
    const double rounding = 0.25; /* a step costs at least 1 */
    return yard_guide_cost(guide, place) < rounding;
}

/* Where an agent's centre is when it stands on a place, on the floor of the place's anchor. */
static inline yard_point yard_centre_on(const yard_nav_grid *nav, yard_cell place)
{
    /* A unit of even size has its centre on a corner of that cell. */
    const double inwards = nav->shape.inset > nav->shape.anchor ? 1e-6 : 0;
    return yard_point_plus(yard_plane_centre(nav->layout, place), (yard_point){1, 1},
                           nav->shape.inset - inwards);
}

/* The reverse, as seen from above. The place may be blocked, or outside the world. */
static inline yard_cell yard_place_at(const yard_nav_grid *nav, yard_point centre)
{
    return yard_plane_cell(nav->layout,
                           yard_point_plus(centre, (yard_point){1, 1}, -nav->shape.inset));
}

/* The place of an agent whose centre is in a free cell. YARD_UNREACHABLE if it has room nowhere
 * near. */
YARD_MUST_USE yard_status yard_find_place(const yard_nav_grid *nav, yard_point centre,
                                          yard_cell *place, yard_stop stop);
