#include "maps/crowd/steer/routes/destination.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/collider.h"
#include "maps/nav/wall_distance.h"
#include "maps/query/goal/places.h"

/* An agent slows as it nears an obstacle, so this share of its radius from one counts as touching.
 */
static const double touching = 0.05;

/* The least reach, since a position that a game works out is never exact. */
static const double min_reach = 1e-4;

static double area_distance(const yard_agent *agent)
{
    /* The default, its radius, is met where its body touches the area. */
    return agent->within > agent->radius ? agent->within : 0;
}

yard_goal yard_destination_goal(const yard_nav_grid *nav, const yard_agent *agent)
{
    return agent->area ? (yard_goal){.area = agent->area,
                                     .kind = YARD_GOAL_WITHIN,
                                     .distance = area_distance(agent)}
                       : (yard_goal){.to = yard_cell_with(nav, agent->target)};
}

yard_area_bounds yard_area_bounds_of(const yard_nav_grid *nav, const yard_feature *area)
{
    const yard_rect box = area->traits.box;
    const int32_t first = yard_floor_of(nav->floors, (yard_cell){0, box.y});
    const int32_t last = yard_floor_of(nav->floors, (yard_cell){0, box.y + box.height - 1});
    return (yard_area_bounds){first == last ? yard_rect_raised(nav->floors, box, -first)
                                            : (yard_rect){box.x, 0, box.width, nav->bounds.height},
                              first, last + 1};
}

yard_extent yard_destination_extent(const yard_free_space *space,
                                    const yard_destination *destination)
{
    if (!destination->area)
        return (yard_extent){yard_level_point(space->walls, destination->target),
                             destination->reach};
    const yard_rect box = yard_area_bounds_of(space->walls, destination->area).box;
    const yard_grid layout = space->walls->layout;
    const yard_segment across = {
        yard_plane_centre(layout, (yard_cell){box.x, box.y}),
        yard_plane_centre(layout, (yard_cell){box.x + box.width - 1, box.y + box.height - 1})};
    return (yard_extent){yard_segment_at(across, 0.5), yard_distance(across.from, across.to) / 2 +
                                                           yard_fmax(destination->distance, 1) +
                                                           space->radius + 0.5};
}

static bool sees(const yard_free_space *space, yard_point from, yard_point to)
{
    return !space->walls || !isinf(yard_line_measure(space->walls, from, to, UINT32_MAX).cost);
}

/* A target on the face of a wall, or on the world's edge, is taken to be just in front of it. */
static yard_status find_target(const yard_nav_grid *walls, yard_absolute_point given,
                               yard_point *target)
{
    static const yard_point nudges[] = {{0, 0}, {-1, 0}, {0, -1}, {-1, -1}, {1, 0}, {0, 1}};
    for (size_t i = 0; i < YARD_COUNT_OF(nudges); i++) {
        const yard_absolute_point point = {given.x + nudges[i].x * YARD_POINT_ROUNDING,
                                           given.y + nudges[i].y * YARD_POINT_ROUNDING,
                                           given.floor};
        const yard_absolute_cell cell = yard_cell_with(walls, point);
        if (yard_nav_holds(walls, cell) && yard_nav_cost(walls, yard_nav_local(walls, cell))) {
            *target = yard_steer_local(walls, point);
            return YARD_OK;
        }
    }
    return yard_nav_holds(walls, yard_cell_with(walls, given)) ? YARD_GOAL_BLOCKED
                                                               : YARD_OUT_OF_BOUNDS;
}

/* Of an agent whose centre is at this point, or as near as it has room. */
static yard_status find_last_place(const yard_free_space *space, const yard_nav_grid *nav,
                                   yard_point point, yard_cell *place)
{
    const yard_status status = yard_find_place(nav, point, place, space->crowd->stop);
    return status == YARD_UNREACHABLE ? YARD_GOAL_BLOCKED : status;
}

/* Allows for walls that keep the agent's centre off the target. */
static yard_status allow_for_walls(yard_free_space *space, yard_destination *found)
{
    const yard_nav_grid *walls = space->walls;
    const yard_point target = found->target;
    const double radius = yard_space_radius_at(space, target);
    if (!yard_wall_is_within(walls, (yard_segment){target, target}, radius))
        return YARD_OK;
    yard_point nearest = yard_plane_centre(walls->layout, yard_plane_cell(walls->layout, target));
    if (radius > yard_widest_in_one_cell(walls->layout)) {
        yard_status status = yard_space_open_routes(space);
        if (status != YARD_OK)
            return status;
        const yard_nav_grid *nav =
            radius < space->radius ? space->kind->thinnest_routes->grid : space->kind->routes->grid;
        yard_cell place;
        status = find_last_place(space, nav, target, &place);
        found->has_no_nearest = status == YARD_GOAL_BLOCKED;
        if (status != YARD_OK)
            return found->has_no_nearest ? YARD_OK : status;
        nearest = yard_centre_on(nav, place);
    }
    yard_space_approach(space, &nearest, target);
    if (space->is_out_of_memory)
        return YARD_ERR_NOMEM;
    found->has_no_nearest = !sees(space, nearest, target);
    if (found->has_no_nearest)
        return YARD_OK;
    found->nearest = nearest;
    const double distance = yard_space_distance(space, nearest, target);
    if (distance > min_reach)
        found->reach = yard_fmax(found->reach, distance + touching * radius);
    return YARD_OK;
}

