#include "maps/crowd/steer/routes/free_space.h"

#include "maps/nav/collider.h"

enum { MAX_LIMITS = 48, SWEEP_NS = 200, CELL_NS = 16 };

/* An agent that slides along a wall may be this far into it. */
static const double rounding = 1e-5;

/* Agents that cannot move count as larger by this share of the mover's radius, since it would
 * never find its way through a gap with nothing to spare. */
static const double spare = 0.005;

/* What retraction leaves, in cells. A line between two points that are half a cell apart then
 * clears the disc that both are beside. */
static const double margin = 0.1;

yard_free_space yard_free_space_of(yard_crowd *crowd, const yard_immobile *immobile,
                                   const yard_agent_state *agent)
{
    yard_free_space space = {crowd, immobile, .scale = 1};
    if (crowd->nav) {
        space.kind = &crowd->classes.items[agent->kind];
        space.walls = space.kind->grid->walls;
    }
    yard_space_resize(&space, crowd->query->agents[agent->index].radius);
    return space;
}

void yard_space_resize(yard_free_space *space, double radius)
{
    const double radii_per_cell = 0.8;
    space->radius = radius;
    if (!space->kind && space->immobile->agents.count > 0)
        space->scale = (radius + space->immobile->min_radius) / radii_per_cell;
}

yard_status yard_space_open_routes(const yard_free_space *space)
{
    const yard_crowd *crowd = space->crowd;
    return !space->kind || space->kind->routes
               ? YARD_OK
               : yard_class_open_routes(space->kind, crowd->world,
                                        yard_zones_min_scale(crowd, space->kind->profile),
                                        crowd->stop);
}

double yard_space_radius_at(const yard_free_space *space, yard_point point)
{
    return space->crowd->query->zone_count == 0
               ? space->radius
               : yard_zones_radius_at(space->crowd, space->kind ? space->kind->profile : NULL,
                                      space->radius, point);
}

static bool goes_no_deeper(void *context, const yard_agent_state *agent, yard_point offset,
                           double distance)
{
    (void)context;
    return distance >= yard_length(offset) - agent->radius - 1e-9;
}

static bool clears_walls(const yard_free_space *space, yard_segment line, double radius)
{
    if (!space->walls)
        return true;
    const double length = yard_space_distance(space, line.from, line.to);
    yard_meter_only(space->crowd->stop,
                    SWEEP_NS + (size_t)((length + 2 * radius) * (1 + radius)) * CELL_NS);
    const yard_collider disc = {space->walls,
                                .radius = yard_fmax(radius - rounding, YARD_MIN_STEER_MEASURE)};
    return yard_collider_can_sweep(&disc, line);
}

bool yard_space_can_sweep(const yard_free_space *space, yard_segment line, double radius,
                          double overlap)
{
    return yard_immobile_each(space->immobile, line, radius * (1 + spare) - 1e-9, goes_no_deeper,
                              NULL) &&
           clears_walls(space, line, radius - overlap);
}

static bool is_on_free_cell(const yard_free_space *space, yard_point point)
{
    return !space->walls ||
           yard_nav_cost_anywhere(space->walls, yard_plane_cell(space->walls->layout, point));
}

bool yard_space_holds(const yard_free_space *space, yard_point point)
{
    if (!is_on_free_cell(space, point))
        return false;
    const double radius = yard_space_radius_at(space, point);
    return !yard_immobile_is_near(space->immobile, point, radius * (1 + spare)) &&
           clears_walls(space, (yard_segment){point, point}, radius);
}

/* The obstacles around a point, each as a line that the agent's centre must not cross. */
typedef struct {
    yard_wall lines[MAX_LIMITS];
    size_t count;
    double radius;
} limits;

static bool add_agent(void *context, const yard_agent_state *agent, yard_point offset,
                      double distance)
{
    (void)agent;
    limits *all = context;
    const yard_wall line = {yard_length(offset) > 1e-9 ? yard_unit(offset) : (yard_point){1, 0},
                            distance - all->radius * (1 + spare)};
    if (all->count < MAX_LIMITS) {
        all->lines[all->count++] = line;
        return true;
    }
    yard_wall *furthest = all->lines;
    for (size_t i = 1; i < all->count; i++)
        furthest = all->lines[i].distance > furthest->distance ? &all->lines[i] : furthest;
    *furthest = line.distance < furthest->distance ? line : *furthest;
    return true;
}

/* Those of the walls that are within `reach` of the agent's edge. False if it is in one. */
static bool find_walls(yard_free_space *space, yard_point point, double reach, limits *all)
{
    if (!is_on_free_cell(space, point))
        return false;
    all->count = 0;
    all->radius = yard_space_radius_at(space, point);
    if (!space->walls)
        return true;
    yard_walls *walls = &space->crowd->walls;
    const size_t side = (size_t)(2 * (all->radius + reach)) + 2;
    yard_meter_only(space->crowd->stop, side * side * CELL_NS);
    space->is_out_of_memory |= !yard_walls_find(walls, space->walls, point, all->radius + reach);
    for (size_t i = 0; !space->is_out_of_memory && i < walls->count; i++)
        all->lines[all->count++] =
            (yard_wall){walls->lines[i].normal, walls->lines[i].distance - all->radius};
    return !space->is_out_of_memory;
}

