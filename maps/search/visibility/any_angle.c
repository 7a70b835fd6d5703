/* What the two ends can see is scanned only as far as a path of the length in hand could go, and
 * further when the search passes that length. */
#include "maps/search/visibility/any_angle.h"

#include <stdlib.h>

enum { EXPANSIONS_PER_STOP_CHECK = 64, KEPT_NODES = 1 << 20 };
enum { FIRST_DETOUR_DIVISOR = 32, DETOUR_GROWTH = 3 };

void yard_any_angle_clear(yard_any_angle *search)
{
    yard_frontier_clear(&search->frontier);
    for (int i = 0; i < 8; i++)
        free(search->unscanned[i / 4][i % 4].items);
    yard_link_ends_clear(&search->links);
    *search = (yard_any_angle){0};
}

const char *yard_any_angle_why_unsupported(const yard_nav_grid *nav)
{
    if (yard_nav_is_hex(nav))
        return "it is a hex grid";
    if (!yard_nav_is_even(nav))
        return "its free cells do not all cost the same";
    return nav->component_tree->has_fences && nav->rules.profile->traits.profile.breaches
               ? "it can breach walls"
               : NULL;
}

/* How far into a quadrant a path to `towards` can go if it is `length` long: the ellipse's radius.
 */
static double reach_into(unsigned quadrant, yard_point towards, double length)
{
    yard_point ahead = {fmax(0, towards.x * yard_step(quadrant).x),
                        fmax(0, towards.y * yard_step(quadrant).y)};
    return isinf(length) ? length
                         : (length * length - yard_dot(towards, towards)) /
                               (2 * (length - yard_length(ahead)));
}

static bool scan_around(const yard_plane_search *search, yard_any_angle *memory, yard_point point,
                        bool is_goal, double length)
{
    yard_scan *scan = &search->memory->scan;
    yard_point towards =
        yard_point_minus(yard_from_above(search, is_goal ? search->start : search->goals[0]),
                         yard_from_above(search, point));
    yard_scan_begin(scan);
    for (unsigned quadrant = YARD_SOUTH_EAST; quadrant < YARD_DIRECTIONS; quadrant += 2) {
        yard_cone_list *rest = &memory->unscanned[is_goal][quadrant / 2];
        if (search->scanned == 0) {
            rest->count = 0;
            scan->out_of_memory |=
                !YARD_PUSH(*rest, yard_whole_quadrant(search->nav, point, quadrant));
            yard_scan_ray(scan, search->nav, point, quadrant - 1);
        }
        double reach = !search->link_nodes && (is_goal || search->goal_count == 1)
                           ? reach_into(quadrant, towards, length)
                           : length;
        yard_scan_further(scan, search->graph, point, quadrant, reach, rest);
    }
    return !scan->out_of_memory;
}

static double straight_to(const yard_plane_search *search, yard_point from, size_t goal)
{
    return yard_distance(from, yard_goal_from_above(search, goal)) + yard_plane_bias(search, goal);
}

static bool join_goal(yard_plane_search *search, yard_any_angle *memory, size_t goal, double length)
{
    const yard_scan *scan = &search->memory->scan;
    if (!scan_around(search, memory, search->goals[goal], true, length))
        return false;
    for (size_t i = 0; i < scan->corners.count; i++) {
        yard_corner corner = scan->corners.items[i];
        yard_point at = yard_corner_point(corner);
        const yard_corner_page *page = yard_corner_page_for(search, corner);
        if (!page)
            return false;
        yard_corner_node *node =
            &search->memory->nodes
                 .items[page->first_node + yard_corner_slot(page->corners, corner, at) / 2];
        if (!node->goal || straight_to(search, at, goal) < straight_to(search, at, node->goal - 1))
            node->goal = (uint32_t)goal + 1;
        if (node->is_closed)
            yard_offer_end(search,
                           node->length + yard_distance(at, yard_goal_from_above(search, goal)),
                           (uint32_t)(node - search->memory->nodes.items), goal);
    }
    return true;
}

static bool join_start(const yard_plane_search *search, yard_any_angle *memory, double length)
{
    return scan_around(search, memory, search->start, false, length) &&
           yard_offer_scanned(search, yard_from_above(search, search->start), 0, YARD_FROM_START);
}

