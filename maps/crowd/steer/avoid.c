#include "maps/crowd/steer/avoid.h"

#include "maps/crowd/steer/half_planes.h"

enum { MAX_GUARDS = 2 * (YARD_MAX_WALLS + YARD_MAX_NEIGHBOURS) };

/* Guards keep a walker from touching anything in this step. Standing still meets them all, so they
 * are never given up. Cautions look further ahead, and in a crush they can rule out everything. */
typedef struct {
    yard_half_plane guards[MAX_GUARDS + YARD_MAX_NEIGHBOURS]; /* with room for the cautions */
    yard_half_plane cautions[YARD_MAX_NEIGHBOURS];
    size_t guard_count, caution_count;
    double max_speed;
    yard_point growth;
    yard_point potentials; /* the velocity that would end its overlaps in one step */
} limits;

static double wall_horizon(const yard_steer_query *query, const yard_walker *walker)
{
    double horizon = yard_fmax(query->wall_horizon, query->time_step);
    return walker->max_speed * horizon > YARD_MAX_STRIDE ? YARD_MAX_STRIDE / walker->max_speed
                                                         : horizon;
}

double yard_avoid_wall_reach(const yard_steer_query *query, const yard_walker *walker)
{
    return walker->radius + walker->max_speed * wall_horizon(query, walker);
}

static void add_guard(limits *all, yard_point towards, double max, double overlap_speed)
{
    all->guards[all->guard_count++] = (yard_half_plane){towards, yard_fmax(max, 0)};
    if (all->growth.x != 0 || all->growth.y != 0) {
        /* Growing uses up the gap as moving does. */
        yard_point closing = yard_point_plus(towards, all->growth, 1);
        all->guards[all->guard_count++] =
            (yard_half_plane){yard_unit(closing), yard_fmax(max, 0) / yard_length(closing)};
    }
    if (overlap_speed > 0)
        all->potentials = yard_point_plus(all->potentials, towards, -overlap_speed);
}

static void heed_walls(limits *all, const yard_steer_query *query, const yard_walker *walker,
                       const yard_walls *walls)
{
    double horizon = wall_horizon(query, walker);
    for (size_t i = 0; i < walls->count; i++) {
        double gap = walls->lines[i].distance - walker->radius;
        add_guard(all, walls->lines[i].normal, gap / horizon, -gap / query->time_step);
    }
    if (walls->count == YARD_MAX_WALLS)
        all->max_speed = yard_fmin(all->max_speed,
                                   yard_fmax(walls->reach - walker->radius, 0) / query->time_step);
}

/* Each of two walkers may use half of the gap between them. */
static void guard_against(limits *all, yard_bearing bearing, double time_step)
{
    if (bearing.gap < 2 * time_step * all->max_speed) {
        double max = bearing.gap / (2 * time_step);
        add_guard(all, bearing.towards, max, -max);
    }
}

/* The relative velocities that collide within the horizon are a cone, whose tip is cut off by a
 * disc. The plane touches that shape where it is nearest to the present relative velocity, and the
 * walker makes its share of the change. */
static yard_half_plane caution_for(const yard_walker *walker, const yard_walker *other,
                                   yard_bearing bearing, double per_horizon)
{
    double radii = walker->radius + other->radius;
    double distance = yard_fmax(bearing.distance, radii);
    yard_point closing = yard_point_minus(walker->velocity, other->velocity);
    yard_point to_disc =
        yard_point_minus(yard_point_times(bearing.towards, distance * per_horizon), closing);
    double to_disc_length = yard_length(to_disc);
    double sine = radii / distance; /* of half the cone's angle */
    yard_point normal;
    double room;
    if (yard_dot(to_disc, bearing.towards) > sine * to_disc_length) {
        normal = yard_point_times(to_disc, 1 / to_disc_length);
        room = to_disc_length - radii * per_horizon;
    } else {
        double cosine = sqrt(1 - sine * sine) * (yard_cross(bearing.towards, closing) < 0 ? 1 : -1);
        normal = yard_point_plus(yard_point_times(bearing.towards, sine),
                                 yard_point_turned(bearing.towards), cosine);
        room = -yard_dot(normal, closing);
    }
    double share = other->max_speed > 0 ? 0.5 : 1;
    return (yard_half_plane){normal, yard_dot(normal, walker->velocity) + share * room};
}

/* For when the list of neighbours may have left out one that it could touch in this step. */
static void guard_against_all(limits *all, const yard_neighbour_set *neighbour_set, size_t number)
{
    double time_step = neighbour_set->query->time_step;
    uint32_t near[YARD_MAX_NEIGHBOURS];
    size_t count = yard_walker_tree_nearest(
        &neighbour_set->tree, number, 2 * time_step * all->max_speed, YARD_MAX_NEIGHBOURS, near);
    double gap = 0;
    for (size_t i = 0; i < count; i++) {
        yard_bearing bearing =
            yard_bearing_of(&neighbour_set->walkers[number], &neighbour_set->walkers[near[i]]);
        guard_against(all, bearing, time_step);
        gap = bearing.gap;
    }
    if (count == YARD_MAX_NEIGHBOURS && gap > 0)
        all->max_speed = yard_fmin(all->max_speed, gap / (2 * time_step));
}