/* If one that never moves stands on the target, or leaves no room in reach, touching it will do. */
static void allow_for_fixed(const yard_free_space *fixed, yard_destination *found)
{
    const double radius = yard_space_radius_at(fixed, found->nearest);
    const yard_agent_state *other = yard_immobile_nearest(fixed->immobile, found->nearest, radius);
    if (!other)
        return;
    const yard_point centre = yard_space_position(fixed, other);
    const double apart = yard_space_distance(fixed, centre, found->target);
    const double contact = other->radius + radius * (1 + touching);
    if (found->reach < contact && (apart < other->radius || apart + found->reach < contact) &&
        sees(fixed, centre, found->target)) {
        found->target = found->nearest = centre;
        found->reach = contact;
    }
}

yard_status yard_destination_find(yard_free_space *fixed, const yard_agent_state *state,
                                  yard_destination *found)
{
    const yard_agent *given = &fixed->crowd->query->agents[state->index];
    if (given->area) {
        *found = (yard_destination){given->area, .distance = area_distance(given)};
        return YARD_OK;
    }
    *found = (yard_destination){.target = yard_point_coordinates(given->target),
                                .reach = yard_fmax(given->within, min_reach)};
    yard_status status =
        fixed->walls ? find_target(fixed->walls, given->target, &found->target) : YARD_OK;
    found->nearest = found->target;
    const bool has_fixed = fixed->immobile->agents.count > 0;
    /* From further off, it makes no difference to one that fits any cell. */
    const double near = 2;
    if (status == YARD_OK && fixed->walls &&
        (fixed->kind->radius > 0 || fixed->crowd->may_have_immobile ||
         yard_distance(state->position, yard_level_point(fixed->walls, found->target)) < near))
        status = allow_for_walls(fixed, found);
    if (status == YARD_OK && has_fixed)
        allow_for_fixed(fixed, found);
    return status;
}

yard_status yard_destination_aim(const yard_free_space *space, const yard_destination *destination,
                                 yard_guide *guide)
{
    yard_status status = yard_space_open_routes(space);
    if (status != YARD_OK)
        return status;
    const yard_nav_data *data = space->kind->thinnest_routes;
    const yard_nav_grid *nav = data->grid;
    yard_goal goal = {.area = destination->area};
    if (goal.area) {
        /* One that is wider than its routes cannot get its centre to a place beside a wall. */
        const double fits_beside = 0.75;
        const double excess = space->radius - nav->shape.inset;
        goal.kind = YARD_GOAL_WITHIN;
        goal.distance = destination->distance;
        if (space->radius > nav->shape.radius + YARD_POINT_ROUNDING && excess > fits_beside &&
            yard_area_blocks(nav, goal.area))
            goal.distance = fmax(goal.distance, ceil(excess + 1 - fits_beside));
    } else {
        yard_cell place = {0, 0};
        status = destination->has_no_nearest
                     ? YARD_GOAL_BLOCKED
                     : find_last_place(space, nav, destination->nearest, &place);
        goal.to = yard_nav_absolute(nav, place);
    }
    if (status == YARD_OK)
        yard_guide_aim(guide, data, goal);
    return status;
}

bool yard_destination_stop_short(const yard_free_space *space, const yard_nav_grid *nav,
                                 yard_cell from, yard_destination *destination)
{
    enum { MAX_CELLS_SHORT = 24, CELL_NS = 40 };
    const yard_point target = destination->target;
    const yard_rect window = yard_rect_overlap(
        yard_cells_within(nav->layout, target,
                          yard_fmin(destination->reach, MAX_CELLS_SHORT) + nav->shape.inset),
        yard_nav_floor_cells(nav, yard_point_floor(nav, target)));
    /* So that an agent near the place is in the destination too. */
    const double max = destination->reach - touching * space->radius;
    double min = max;
    yard_meter_only(space->crowd->stop, yard_rect_area(window) * CELL_NS);
    for (yard_cell place = {0, window.y}; place.y < window.y + window.height; place.y++) {
        for (place.x = window.x; place.x < window.x + window.width; place.x++) {
            const yard_point centre = yard_centre_on(nav, place);
            if (yard_distance(centre, target) < min &&
                yard_nav_grid_reach(nav, yard_nav_absolute(nav, from),
                                    yard_nav_absolute(nav, place)) == YARD_OK &&
                sees(space, centre, target)) {
                min = yard_distance(centre, target);
                destination->nearest = centre;
                destination->has_no_nearest = false;
            }
        }
    }
    return min < max;
}

bool yard_destination_holds(const yard_free_space *space, const yard_destination *destination,
                            yard_point point)
{
    return yard_space_distance(space, point, destination->target) <= destination->reach &&
           sees(space, point, destination->target);
}

yard_point yard_destination_entry(const yard_free_space *space, const yard_destination *destination,
                                  yard_point from)
{
    const yard_point way = yard_space_offset(space, from, destination->nearest);
    const double slack =
        destination->reach - yard_space_distance(space, destination->nearest, destination->target);
    const double short_by = slack - yard_fmin(slack, touching * space->radius) / 2;
    return yard_space_moved(space, from,
                            yard_clamp_length(way, yard_fmax(yard_length(way) - short_by, 0)));
}

static int compare_numbers(double a, double b)
{
    return (a > b) - (a < b);
}

int yard_destination_compare(const yard_destination *a, const yard_destination *b)
{
    if (a->area != b->area)
        return strcmp(a->area ? a->area->name : "", b->area ? b->area->name : "");
    if (a->area)
        return compare_numbers(a->distance, b->distance);
    int order = compare_numbers(a->target.y, b->target.y);
    order = order ? order : compare_numbers(a->target.x, b->target.x);
    return order ? order : compare_numbers(a->reach, b->reach);
}