/* Only edges that turn round the corner, or go straight on, keep the path taut. */
static bool expand(yard_plane_search *search, uint32_t number)
{
    yard_frontier *memory = search->memory;
    memory->nodes.items[number].is_closed = true;
    const yard_corner_node node = memory->nodes.items[number];
    yard_point at = yard_corner_point(node.corner);
    if (node.goal)
        yard_offer_end(search,
                       node.length + yard_distance(at, yard_goal_from_above(search, node.goal - 1)),
                       number, node.goal - 1);
    const yard_corner_tile *tile = yard_corner_page_for(search, node.corner)->corners;
    const yard_corner_list *list =
        yard_corner_edges(search->graph, &memory->scan, tile, node.corner);
    if (!list)
        return false;
    yard_point before = yard_node_point(search, node.parent);
    yard_point heading = yard_point_times(yard_point_minus(at, before), list->winding);
    for (const yard_corner *edge = list->edges; edge < list->edges + list->count; edge++) {
        yard_point onwards = yard_point_minus(yard_corner_point(*edge), at);
        if (yard_cross(heading, onwards) < 0)
            break;
        if (!yard_offer_corner(search, *edge, node.length, onwards, number))
            return false;
    }
    return true;
}

/* Returns the distance to the nearest goal, or a negative one if it is told to stop. */
static double try_straight_lines(yard_plane_search *search, yard_stop stop)
{
    double straightest = INFINITY;
    for (size_t goal = 0; goal < search->goal_count; goal++) {
        if (goal % EXPANSIONS_PER_STOP_CHECK == 1 && yard_stop_asked(stop))
            return -1;
        yard_point at = search->goals[goal];
        double length =
            yard_distance(yard_from_above(search, search->start), yard_from_above(search, at));
        straightest = fmin(straightest, length + yard_plane_bias(search, goal));
        if (length + yard_plane_bias(search, goal) < search->shortest &&
            (yard_distance(search->start, at) == 0 || yard_plane_sees(search, search->start, at)))
            yard_offer_end(search, length, YARD_FROM_START, goal);
    }
    return straightest;
}

