#include "maps/crowd/steer/avoidance/orca.h"

/* It allows the velocities whose component along `normal`, of length 1, is at most `max`. */
typedef struct {
    yard_point normal;
    double max;
} half_plane;

static double violation(half_plane plane, yard_point velocity)
{
    return yard_dot(plane.normal, velocity) - plane.max;
}

/* Rounding must not make planes that meet in one point or line seem to allow nothing. */
static const double slack = 1e-9;

/* The best point on the edge of planes[last] that the planes before it allow. */
static bool solve_on_edge(const half_plane *planes, size_t last, double max_speed,
                          yard_point preferred, yard_point *velocity)
{
    half_plane edge = planes[last];
    double half_chord_squared = max_speed * max_speed - edge.max * edge.max;
    if (half_chord_squared < 0)
        return false;
    yard_point foot = yard_point_times(edge.normal, edge.max);
    yard_point along = yard_point_turned(edge.normal);
    double high = sqrt(half_chord_squared);
    double low = -high;
    for (size_t i = 0; i < last; i++) {
        double slope = yard_dot(planes[i].normal, along);
        double room = slack - violation(planes[i], foot);
        if (slope == 0) {
            if (room < 0)
                return false;
            continue;
        }
        /* The slope's sign is a coin toss, so it picks a bound by arithmetic, not by a branch. */
        double side = copysign(INFINITY, slope);
        high = yard_fmin(high, yard_fmax(room / slope, -side));
        low = yard_fmax(low, yard_fmin(room / slope, -side));
    }
    if (low > high)
        return false;
    *velocity =
        yard_point_plus(foot, along, yard_fmax(low, yard_fmin(high, yard_dot(preferred, along))));
    return true;
}

/* If one more plane rules out the best point so far, the new best is on that plane's edge.
 * False, leaving *velocity alone, if they allow none. */
static bool solve(const half_plane *planes, size_t count, double max_speed, yard_point preferred,
                  yard_point *velocity)
{
    yard_point best = yard_clamp_length(preferred, max_speed);
    for (size_t i = 0; i < count; i++)
        if (violation(planes[i], best) > slack &&
            !solve_on_edge(planes, i, max_speed, preferred, &best))
            return false;
    *velocity = best;
    return true;
}

enum { MAX_HARD = 2 * (YARD_MAX_WALLS + YARD_MAX_NEIGHBOURS) };

/* On one agent's velocity; see orca.h. */
typedef struct {
    half_plane hard[MAX_HARD + YARD_MAX_NEIGHBOURS]; /* with room for the soft ones */
    half_plane soft[YARD_MAX_NEIGHBOURS];
    size_t hard_count, soft_count;
    double max_speed;
    yard_point growth;
    yard_point push; /* the velocity that would end its overlaps in one step */
} constraints;

static void add_hard(constraints *all, yard_point towards, double max, double overlap_speed)
{
    all->hard[all->hard_count++] = (half_plane){towards, yard_fmax(max, 0)};
    if (all->growth.x != 0 || all->growth.y != 0) {
        /* Growing uses up the gap as moving does. */
        yard_point closing = yard_point_plus(towards, all->growth, 1);
        all->hard[all->hard_count++] =
            (half_plane){yard_unit(closing), yard_fmax(max, 0) / yard_length(closing)};
    }
    if (overlap_speed > 0)
        all->push = yard_point_plus(all->push, towards, -overlap_speed);
}

/* Each of two agents may use half of the gap between them. */
static void keep_apart(constraints *all, yard_separation apart, double time_step)
{
    if (apart.gap < 2 * time_step * all->max_speed) {
        double max = apart.gap / (2 * time_step);
        add_hard(all, apart.towards, max, -max);
    }
}

/* The velocity obstacle: relative velocities that collide within the horizon are a cone, whose tip
 * is cut off by a disc. The plane touches that shape where it is nearest to the present relative
 * velocity, and the agent makes its share of the change. */
