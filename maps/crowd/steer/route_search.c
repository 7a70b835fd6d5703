#include "maps/crowd/steer/route_search.h"

#include <stdlib.h>

#include "maps/nav/collider.h"

enum {
    FIRST_FLOOD = 64,
    EXPANSION_NS = 400,
    STEP_NS = 100,
    MAX_STARTS = 4 * (YARD_DIRECTIONS + 1)
};

static const double weight = 1.5;

/* In cells, the longest way between a node and the agent or its destination. */
static const double max_access = 1.6;

typedef struct {
    yard_route_search *shared;
    yard_lattice *lattice;
    yard_free_space *space; /* the lattice's */
    const yard_route_query *query;
    yard_route *route;
    yard_point start;
    yard_lattice_edge starts[MAX_STARTS];
    size_t start_count;
} search;

void yard_route_search_clear(yard_route_search *shared)
{
    yard_lattice_clear(&shared->lattice);
    free(shared->open.items);
    free(shared->expanded.items);
    free(shared->flooded.items);
}

static yard_lattice_node *node_at(const search *work, uint32_t number)
{
    return &work->lattice->nodes.items[number];
}

/* Charges for some work. */
static bool may_go_on(const search *work, size_t ns)
{
    const yard_guide *guide = work->query->guide;
    return yard_meter(work->space->crowd->stop, ns) && !work->space->is_out_of_memory &&
           (!guide || guide->status == YARD_OK);
}

