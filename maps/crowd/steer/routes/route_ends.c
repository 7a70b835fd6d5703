#include "maps/crowd/steer/routes/route_ends.h"

enum { EXPANSIONS_PER_AGENT = 32 /* take as long as its share of finding the regions */ };

bool yard_route_can_finish(const search *work, yard_point point, double overlap, yard_point *end)
{
    const yard_destination *destination = work->query->destination;
    yard_free_space *space = work->space;
    *end = point;
    if (destination->area)
        return yard_guide_is_goal(work->query->guide,
                                  yard_place_at(work->query->guide->grid, point));
    const double beyond =
        yard_space_distance(space, point, destination->target) - destination->reach;
    if (beyond > MAX_ACCESS * space->scale) {
        if (space->walls)
            return false;
        const yard_point way =
            yard_point_minus(yard_destination_entry(space, destination, point), point);
        *end = yard_point_plus(point, yard_clamp_length(way, yard_open_ground_horizon(space)), 1);
        return work->query->radius == 0 &&
               yard_space_can_sweep(space, (yard_segment){point, *end}, space->radius, 0);
    }
    if (yard_destination_holds(space, destination, point))
        return true;
    *end = yard_destination_entry(space, destination, point);
    return (yard_space_holds(space, *end) || yard_space_retract(space, end, space->scale / 4)) &&
           yard_destination_holds(space, destination, *end) &&
           yard_space_can_pass(space, (yard_segment){point, *end}, overlap, NULL);
}

/* The flood from the destination. */

static void flood(const search *work, uint32_t number)
{
    yard_route_search *shared = work->shared;
    yard_lattice_node *node = node_at(work, number);
    if (node->flood_stamp != shared->stamp)
        work->space->is_out_of_memory |= !YARD_PUSH(shared->flooded, number);
    node->flood_stamp = shared->stamp;
}

/* The cells, on floor 0, from which the agent may be able to finish. False if there are more than
 * `max` on the floors that count. */
static bool find_end_cells(const search *work, size_t max, yard_area_bounds *ends)
{
    const yard_destination *destination = work->query->destination;
    const yard_nav_grid *grid = work->lattice->grid;
    const yard_free_space *space = work->space;
    const double reach = destination->area
                             ? work->query->guide->goal.distance + 2 * space->radius + 1
                             : destination->reach / space->scale + MAX_ACCESS;
    if (reach * reach > (double)max)
        return false;
    const int32_t floor = grid ? yard_point_floor(grid, destination->target) : 0;
    const yard_cell cell =
        yard_lattice_cell(work->lattice, yard_level_point(grid, destination->target));
    *ends = destination->area ? yard_area_bounds_of(grid, destination->area)
                              : (yard_area_bounds){yard_rect_of(cell), floor, floor + 1};
    if (grid && yard_nav_has_ramps(space->walls))
        *ends = (yard_area_bounds){ends->box, 0, grid->floors.count};
    const double per_cell = grid && yard_nav_is_hex(grid) ? YARD_HEX_LINE_SPACING : 1;
    ends->box = yard_rect_grown(ends->box, (int32_t)(reach / per_cell) + 1);
    if (grid)
        ends->box = yard_rect_overlap(ends->box, yard_nav_floor_cells(grid, 0));
    return yard_rect_area(ends->box) * (size_t)(ends->end_floor - ends->first_floor) <= max;
}

/* Starts the flood, unless that means looking at more than `max` cells. */
static bool find_ends(const search *work, size_t max)
{
    yard_route_search *shared = work->shared;
    const yard_nav_grid *grid = work->lattice->grid;
    yard_area_bounds ends;
    if (shared->has_ends || !find_end_cells(work, max, &ends))
        return shared->has_ends;
    const yard_rect cells = ends.box;
    for (int32_t floor = ends.first_floor; floor < ends.end_floor; floor++) {
        for (size_t i = 0; i < yard_rect_area(cells) && may_go_on(work, EXPANSION_NS); i++) {
            const yard_cell cell = {cells.x + (int32_t)(i % (size_t)cells.width),
                                    cells.y + (int32_t)(i / (size_t)cells.width)};
            const yard_node_span nodes = yard_lattice_nodes(
                work->lattice, grid ? yard_cell_raised(grid->floors, cell, floor) : cell);
            yard_point end;
            for (uint32_t node = nodes.first; node < nodes.end; node++)
                if (yard_route_can_finish(work, node_at(work, node)->point, 0, &end))
                    flood(work, node);
        }
    }
    shared->end_count = shared->flooded.count;
    shared->has_ends = true;
    return true;
}