static half_plane orca_plane(const yard_agent_state *agent, const yard_agent_state *other,
                             yard_separation apart, double per_horizon)
{
    double radii = agent->radius + other->radius;
    double distance = yard_fmax(apart.distance, radii);
    yard_point closing = yard_point_minus(agent->velocity, other->velocity);
    yard_point to_disc =
        yard_point_minus(yard_point_times(apart.towards, distance * per_horizon), closing);
    double to_disc_length = yard_length(to_disc);
    double sine = radii / distance; /* of half the cone's angle */
    yard_point normal;
    double room;
    if (yard_dot(to_disc, apart.towards) > sine * to_disc_length) {
        normal = yard_point_times(to_disc, 1 / to_disc_length);
        room = to_disc_length - radii * per_horizon;
    } else {
        double cosine = sqrt(1 - sine * sine) * (yard_cross(apart.towards, closing) < 0 ? 1 : -1);
        normal = yard_point_plus(yard_point_times(apart.towards, sine),
                                 yard_point_turned(apart.towards), cosine);
        room = -yard_dot(normal, closing);
    }
    double share = other->max_speed > 0 ? 0.5 : 1;
    return (half_plane){normal, yard_dot(normal, agent->velocity) + share * room};
}

/* For when the list of neighbours may have left out one that it could touch in this step. */
static void keep_apart_from_all(constraints *all, const yard_crowd *crowd, size_t number)
{
    double time_step = crowd->query->time_step;
    uint32_t near[YARD_MAX_NEIGHBOURS];
    size_t count = yard_kd_tree_nearest(&crowd->tree, number, 2 * time_step * all->max_speed,
                                        YARD_MAX_NEIGHBOURS, near);
    double gap = 0;
    for (size_t i = 0; i < count; i++) {
        yard_separation apart = yard_separation_of(&crowd->states[number], &crowd->states[near[i]]);
        keep_apart(all, apart, time_step);
        gap = apart.gap;
    }
    if (count == YARD_MAX_NEIGHBOURS && gap > 0)
        all->max_speed = yard_fmin(all->max_speed, gap / (2 * time_step));
}

/* A route goes round those that cannot move, and a plan round the rest of the group. Looking ahead
 * would turn the agent off those. */
static bool has_allowed_for(const yard_agent_state *agent, const yard_agent_state *other)
{
    return other->max_speed > 0 ? agent->is_planned && agent->group == other->group
                                : agent->has_goal;
}

/* It stops at its target, so those beyond would only turn it aside. It still looks a little way
 * ahead, as the target may be moving on. */
static double horizon_of(const yard_agent_state *agent, double horizon)
{
    if (agent->to_go >= horizon * agent->max_speed ||
        (agent->preferred.x == 0 && agent->preferred.y == 0))
        return horizon;
    return yard_fmax(agent->to_go / agent->max_speed, horizon / 4);
}

static void add_neighbours(constraints *all, const yard_crowd *crowd, size_t number)
{
    const yard_steer_query *query = crowd->query;
    const yard_agent_state *agent = &crowd->states[number];
    const uint32_t *neighbours = yard_neighbours_of(crowd, number);
    size_t count = crowd->neighbour_counts[number];
    /* No agent that the list leaves out has a smaller gap than this. */
    double seen = count < query->neighbours
                      ? query->range
                      : yard_separation_of(agent, &crowd->states[neighbours[count - 1]]).gap;
    bool sees_enough = seen >= 2 * query->time_step * all->max_speed;
    double per_horizon = 1 / yard_fmax(horizon_of(agent, query->horizon), query->time_step);
    for (size_t i = 0; i < count; i++) {
        const yard_agent_state *other = &crowd->states[neighbours[i]];
        yard_separation apart = yard_separation_of(agent, other);
        if (!has_allowed_for(agent, other))
            all->soft[all->soft_count++] = orca_plane(agent, other, apart, per_horizon);
        if (sees_enough)
            keep_apart(all, apart, query->time_step);
    }
    if (!sees_enough)
        keep_apart_from_all(all, crowd, number);
}

/* The more it is hindered, the more it bears right, which also sorts crowds into lanes. It does so
 * less near its target, or it would circle that. */
static yard_point keep_right(const constraints *all, const yard_agent_state *agent)
{
    const double fading_radii = 4;
    const yard_point preferred = agent->preferred;
    double excess = 0;
    for (size_t i = 0; i < all->soft_count; i++)
        excess = yard_fmax(excess, violation(all->soft[i], preferred));
    double speed = yard_length(preferred);
    if (excess == 0 || speed == 0 || agent->is_planned)
        return preferred;
    double tangent =
        yard_fmin(excess / speed, yard_fmin(agent->to_go / (fading_radii * agent->radius), 1));
    return yard_clamp_length(yard_point_plus(preferred, yard_point_turned(preferred), tangent),
                             speed);
}