/* Whether the agent can go from a point into the destination with no more nodes, and where to. */
static bool can_finish(const search *work, yard_point point, double overlap, yard_point *end)
{
    const yard_destination *destination = work->query->destination;
    yard_free_space *space = work->space;
    *end = point;
    if (destination->area)
        return yard_guide_is_goal(work->query->guide,
                                  yard_place_at(work->query->guide->grid, point));
    const double beyond =
        yard_space_distance(space, point, destination->target) - destination->reach;
    if (beyond > max_access * space->scale) {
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

/* The links that leave a cell or, backwards, enter it. */
static yard_link_edge_span links_at(const search *work, yard_cell cell, bool is_backwards)
{
    const yard_nav_grid *grid = work->lattice->grid;
    if (!grid || grid->link_edges.count == 0)
        return (yard_link_edge_span){0, 0};
    const yard_cell place = yard_lattice_place_of(work->lattice, cell);
    return (is_backwards ? yard_link_edges_to : yard_link_edges_from)(&grid->link_edges, place);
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
static bool find_end_cells(const search *work, size_t max, yard_rect *cells, int32_t floors[2])
{
    const yard_destination *destination = work->query->destination;
    const yard_nav_grid *grid = work->lattice->grid;
    const yard_free_space *space = work->space;
    const double reach = destination->area
                             ? work->query->guide->goal.distance + 2 * space->radius + 1
                             : destination->reach / space->scale + max_access;
    if (reach * reach > (double)max)
        return false;
    *cells = destination->area
                 ? destination->area->traits.box
                 : yard_rect_of(yard_lattice_cell(work->lattice, destination->target));
    const int32_t floor = grid ? yard_floor_of(grid->floors, (yard_cell){cells->x, cells->y}) : 0;
    const bool has_ramps = grid && yard_nav_has_ramps(space->walls);
    floors[0] = has_ramps ? 0 : floor;
    floors[1] = has_ramps ? grid->floors.count : floor + 1;
    const double per_cell = grid && yard_nav_is_hex(grid) ? YARD_HEX_LINE_SPACING : 1;
    *cells = yard_rect_grown(*cells, (int32_t)(reach / per_cell) + 1);
    if (grid)
        *cells = yard_rect_overlap(yard_rect_raised(grid->floors, *cells, -floor),
                                   yard_nav_floor_cells(grid, 0));
    return yard_rect_area(*cells) * (size_t)(floors[1] - floors[0]) <= max;
}

/* Starts the flood, unless that means looking at more than `max` cells. */
static bool find_ends(const search *work, size_t max)
{
    yard_route_search *shared = work->shared;
    const yard_nav_grid *grid = work->lattice->grid;
    yard_rect cells;
    int32_t floors[2];
    if (shared->has_ends || !find_end_cells(work, max, &cells, floors))
        return shared->has_ends;
    for (int32_t floor = floors[0]; floor < floors[1]; floor++) {
        for (size_t i = 0; i < yard_rect_area(cells) && may_go_on(work, EXPANSION_NS); i++) {
            const yard_cell cell = {cells.x + (int32_t)(i % (size_t)cells.width),
                                    cells.y + (int32_t)(i / (size_t)cells.width)};
            const yard_node_span nodes = yard_lattice_nodes(
                work->lattice, grid ? yard_cell_raised(grid->floors, cell, floor) : cell);
            yard_point end;
            for (uint32_t node = nodes.first; node < nodes.end; node++)
                if (can_finish(work, node_at(work, node)->point, 0, &end))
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

/* Who is to blame. */

static const yard_agent_state *agent_near(const search *work, yard_point point)
{
    const yard_free_space *space = work->space;
    return yard_immobile_nearest(space->immobile, point,
                                 space->radius + 2 * max_access * space->scale);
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
    const yard_rect box = destination->area->traits.box;
    const yard_cell middle = {box.x + box.width / 2, box.y + box.height / 2};
    return yard_immobile_nearest(work->space->immobile,
                                 yard_plane_centre(work->lattice->grid->layout, middle), INFINITY);
}

static void shut_out(const search *work)
{
    const yard_agent_state *agent = work->shared->shut_out_by ? NULL : find_shutting_out(work);
    if (agent)
        work->shared->shut_out_by = agent->index + 1;
    work->route->outcome = YARD_ROUTE_SHUT_OUT;
    work->route->blocked_by = work->shared->shut_out_by - 1;
}

/* The agent to blame is beside the fine node from which the destination seemed nearest. */
static void shut_in(const search *work)
{
    const yard_route_search *shared = work->shared;
    yard_point nearest = work->start;
    double min = INFINITY;
    for (size_t i = 0; i < shared->expanded.count; i++) {
        const yard_lattice_node *node = node_at(work, shared->expanded.items[i]);
        if (node->is_fine && node->estimate < min) {
            min = node->estimate;
            nearest = node->point;
        }
    }
    const yard_agent_state *agent = agent_near(work, nearest);
    work->route->outcome = YARD_ROUTE_SHUT_IN;
    work->route->blocked_by = agent ? agent->index : UINT32_MAX;
    for (size_t i = 0; agent && work->query->radius == 0 && i < shared->expanded.count; i++)
        node_at(work, shared->expanded.items[i])->shut_in_by = agent->index + 1;
}

/* The search from the agent. */

static bool is_guided_on_own_grid(const search *work)
{
    return work->query->guide && work->query->guide->grid == work->lattice->grid;
}

/* Infinite if the guide knows nothing of the node. */
static double estimate_of(const search *work, const yard_lattice_node *node)
{
    const yard_route_query *query = work->query;
    const yard_nav_grid *grid = work->lattice->grid;
    if (!query->guide) {
        const yard_destination *destination = query->destination;
        const double distance = yard_space_distance(work->space, node->point, destination->target);
        return yard_fmax(distance - destination->reach, 0) *
               (grid ? grid->component_tree->cheapest : 1);
    }
    return !node->is_fine && is_guided_on_own_grid(work)
               ? yard_guide_cost(query->guide, yard_lattice_place_of(work->lattice, node->cell))
               : yard_guide_cost_from(query->guide, node->point);
}

/* Returns whether the node is new to this search, and has been opened. */
static bool relax(const search *work, uint32_t from, uint32_t to, double step, bool is_link)
{
    yard_route_search *shared = work->shared;
    const yard_route_query *query = work->query;
    yard_lattice_node *node = node_at(work, to);
    const double cost = step + (from == YARD_NO_NODE ? 0 : node_at(work, from)->cost_so_far);
    const bool is_new = node->search_stamp != shared->search_stamp;
    if (is_new ? query->radius > 0 &&
                     yard_space_distance(work->space, node->point, query->centre) > query->radius
               : cost >= node->cost_so_far)
        return false;
    if (is_new) {
        const double estimate = estimate_of(work, node);
        const double before = from == YARD_NO_NODE ? 0 : node_at(work, from)->estimate;
        node->estimate = (float)(isinf(estimate) ? before + step : estimate);
        node->search_stamp = shared->search_stamp;
        node->is_expanded = false;
    }
    node->cost_so_far = cost;
    node->parent = from;
    node->came_by_link = is_link;
    /* The bits of a positive number are in its order. */
    const double priority = cost + node->estimate * (query->is_exact ? 1 : weight);
    yard_heap_item item = {.tie = to};
    memcpy(&item.key, &priority, sizeof item.key);
    if (!node->is_expanded)
        work->space->is_out_of_memory |= !yard_heap_push(&shared->open, item);
    return is_new;
}

/* Opens the nodes down the guide's costs from one that is not fine. */
static void run_downhill(const search *work, uint32_t from)
{
    yard_lattice *lattice = work->lattice;
    const yard_nav_grid *grid = lattice->grid;
    while (node_at(work, from)->route_stamp != work->shared->stamp && may_go_on(work, STEP_NS)) {
        const yard_cell place = yard_lattice_place_of(lattice, node_at(work, from)->cell);
        const double own = yard_guide_cost(work->query->guide, place);
        yard_cell best = place;
        double best_step = 0;
        double min = INFINITY;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const uint32_t sum = yard_step_cost_sum(grid, place, direction);
            if (!sum)
                continue;
            const yard_cell next = yard_nav_neighbour(grid, place, direction);
            const double step = yard_lattice_step_cost(grid, sum, direction);
            const double left = yard_guide_cost(work->query->guide, next);
            if (left < own && step + left < min) {
                min = step + left;
                best = next;
                best_step = step;
            }
        }
        const yard_node_span next =
            yard_lattice_nodes(lattice, yard_lattice_cell_of(lattice, best));
        if (isinf(min) || next.first == next.end || node_at(work, next.first)->is_fine ||
            !relax(work, from, next.first, best_step, false))
            return;
        from = next.first;
    }
}

static void expand(const search *work, uint32_t number)
{
    yard_lattice *lattice = work->lattice;
    if (!node_at(work, number)->is_fine && is_guided_on_own_grid(work))
        run_downhill(work, number);
    yard_lattice_connect(lattice, number);
    const yard_lattice_node *node = node_at(work, number);
    for (size_t i = 0; i < node->edge_count; i++) {
        const yard_lattice_edge edge = lattice->edges.items[node->first_edge + i];
        relax(work, number, edge.to, edge.cost, false);
    }
    const yard_link_edge_span links = links_at(work, node->cell, false);
    for (uint32_t i = links.first; i < links.end; i++) {
        const yard_link_edge *link = &lattice->grid->link_edges.items[i];
        const yard_node_span ends =
            yard_lattice_nodes(lattice, yard_lattice_cell_of(lattice, link->to));
        for (uint32_t to = ends.first; to < ends.end; to++)
            relax(work, number, to, link->cost, true);
    }
}

static void add_start(search *work, uint32_t number)
{
    const yard_lattice_node *node = node_at(work, number);
    const double distance = yard_space_distance(work->space, work->start, node->point);
    work->starts[work->start_count++] =
        (yard_lattice_edge){number, (float)(distance * node->ground_cost)};
}

/* The nodes that the agent can get to from where it is. */
static void find_starts(search *work)
{
    yard_lattice *lattice = work->lattice;
    yard_free_space *space = work->space;
    yard_node_span spans[YARD_DIRECTIONS + 1];
    const size_t count =
        yard_lattice_around(lattice, yard_lattice_cell(lattice, work->start), spans);
    const double margin = 2 * space->scale;
    const bool is_among_fine =
        !lattice->grid || yard_lattice_differs_from_grid(space) ||
        yard_immobile_is_near(space->immobile, work->start, space->radius + margin);
    for (size_t i = 0; is_among_fine && i < count; i++) {
        for (uint32_t number = spans[i].first; number < spans[i].end; number++) {
            const yard_lattice_node *node = node_at(work, number);
            const yard_segment line = {work->start, node->point};
            if (yard_space_distance(space, line.from, line.to) <=
                    space->scale * (node->is_fine ? 1 : max_access) &&
                yard_space_can_pass(space, line, work->route->overlap, NULL))
                add_start(work, number);
        }
    }
    yard_cell place;
    if (work->start_count > 0 || !lattice->grid ||
        yard_find_place(lattice->grid, work->start, &place, space->crowd->stop) != YARD_OK)
        return;
    const yard_node_span own = yard_lattice_nodes(lattice, yard_lattice_cell_of(lattice, place));
    for (uint32_t number = own.first; number < own.end; number++)
        if (yard_space_can_sweep(space, (yard_segment){work->start, node_at(work, number)->point},
                                 space->radius, space->radius) ||
            !is_among_fine)
            add_start(work, number);
    work->route->starts_on_grid = !is_among_fine;
}

/* Marks the way to a node for later searches, and writes the start of the whole route. */
static void trace(const search *work, uint32_t last)
{
    const uint32_t stamp = work->shared->stamp;
    yard_route *route = work->route;
    yard_lattice_node *node = node_at(work, last);
    if (node->route_stamp != stamp) {
        node->route_stamp = stamp;
        node->next = YARD_NO_NODE;
        node->leaves_by_link = false;
    }
    for (uint32_t after = last; node->parent != YARD_NO_NODE;) {
        yard_lattice_node *before = node_at(work, node->parent);
        if (before->route_stamp != stamp) {
            before->route_stamp = stamp;
            before->next = after;
            before->leaves_by_link = node->came_by_link;
        }
        after = node->parent;
        node = before;
    }
    route->outcome = YARD_ROUTE_FOUND;
    route->starts_on_grid =
        !node->is_fine && node->next != YARD_NO_NODE && !node_at(work, node->next)->is_fine &&
        (route->starts_on_grid ||
         yard_cell_equal(node->cell, yard_lattice_cell(work->lattice, work->start)));
    for (;; node = node_at(work, node->next)) {
        route->points[route->count++] = node->point;
        if (node->leaves_by_link || node->next == YARD_NO_NODE ||
            route->count == YARD_ROUTE_POINTS - 1)
            break;
    }
    route->takes_link = node->leaves_by_link;
    if (route->takes_link)
        route->link_place = yard_lattice_place_of(work->lattice, node->cell);
    else if (node->next == YARD_NO_NODE)
        route->is_whole = can_finish(work, node->point, 0, &route->points[route->count++]);
}

static void run(search *work)
{
    yard_route_search *shared = work->shared;
    shared->search_stamp++;
    shared->open.count = shared->expanded.count = 0;
    for (size_t i = 0; i < work->start_count; i++)
        relax(work, YARD_NO_NODE, work->starts[i].to, work->starts[i].cost, false);
    for (size_t next_flood = FIRST_FLOOD; shared->open.count > 0;) {
        const uint32_t number = (uint32_t)yard_heap_pop(&shared->open).tie;
        yard_lattice_node *node = node_at(work, number);
        yard_point end;
        if (node->is_expanded)
            continue;
        if (node->route_stamp == shared->stamp || can_finish(work, node->point, 0, &end)) {
            trace(work, number);
            return;
        }
        node->is_expanded = true;
        work->space->is_out_of_memory |= !YARD_PUSH(shared->expanded, number);
        if (shared->expanded.count > work->query->max_expansions || !may_go_on(work, EXPANSION_NS))
            return;
        if (shared->expanded.count == next_flood && work->space->immobile->agents.count > 0) {
            flood_from_ends(work, next_flood / 2);
            next_flood *= 2;
            if (is_shut_out(work)) {
                shut_out(work);
                return;
            }
        }
        expand(work, number);
    }
    shut_in(work);
}

/* Forgets what it knows of another destination. */
static void begin(yard_route_search *shared, const yard_free_space *space, yard_point start,
                  const yard_route_query *query)
{
    if (shared->lattice.nodes.count > YARD_MAX_SEARCHED_NODES)
        shared->lattice.space.radius = 0;
    if (yard_lattice_begin(&shared->lattice, space, start) &&
        yard_destination_compare(&shared->destination, query->destination) == 0)
        return;
    shared->destination = *query->destination;
    shared->stamp++;
    shared->flooded.count = shared->flooded_from = shared->end_count = 0;
    shared->has_ends = false;
    shared->shut_out_by = 0;
}

static double wall_overlap(const yard_free_space *space, yard_point point)
{
    const double radius = yard_space_radius_at(space, point);
    const yard_collider disc = {space->walls, radius, .true_radius = radius};
    return space->walls ? radius - yard_collider_clearance(&disc, point) : 0;
}

yard_status yard_route_find(yard_route_search *shared, const yard_free_space *space,
                            yard_point start, const yard_route_query *query, yard_route *route)
{
    begin(shared, space, start, query);
    *route = (yard_route){YARD_ROUTE_UNKNOWN, .overlap = wall_overlap(space, start),
                          .blocked_by = UINT32_MAX};
    search work = {shared, &shared->lattice, &shared->lattice.space, query, route, .start = start};
    if (!query->destination->area && can_finish(&work, start, route->overlap, route->points)) {
        route->outcome = YARD_ROUTE_FOUND;
        route->count = 1;
        route->is_whole = true;
    } else {
        find_starts(&work);
        if (is_shut_out(&work)) {
            shut_out(&work);
        } else if (is_known_shut_in(&work)) {
            route->outcome = YARD_ROUTE_SHUT_IN;
            route->blocked_by = node_at(&work, work.starts[0].to)->shut_in_by - 1;
        } else {
            run(&work);
        }
    }
    if (query->guide && query->guide->status != YARD_OK)
        return query->guide->status;
    if (yard_stop_asked(space->crowd->stop))
        return YARD_STOPPED;
    return work.space->is_out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}