/* Goes on until it has been through `max` nodes in all, or through every one. */
static void flood_from_ends(const search *work, size_t max)
{
    const size_t cells_per_node = 4; /* in time */
    yard_route_search *shared = work->shared;
    yard_lattice *lattice = work->lattice;
    if (!find_ends(work, cells_per_node * max))
        return;
    while (shared->flooded_from < shared->flooded.count && shared->flooded_from < max &&
           may_go_on(work, EXPANSION_NS)) {
        const uint32_t number = shared->flooded.items[shared->flooded_from++];
        yard_lattice_connect(lattice, number);
        const yard_lattice_node *node = node_at(work, number);
        for (size_t i = 0; i < node->edge_count; i++)
            flood(work, lattice->edges.items[node->first_edge + i].to);
        const yard_link_edge_span links = links_at(work, node->cell, true);
        for (uint32_t i = links.first; i < links.end; i++) {
            const yard_link_edges *all = &lattice->grid->link_edges;
            const yard_node_span before = yard_lattice_nodes(
                lattice, yard_lattice_cell_of(lattice, all->items[all->by_end[i]].from));
            for (uint32_t from = before.first; from < before.end; from++)
                flood(work, from);
        }
    }
}

static bool is_shut_out(const search *work)
{
    const yard_route_search *shared = work->shared;
    bool is_shut = shared->has_ends && shared->flooded_from == shared->flooded.count;
    for (size_t i = 0; is_shut && i < work->start_count; i++)
        is_shut = node_at(work, work->starts[i].to)->flood_stamp != shared->stamp;
    return is_shut;
}

/* Whether an earlier search has been everywhere that the agent can go, and that is at no end. */
static bool is_known_shut_in(const search *work)
{
    const size_t max_cells = 1 << 14;
    const yard_route_search *shared = work->shared;
    bool is_shut = work->start_count > 0;
    for (size_t i = 0; is_shut && i < work->start_count; i++)
        is_shut = node_at(work, work->starts[i].to)->shut_in_by;
    is_shut = is_shut && find_ends(work, max_cells);
    for (size_t i = 0; is_shut && i < shared->end_count; i++)
        is_shut = !node_at(work, shared->flooded.items[i])->shut_in_by;
    return is_shut;
}

/* Whether the regions have been found, and show that there is no way. */
static bool is_in_other_region(const search *work)
{
    yard_route_search *shared = work->shared;
    if (!shared->regions.is_found || !find_ends(work, YARD_MAX_SEARCHED_NODES))
        return false;
    yard_meter_only(work->space->crowd->stop, shared->end_count * STEP_NS);
    for (size_t i = 0; i < work->start_count; i++) {
        const uint32_t start = work->starts[i].to;
        if (i > 0 &&
            yard_regions_join(&shared->regions, work->lattice, start, work->starts[i - 1].to))
            continue;
        for (size_t end = 0; end < shared->end_count; end++)
            if (yard_regions_join(&shared->regions, work->lattice, start,
                                  shared->flooded.items[end]))
                return false;
    }
    return true;
}

/* Finds them once a search has taken about as long as that does. */
static void look_for_regions(const search *work)
{
    yard_route_search *shared = work->shared;
    const size_t due = LONG_SEARCH + EXPANSIONS_PER_AGENT * work->space->immobile->agents.count;
    if (!shared->regions.is_found && shared->expanded.count >= due && work->lattice->grid &&
        !yard_lattice_differs_from_grid(work->space))
        work->space->is_out_of_memory |=
            yard_regions_find(&shared->regions, work->lattice) != YARD_OK;
}

/* Who is to blame. */

static const yard_agent_state *agent_near(const search *work, yard_point point)
{
    const yard_free_space *space = work->space;
    return yard_immobile_nearest(space->immobile, point,
                                 space->radius + 2 * MAX_ACCESS * space->scale);
}