static yard_point choose(constraints *all, yard_point preferred)
{
    half_plane *soft = all->hard + all->hard_count;
    size_t count = all->hard_count + all->soft_count;
    memcpy(soft, all->soft, all->soft_count * sizeof *soft);
    yard_point velocity = {0, 0};
    if (solve(all->hard, count, all->max_speed, preferred, &velocity))
        return velocity;
    /* It cannot get out of everyone's way, so it settles for not going into it. */
    for (size_t i = 0; i < all->soft_count; i++)
        soft[i].max = yard_fmax(soft[i].max, 0);
    solve(all->hard, count, all->max_speed, preferred, &velocity);
    return velocity;
}

/* Starts with the walls. Most of the planes are never used, so they are not zeroed. */
static bool begin(constraints *all, yard_crowd *crowd, const yard_agent_state *agent)
{
    yard_walls *walls = &crowd->walls;
    all->hard_count = all->soft_count = walls->count = 0;
    all->max_speed = agent->max_speed;
    all->growth = agent->growth;
    all->push = (yard_point){0, 0};
    if (!crowd->nav)
        return true;
    const yard_nav_grid *nav = yard_agent_grid(crowd, agent);
    if (!yard_agent_is_on_free_cell(nav, agent))
        return true; /* it is on its way out of a wall */
    double step = crowd->query->time_step;
    double horizon = yard_fmax(crowd->query->wall_horizon, step);
    if (agent->max_speed * horizon > YARD_MAX_STRIDE)
        horizon = YARD_MAX_STRIDE / agent->max_speed;
    if (!yard_walls_find(walls, nav->walls, yard_agent_local(nav, agent),
                         agent->radius + agent->max_speed * horizon))
        return false;
    for (size_t i = 0; i < walls->count; i++) {
        double gap = walls->lines[i].distance - agent->radius;
        add_hard(all, walls->lines[i].normal, gap / horizon, -gap / step);
    }
    if (walls->count == YARD_MAX_WALLS)
        all->max_speed =
            yard_fmin(all->max_speed, yard_fmax(walls->reach - agent->radius, 0) / step);
    return true;
}

/* The solver's slack would let a centre that lies on a cell's border slip over it. */
static yard_point kept_off(const yard_walls *walls, yard_point velocity, double time_step)
{
    const double epsilon = 1e-7;
    for (size_t i = 0; i < walls->count; i++) {
        const yard_wall *wall = &walls->lines[i];
        double excess = yard_dot(velocity, wall->normal) - (wall->distance - epsilon) / time_step;
        if (excess > 0)
            velocity = yard_point_plus(velocity, wall->normal, -excess);
    }
    return velocity;
}

/* A velocity that is barely more than standing, in a direction that the hard planes allow. */
static yard_point creep(const constraints *all, yard_point preferred)
{
    const double speed = 10 * YARD_STANDING * all->max_speed;
    yard_point wish = yard_point_times(yard_unit(preferred), speed);
    yard_point velocity = {0, 0};
    for (int turn = 0; turn < 4 && yard_length(velocity) < speed / 5; turn++) {
        solve(all->hard, all->hard_count, speed, wish, &velocity);
        wish = yard_point_turned(wish);
    }
    return velocity;
}

bool yard_orca_velocity(yard_crowd *crowd, size_t number, yard_point *velocity)
{
    const yard_agent_state *agent = &crowd->states[number];
    constraints all;
    if (!begin(&all, crowd, agent))
        return false;
    if (number < crowd->avoider_count)
        add_neighbours(&all, crowd, number);
    *velocity = choose(&all, yard_point_plus(keep_right(&all, agent), all.push, 1));
    if (agent->is_settling && yard_length(*velocity) < 2 * YARD_STANDING * agent->max_speed)
        *velocity = creep(&all, agent->preferred);
    if (agent->max_speed > 0)
        *velocity = kept_off(&crowd->walls, *velocity, crowd->query->time_step);
    return true;
}

bool yard_orca_walls_only(yard_crowd *crowd, const yard_agent_state *agent, yard_point *velocity)
{
    constraints all;
    if (!begin(&all, crowd, agent))
        return false;
    *velocity = choose(&all, agent->preferred);
    return true;
}