static yard_status join_ends(yard_plane_search *search, yard_any_angle *memory, double length,
                             yard_stop stop)
{
    for (size_t goal = 0; goal < search->goal_count; goal++) {
        if (goal % EXPANSIONS_PER_STOP_CHECK == 1 && yard_stop_asked(stop))
            return YARD_STOPPED;
        double least = search->link_nodes ? 0
                                          : yard_distance(yard_from_above(search, search->start),
                                                          yard_goal_from_above(search, goal));
        if (yard_end_is_better(search, least, goal) && !join_goal(search, memory, goal, length))
            return YARD_ERR_NOMEM;
    }
    bool ok = join_start(search, memory, length);
    search->scanned = length;
    return ok ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status expand_within_scans(yard_plane_search *search, yard_any_angle *memory,
                                       yard_stop stop)
{
    yard_word_heap *open = &search->memory->open;
    for (size_t expansions = 1;
         open->count > 0 &&
         open->items[0] <=
             (yard_length_key(fmin(search->shortest, search->scanned)) | YARD_NODE_MASK);
         expansions++) {
        uint32_t best = yard_word_heap_pop(open) & YARD_NODE_MASK;
        if (!search->memory->nodes.items[best].is_closed &&
            !(best < search->link_nodes
                  ? yard_link_ends_expand(&memory->links, search, best, stop)
                  : expand(search, best) &&
                        (!search->link_nodes ||
                         yard_link_ends_offer_seen(&memory->links, search, best, stop))))
            return yard_failure(stop);
        if (expansions % EXPANSIONS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
            return YARD_STOPPED;
    }
    return YARD_OK;
}

static yard_status explore(yard_plane_search *search, yard_any_angle *memory, yard_stop stop)
{
    double straightest = try_straight_lines(search, stop);
    double detour = search->goal_count == 1 ? 1 + straightest / FIRST_DETOUR_DIVISOR : INFINITY;
    yard_status status = straightest < 0 ? YARD_STOPPED : YARD_OK;
    while (status == YARD_OK && search->shortest > fmax(straightest, search->scanned)) {
        status = join_ends(search, memory, fmin(straightest + detour, search->shortest), stop);
        if (status == YARD_OK)
            status = expand_within_scans(search, memory, stop);
        detour = detour > 4 * YARD_MAX_SIDE ? INFINITY : detour * DETOUR_GROWTH;
    }
    /* A corner's best goal may have been too far from it, and another not. */
    if (status == YARD_OK && search->shortest > straightest && !isinf(search->max_length)) {
        search->scanned = 0;
        status = join_ends(search, memory, search->shortest, stop);
    }
    return status;
}

/* A search with links goes on from the one with none, if that could find a path. Its ends are
 * scanned once, since a link can lead out of any ellipse. */
static yard_status explore_links(yard_plane_search *search, yard_any_angle *memory, yard_stop stop)
{
    if (!yard_link_ends_begin(&memory->links, search, stop))
        return yard_failure(stop);
    if (search->memory->open.count == 0)
        return YARD_OK;
    if (!yard_queue_open_corners(search))
        return YARD_ERR_NOMEM;
    search->scanned = 0;
    yard_status status = join_ends(search, memory, search->shortest, stop);
    if (status == YARD_OK)
        status = expand_within_scans(search, memory, stop);
    search->scanned = 0;
    /* As in `explore`. */
    return status == YARD_OK && !isinf(search->max_length)
               ? join_ends(search, memory, search->shortest, stop)
               : status;
}

/* To a path that is traced from its end. A point at which it walks straight on is replaced, and so
 * is one that is walked to from the same place. */
static bool add_bend(const yard_plane_search *search, yard_polyline *path, yard_bend bend)
{
    const yard_bend *end = path->items + path->count;
    if (path->count == 0 || end[-1].link_edge != YARD_WALKED)
        return YARD_PUSH(*path, bend);
    const yard_point last = yard_from_above(search, end[-1].point);
    const yard_point leg = yard_point_minus(yard_from_above(search, bend.point), last);
    const yard_point next_leg =
        path->count >= 2 ? yard_point_minus(last, yard_from_above(search, end[-2].point)) : leg;
    /* A path can also come straight back, on the floor above. */
    if (yard_length(leg) == 0 || (path->count >= 2 && end[-2].link_edge == YARD_WALKED &&
                                  yard_cross(next_leg, leg) == 0 && yard_dot(next_leg, leg) >= 0))
        path->count--;
    return YARD_PUSH(*path, bend);
}

static bool trace(const yard_plane_search *search, const yard_link_ends *links, yard_polyline *path)
{
    const yard_corner_node *nodes = search->memory->nodes.items;
    path->count = 0;
    bool ok = add_bend(search, path, (yard_bend){search->goals[search->goal], YARD_WALKED});
    for (uint32_t at = search->last_node; ok && at != YARD_FROM_START; at = nodes[at].parent)
        ok = add_bend(
            search, path,
            (yard_bend){yard_node_local_point(search, at),
                        at < search->link_nodes ? links->ends.items[at].link_edge : YARD_WALKED});
    ok = ok && add_bend(search, path, (yard_bend){search->start, YARD_WALKED});
    for (size_t low = 0, high = path->count; ok && low + 1 < high; low++) {
        yard_bend bend = path->items[low];
        path->items[low] = path->items[--high];
        path->items[high] = bend;
    }
    return ok;
}

static bool needs_link(const yard_plane_search *search)
{
    const yard_nav_grid *nav = search->nav;
    if (nav->link_edges.count == 0)
        return false;
    const uint64_t own = yard_nav_component(nav, yard_cell_under(search->start));
    for (size_t i = 0; i < search->goal_count; i++)
        if (yard_nav_component(nav, yard_cell_under(search->goals[i])) == own)
            return false;
    return true;
}

yard_status yard_any_angle_find(yard_any_angle *search, const yard_corner_graph *graph,
                                yard_point from, yard_plane_goals goals, yard_stop stop,
                                yard_polyline *path)
{
    if (!YARD_EXTEND(search->frontier.page_of_tile, yard_nav_tile_count(graph->grid)))
        return YARD_ERR_NOMEM;
    yard_plane_search current = {.memory = &search->frontier,
                                 .nav = graph->grid,
                                 .graph = graph,
                                 .start = from,
                                 .goals = goals.points,
                                 .goal_count = goals.count,
                                 .bias = goals.bias,
                                 .min_bias = INFINITY,
                                 .max_length = goals.max_length,
                                 .min = {INFINITY, INFINITY},
                                 .max = {-INFINITY, -INFINITY},
                                 .shortest = INFINITY};
    if (!yard_link_ends_reserve(&current))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < goals.count; i++) {
        yard_point at = yard_goal_from_above(&current, i);
        current.min = (yard_point){fmin(current.min.x, at.x), fmin(current.min.y, at.y)};
        current.max = (yard_point){fmax(current.max.x, at.x), fmax(current.max.y, at.y)};
        current.min_bias = fmin(current.min_bias, goals.bias ? goals.bias[i] : 0);
    }
    yard_status status = needs_link(&current) ? YARD_OK : explore(&current, search, stop);
    if (status == YARD_OK && graph->grid->link_edges.count > 0)
        status = explore_links(&current, search, stop);
    if (status == YARD_OK && !isinf(current.shortest) && !trace(&current, &search->links, path))
        status = YARD_ERR_NOMEM;
    const size_t nodes = search->frontier.nodes.count;
    yard_frontier_forget(&search->frontier);
    if (nodes > KEPT_NODES || search->links.sightings.capacity > KEPT_NODES)
        yard_any_angle_clear(search);
    if (status != YARD_OK || !isinf(current.shortest))
        return status;
    return isinf(goals.max_length) ? YARD_UNREACHABLE : YARD_OVER_BUDGET;
}