/* Whether the ground just behind an agent, as seen from a point, is free but not flooded. */
static bool divides(const search *work, const yard_agent_state *agent, yard_point point)
{
    const yard_free_space *space = work->space;
    const yard_point centre = yard_space_position(space, agent);
    const yard_point behind =
        yard_space_moved(space, centre,
                         yard_point_times(yard_unit(yard_space_offset(space, point, centre)),
                                          agent->radius + space->radius + space->scale / 2));
    if (space->walls && isinf(yard_line_measure(space->walls, centre, behind, UINT32_MAX).cost))
        return false;
    const yard_node_span nodes =
        yard_lattice_nodes(work->lattice, yard_lattice_cell(work->lattice, behind));
    return nodes.first == nodes.end ||
           node_at(work, nodes.first)->flood_stamp != work->shared->stamp;
}

/* One at the edge of the flood, on the agent's side; or one in the destination if there is none. */
static const yard_agent_state *find_shutting_out(const search *work)
{
    const yard_route_search *shared = work->shared;
    const yard_destination *destination = work->query->destination;
    const yard_agent_state *best = NULL;
    double min = INFINITY;
    for (size_t i = 0; i < shared->flooded.count && may_go_on(work, STEP_NS); i++) {
        const yard_lattice_node node = *node_at(work, shared->flooded.items[i]);
        const double distance = yard_space_distance(work->space, node.point, work->start);
        const yard_agent_state *agent =
            node.is_fine && distance < min ? agent_near(work, node.point) : NULL;
        if (agent && divides(work, agent, node.point)) {
            min = distance;
            best = agent;
        } else if (!best) {
            best = agent;
        }
    }
    if (best || shared->flooded.count > 0)
        return best;
    if (!destination->area)
        return agent_near(work, destination->nearest);
    const yard_nav_grid *grid = work->lattice->grid;
    const yard_point middle =
        yard_point_raised(grid, yard_destination_extent(work->space, destination).centre,
                          yard_area_bounds_of(grid, destination->area).first_floor);
    return yard_immobile_nearest(work->space->immobile, middle, INFINITY);
}

static void shut_out(const search *work)
{
    const yard_agent_state *agent = work->shared->shut_out_by ? NULL : find_shutting_out(work);
    if (agent)
        work->shared->shut_out_by = agent->index + 1;
    work->route->outcome = YARD_ROUTE_SHUT_OUT;
    work->route->blocked_by = work->shared->shut_out_by - 1;
}

void yard_route_shut_in(const search *work, bool has_been_everywhere)
{
    const yard_route_search *shared = work->shared;
    const yard_agent_state *agent = NULL;
    double min = INFINITY;
    for (size_t i = 0; i < shared->expanded.count; i++) {
        const yard_lattice_node *node = node_at(work, shared->expanded.items[i]);
        /* A node can be fine for a wall's sake. */
        const yard_agent_state *near =
            node->is_fine && node->estimate < min ? agent_near(work, node->point) : NULL;
        if (near) {
            min = node->estimate;
            agent = near;
        }
    }
    agent = agent ? agent : agent_near(work, work->start);
    work->route->outcome = YARD_ROUTE_SHUT_IN;
    work->route->blocked_by = agent ? agent->index : UINT32_MAX;
    for (size_t i = 0; agent && has_been_everywhere && i < shared->expanded.count; i++)
        node_at(work, shared->expanded.items[i])->shut_in_by = agent->index + 1;
}

bool yard_route_is_known_shut(const search *work)
{
    if (is_shut_out(work)) {
        shut_out(work);
    } else if (is_known_shut_in(work)) {
        work->route->outcome = YARD_ROUTE_SHUT_IN;
        work->route->blocked_by = node_at(work, work->starts[0].to)->shut_in_by - 1;
    }
    return work->route->outcome != YARD_ROUTE_UNKNOWN;
}

bool yard_route_prove_shut(const search *work)
{
    flood_from_ends(work, work->shared->expanded.count / 4);
    if (is_shut_out(work)) {
        shut_out(work);
        return true;
    }
    look_for_regions(work);
    if (is_in_other_region(work))
        yard_route_shut_in(work, false);
    return work->route->outcome != YARD_ROUTE_UNKNOWN;
}
