#include "maps/crowd/steer/routes/immobile.h"

#include <stdlib.h>

#include "maps/search/floor_distance.h"

enum { LEAF_NS = 100 };

bool yard_immobile_find(yard_immobile *immobile, const yard_crowd *crowd)
{
    yard_immobile_clear(immobile);
    *immobile = (yard_immobile){crowd->nav, .min_radius = INFINITY};
    for (size_t i = 0; i < crowd->query->agent_count; i++) {
        const yard_agent_state *state = &crowd->states[i];
        if (state->max_speed > 0 || !state->avoids ||
            (crowd->nav && !yard_agent_is_on_free_cell(yard_agent_grid(crowd, state), state)))
            continue;
        if (!YARD_PUSH(immobile->agents, *state))
            return false;
        immobile->min_radius = yard_fmin(immobile->min_radius, state->radius);
        immobile->sum_of_radii += state->radius;
    }
    immobile->stop = crowd->stop;
    return immobile->agents.count == 0 ||
           yard_kd_tree_build(&immobile->tree, immobile->agents.items, immobile->agents.count,
                              crowd->stop);
}

void yard_immobile_clear(yard_immobile *immobile)
{
    free(immobile->agents.items);
    yard_kd_tree_clear(&immobile->tree);
}

typedef struct {
    const yard_immobile *immobile;
    yard_segment line, level; /* the second is on floor 0 */
    yard_point low, high;     /* around that */
    yard_point across;        /* of length 1, or 0 for a point */
    double reach;
    yard_immobile_visitor *visit;
    void *context;
} sweep;

/* By the separating axes of a box and a line. */
static bool may_meet(const sweep *work, const yard_kd_node *node)
{
    const double reach = work->reach + node->widest;
    if (node->low.x - work->high.x >= reach || work->low.x - node->high.x >= reach ||
        node->low.y - work->high.y >= reach || work->low.y - node->high.y >= reach)
        return false;
    const yard_point half = yard_point_times(yard_point_minus(node->high, node->low), 0.5);
    const yard_point middle =
        yard_point_minus(yard_point_plus(node->low, half, 1), work->level.from);
    return fabs(yard_dot(middle, work->across)) <
           reach + fabs(half.x * work->across.x) + fabs(half.y * work->across.y);
}

/* Whether the agent is on the line's floor, or across a ramp from it, where they are nearest. */
static bool shares_surface(const sweep *work, const yard_agent_state *agent)
{
    const yard_nav_grid *nav = work->immobile->nav;
    if (!nav || nav->floors.count == 1)
        return true;
    const yard_point along = yard_point_minus(work->level.to, work->level.from);
    const double ahead = yard_dot(yard_point_minus(agent->position, work->level.from), along);
    const yard_point nearest =
        ahead > 0 ? yard_line_point_at(nav->walls, work->line,
                                       yard_fmin(ahead / yard_dot(along, along), 1))
                  : work->line.from;
    return yard_points_in_range(nav->walls, nearest, yard_agent_local(nav, agent));
}

static bool visit_node(const sweep *work, uint32_t number)
{
    const yard_kd_node *node = &work->immobile->tree.nodes.items[number];
    if (!may_meet(work, node))
        return true;
    if (node->first_child)
        return visit_node(work, node->first_child) && visit_node(work, node->first_child + 1);
    yard_meter_only(work->immobile->stop, LEAF_NS);
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        const yard_agent_state *agent = &work->immobile->agents.items[i];
        const double square = yard_segment_gap(work->level, agent->position);
        const double reach = work->reach + agent->radius;
        if (square < reach * reach && shares_surface(work, agent) &&
            !(work->visit &&
              work->visit(work->context, agent, yard_point_minus(agent->position, work->level.from),
                          sqrt(square) - agent->radius)))
            return false;
    }
    return true;
}

bool yard_immobile_each(const yard_immobile *immobile, yard_segment line, double reach,
                        yard_immobile_visitor *visit, void *context)
{
    if (immobile->agents.count == 0)
        return true;
    const yard_point from = yard_level_point(immobile->nav, line.from);
    const yard_point to = yard_level_point(immobile->nav, line.to);
    const bool is_point = from.x == to.x && from.y == to.y;
    const sweep work = {immobile,
                        line,
                        {from, to},
                        {yard_fmin(from.x, to.x), yard_fmin(from.y, to.y)},
                        {yard_fmax(from.x, to.x), yard_fmax(from.y, to.y)},
                        is_point ? (yard_point){0, 0}
                                 : yard_point_turned(yard_unit(yard_point_minus(to, from))),
                        reach,
                        visit,
                        context};
    return visit_node(&work, 0);
}

typedef struct {
    const yard_agent_state *agent;
    double distance;
} nearest_agent;

static bool keep_nearest(void *context, const yard_agent_state *agent, yard_point offset,
                         double distance)
{
    (void)offset;
    nearest_agent *best = context;
    if (distance < best->distance)
        *best = (nearest_agent){agent, distance};
    return true;
}

const yard_agent_state *yard_immobile_nearest(const yard_immobile *immobile, yard_point point,
                                              double reach)
{
    nearest_agent best = {NULL, INFINITY};
    yard_immobile_each(immobile, (yard_segment){point, point}, reach, keep_nearest, &best);
    return best.agent;
}