static void heed_neighbours(limits *all, const yard_neighbour_set *neighbour_set, size_t number)
{
    const yard_steer_query *query = neighbour_set->query;
    const yard_walker *walker = &neighbour_set->walkers[number];
    const uint32_t *neighbours = yard_neighbour_set_neighbours(neighbour_set, number);
    size_t count = neighbour_set->neighbour_counts[number];
    double seen = count < query->neighbours
                      ? query->range
                      : yard_bearing_of(walker, &neighbour_set->walkers[neighbours[count - 1]]).gap;
    bool sees_enough = seen >= 2 * query->time_step * all->max_speed;
    double per_horizon = 1 / yard_fmax(query->horizon, query->time_step);
    for (size_t i = 0; i < count; i++) {
        const yard_walker *other = &neighbour_set->walkers[neighbours[i]];
        yard_bearing bearing = yard_bearing_of(walker, other);
        all->cautions[i] = caution_for(walker, other, bearing, per_horizon);
        if (sees_enough)
            guard_against(all, bearing, query->time_step);
    }
    all->caution_count = count;
    if (!sees_enough)
        guard_against_all(all, neighbour_set, number);
}

/* The more it is hindered, the more it bears right. That breaks ties, and sorts crowds into lanes.
 */
static yard_point keep_right(const limits *all, yard_point preferred_velocity)
{
    double excess = 0;
    for (size_t i = 0; i < all->caution_count; i++)
        excess = yard_fmax(excess, yard_half_plane_excess(all->cautions[i], preferred_velocity));
    double speed = yard_length(preferred_velocity);
    if (excess == 0 || speed == 0)
        return preferred_velocity;
    double tangent = yard_fmin(excess / speed, 1);
    return yard_no_longer_than(
        yard_point_plus(preferred_velocity, yard_point_turned(preferred_velocity), tangent), speed);
}

static yard_point choose(limits *all, yard_point preferred_velocity)
{
    yard_half_plane *cautions = all->guards + all->guard_count;
    size_t count = all->guard_count + all->caution_count;
    memcpy(cautions, all->cautions, all->caution_count * sizeof *cautions);
    yard_point velocity = {0, 0};
    if (yard_half_planes_solve(all->guards, count, all->max_speed, preferred_velocity, &velocity))
        return velocity;
    /* It cannot get out of everyone's way, so it settles for not going into it. */
    for (size_t i = 0; i < all->caution_count; i++)
        cautions[i].max = yard_fmax(cautions[i].max, 0);
    yard_half_planes_solve(all->guards, count, all->max_speed, preferred_velocity, &velocity);
    return velocity;
}

/* Most of the planes are never used, so they are not zeroed. */
static void begin(limits *all, const yard_steer_query *query, const yard_walker *walker,
                  const yard_walls *walls)
{
    all->guard_count = all->caution_count = 0;
    all->max_speed = walker->max_speed;
    all->growth = walker->growth;
    all->potentials = (yard_point){0, 0};
    if (walls)
        heed_walls(all, query, walker, walls);
}

/* The solver's slack would let a centre that lies on a cell's border slip over it. */
static yard_point kept_off(const yard_walls *walls, yard_point velocity, double time_step)
{
    const double hair = 1e-7;
    for (size_t i = 0; walls && i < walls->count; i++) {
        const yard_wall *wall = &walls->lines[i];
        double excess = yard_dot(velocity, wall->normal) - (wall->distance - hair) / time_step;
        if (excess > 0)
            velocity = yard_point_plus(velocity, wall->normal, -excess);
    }
    return velocity;
}

yard_point yard_avoid(const yard_neighbour_set *neighbour_set, size_t number,
                      const yard_walls *walls)
{
    const yard_walker *walker = &neighbour_set->walkers[number];
    limits all;
    begin(&all, neighbour_set->query, walker, walls);
    if (number < neighbour_set->count)
        heed_neighbours(&all, neighbour_set, number);
    yard_point preferred_velocity =
        yard_point_plus(keep_right(&all, walker->preferred_velocity), all.potentials, 1);
    return kept_off(walker->max_speed > 0 ? walls : NULL, choose(&all, preferred_velocity),
                    neighbour_set->query->time_step);
}

yard_point yard_avoid_walls(const yard_steer_query *query, const yard_walker *walker,
                            const yard_walls *walls)
{
    limits all;
    begin(&all, query, walker, walls);
    return choose(&all, walker->preferred_velocity);
}
