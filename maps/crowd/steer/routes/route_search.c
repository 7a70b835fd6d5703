#include "maps/crowd/steer/routes/route_search.h"

#include <stdlib.h>

#include "maps/crowd/steer/routes/detour.h"
#include "maps/nav/collider.h"

enum { FIRST_PROOF = 64, FIRST_DETOUR = 1 << 16 }; /* expansions */

static const double weight = 2;

void yard_route_search_clear(yard_route_search *shared)
{
    yard_lattice_clear(&shared->lattice);
    yard_regions_clear(&shared->regions);
    free(shared->open.items);
    free(shared->expanded.items);
    free(shared->flooded.items);
}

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
    const double by_detour =
        work->detour && !node->is_fine
            ? yard_guide_cost(work->detour, yard_lattice_place_of(work->lattice, node->cell))
            : INFINITY;
    if (!isinf(by_detour))
        return by_detour;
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
static void run_downhill(const search *work, yard_guide *guide, uint32_t from)
{
    yard_lattice *lattice = work->lattice;
    const yard_nav_grid *grid = lattice->grid;
    while (node_at(work, from)->route_stamp != work->shared->route_stamp &&
           may_go_on(work, STEP_NS)) {
        const yard_cell place = yard_lattice_place_of(lattice, node_at(work, from)->cell);
        const double own = yard_guide_cost(guide, place);
        yard_cell best = place;
        double best_step = 0;
        double min = INFINITY;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const uint32_t sum = yard_step_cost_sum(grid, place, direction);
            if (!sum)
                continue;
            const yard_cell next = yard_nav_neighbour(grid, place, direction);
            const double step = yard_lattice_step_cost(grid, sum, direction);
            const double left = yard_guide_cost(guide, next);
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
    if (!node_at(work, number)->is_fine && (work->detour || is_guided_on_own_grid(work)))
        run_downhill(work, work->detour ? work->detour : work->query->guide, number);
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
                    space->scale * (node->is_fine ? 1 : MAX_ACCESS) &&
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
    const uint32_t stamp = work->shared->route_stamp;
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
        route->is_whole =
            yard_route_can_finish(work, node->point, 0, &route->points[route->count++]);
}

/* It ends early if it aims `detour`, which is NULL if it may not. */
static yard_status run(search *work, yard_guide *detour)
{
    yard_route_search *shared = work->shared;
    const size_t max = shared->has_given_up && work->query->max_expansions > LONG_SEARCH
                           ? LONG_SEARCH
                           : work->query->max_expansions;
    shared->search_stamp++;
    shared->open.count = shared->expanded.count = 0;
    for (size_t i = 0; i < work->start_count; i++)
        relax(work, YARD_NO_NODE, work->starts[i].to, work->starts[i].cost, false);
    for (size_t next_proof = FIRST_PROOF; shared->open.count > 0;) {
        const uint32_t number = (uint32_t)yard_heap_pop(&shared->open).tie;
        yard_lattice_node *node = node_at(work, number);
        yard_point end;
        if (node->is_expanded)
            continue;
        if (node->route_stamp == shared->route_stamp ||
            yard_route_can_finish(work, node->point, 0, &end)) {
            trace(work, number);
            return YARD_OK;
        }
        node->is_expanded = true;
        work->space->is_out_of_memory |= !YARD_PUSH(shared->expanded, number);
        shared->has_given_up |= shared->expanded.count > YARD_MAX_SEARCHED_NODES;
        if (shared->expanded.count > max || !may_go_on(work, EXPANSION_NS)) {
            if (work->query->max_expansions == YARD_MAX_SEARCHED_NODES)
                yard_route_shut_in(work, false);
            return YARD_OK;
        }
        if (shared->expanded.count == next_proof) {
            if ((work->space->immobile->agents.count > 0 || next_proof >= LONG_SEARCH) &&
                yard_route_prove_shut(work))
                return YARD_OK;
            const yard_status status =
                detour && next_proof >= FIRST_DETOUR ? yard_detour_aim(work, detour) : YARD_OK;
            if (status != YARD_OK || (detour && detour->data))
                return status;
            next_proof *= 2;
        }
        expand(work, number);
    }
    yard_route_shut_in(work, work->query->radius == 0);
    return YARD_OK;
}

static yard_status run_with_any_detour(search *work)
{
    yard_guide detour = {.crowd = work->space->crowd};
    yard_status status = run(work, work->query->guide ? &detour : NULL);
    if (status == YARD_OK && detour.data) {
        work->detour = &detour;
        status = run(work, NULL);
        work->detour = NULL;
        status = detour.status >= YARD_STOPPED ? detour.status : status;
        yard_guide_close(&detour);
    }
    return status;
}

static bool is_inside(const yard_destination *a, const yard_destination *b)
{
    return !a->area && !b->area && a->target.x == b->target.x && a->target.y == b->target.y &&
           a->reach <= b->reach;
}

/* Forgets what it knows of another destination. */
static void begin(yard_route_search *shared, const yard_free_space *space, yard_point start,
                  const yard_route_query *query)
{
    if (shared->lattice.nodes.count > 2 * YARD_MAX_SEARCHED_NODES)
        shared->lattice.space.radius = 0; /* so that it starts afresh */
    const bool has_nodes = yard_lattice_begin(&shared->lattice, space, start);
    if (!has_nodes)
        yard_regions_clear(&shared->regions);
    else if (yard_destination_compare(&shared->destination, query->destination) == 0)
        return;
    shared->route_stamp += !has_nodes || !is_inside(&shared->destination, query->destination);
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
    yard_status status = YARD_OK;
    if (!query->destination->area &&
        yard_route_can_finish(&work, start, route->overlap, route->points)) {
        route->outcome = YARD_ROUTE_FOUND;
        route->count = 1;
        route->is_whole = true;
    } else {
        find_starts(&work);
        if (!yard_route_is_known_shut(&work))
            status = run_with_any_detour(&work);
    }
    if (status != YARD_OK)
        return status;
    if (query->guide && query->guide->status != YARD_OK)
        return query->guide->status;
    if (yard_stop_asked(space->crowd->stop))
        return YARD_STOPPED;
    return work.space->is_out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}