bool yard_space_retract(yard_free_space *space, yard_point *point, double max_shift)
{
    const double wanted = margin * space->scale;
    /* A line is only a tangent to a round obstacle, so a near miss is worth another look. */
    for (int look = 0; look < 3; look++) {
        limits all;
        if (!find_walls(space, *point, max_shift + wanted, &all))
            return false;
        yard_immobile_each(space->immobile, (yard_segment){*point, *point},
                           all.radius + max_shift + wanted, add_agent, &all);
        yard_wall nearest = {.distance = wanted};
        for (size_t i = 0; i < all.count; i++)
            nearest = all.lines[i].distance < nearest.distance ? all.lines[i] : nearest;
        double shift = yard_fmin(wanted - nearest.distance, max_shift);
        for (size_t i = 0; i < all.count; i++) {
            const double closing = 1 - yard_dot(nearest.normal, all.lines[i].normal);
            if (closing > 1e-9)
                shift = yard_fmin(shift, (all.lines[i].distance - nearest.distance) / closing);
        }
        const double room = nearest.distance + shift;
        if (room < -wanted)
            return false;
        if (shift > 0)
            *point = yard_space_moved(space, *point, yard_point_times(nearest.normal, -shift));
        if (room >= -rounding / 2)
            return true;
        max_shift -= shift;
    }
    return false;
}

/* Halves a line that has no room, with its middle retracted. */
static bool can_bend(yard_free_space *space, yard_segment line, double radius, double overlap,
                     int depth, yard_bends *bends)
{
    if (yard_space_can_sweep(space, line, radius, overlap)) {
        bends->points[bends->count++] = line.to;
        return true;
    }
    const yard_point half = yard_point_times(yard_space_offset(space, line.from, line.to), 0.5);
    yard_point middle = yard_space_moved(space, line.from, half);
    return depth > 0 && yard_space_retract(space, &middle, yard_length(half)) &&
           can_bend(space, (yard_segment){line.from, middle}, radius, overlap, depth - 1, bends) &&
           can_bend(space, (yard_segment){middle, line.to}, radius, 0, depth - 1, bends);
}

bool yard_space_can_pass(yard_free_space *space, yard_segment line, double overlap,
                         yard_bends *bends)
{
    /* It grows far more slowly than it moves, so the thinner end decides. */
    const double radius =
        yard_fmin(yard_space_radius_at(space, line.from), yard_space_radius_at(space, line.to));
    yard_bends unused;
    bends = bends ? bends : &unused;
    bends->count = 0;
    return can_bend(space, line, radius, overlap, YARD_BEND_DEPTH, bends);
}

static void keep_if_nearer(const limits *all, yard_point wish, yard_point move, yard_point *best)
{
    if (yard_distance(move, wish) >= yard_distance(*best, wish))
        return;
    for (size_t i = 0; i < all->count; i++)
        if (yard_dot(move, all->lines[i].normal) > all->lines[i].distance + 1e-9)
            return;
    *best = move;
}

/* The nearest point of a convex polygon is inside it, on a side or at a corner. */
static yard_point nearest_allowed(const limits *all, yard_point wish)
{
    yard_point best = {0, 0};
    keep_if_nearer(all, wish, wish, &best);
    for (const yard_wall *a = all->lines; a < all->lines + all->count; a++) {
        const yard_point foot =
            yard_point_plus(wish, a->normal, a->distance - yard_dot(wish, a->normal));
        const yard_point along = yard_point_turned(a->normal);
        keep_if_nearer(all, wish, foot, &best);
        for (const yard_wall *b = all->lines; b < a; b++) {
            const double slope = yard_dot(along, b->normal);
            if (fabs(slope) > 1e-9)
                keep_if_nearer(
                    all, wish,
                    yard_point_plus(foot, along, (b->distance - yard_dot(foot, b->normal)) / slope),
                    &best);
        }
    }
    return best;
}

void yard_space_approach(yard_free_space *space, yard_point *point, yard_point target)
{
    /* The lines turn as it goes round a corner. */
    for (int look = 0; look < 8; look++) {
        const yard_point wish = yard_clamp_length(yard_space_offset(space, *point, target), 2);
        limits all;
        if (!find_walls(space, *point, yard_length(wish), &all))
            return;
        const yard_point move = yard_clamp_length(nearest_allowed(&all, wish), yard_length(wish));
        *point = yard_space_moved(space, *point, move);
        if (yard_length(move) < YARD_MIN_STEER_MEASURE)
            return;
    }
}
