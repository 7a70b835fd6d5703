#include "maps/search/visibility/link_ends.h"

#include <stdlib.h>

enum { PAIR_NS = 5, ESTIMATE_NS = 150, LINE_CELL_NS = 5, SCAN_NS = 5000, CORNER_NS = 200 };

void yard_link_ends_clear(yard_link_ends *links)
{
    free(links->ends.items);
    free(links->sources.items);
    free(links->sightings.items);
    free(links->first_sighting.items);
    free(links->unscanned.items);
    *links = (yard_link_ends){0};
}

/* The length of a walk that costs as much. */
static double length_of(const yard_plane_search *search, const yard_link_edge *edge)
{
    return edge->cost / search->nav->component_tree->cheapest;
}

/* No path that is longer than this is wanted. */
static double limit_of(const yard_plane_search *search)
{
    return fmin(search->shortest, search->max_length + 1);
}

static yard_point centre_from_above(const yard_plane_search *search, yard_cell cell)
{
    return yard_centre_of(yard_cell_on_floor(search->nav->floors, cell, 0));
}

static uint32_t exit_of(const yard_link_edges *edges, yard_cell cell)
{
    yard_link_edge_span leaving = yard_link_edges_from(edges, cell);
    return leaving.first < leaving.end ? leaving.first
                                       : edges->count + yard_link_edges_to(edges, cell).first;
}

static bool leaves_entry(const yard_link_edges *edges, uint32_t entry, uint32_t edge)
{
    return edge < edges->count &&
           yard_cell_equal(edges->items[edge].from, edges->items[entry].from);
}

static double rest_of(yard_link_ends *links, const yard_plane_search *search, uint32_t entry,
                      yard_stop stop)
{
    const yard_link_edges *edges = &search->nav->link_edges;
    yard_link_end *end = &links->ends.items[entry];
    if (end->rest >= 0)
        return end->rest;
    end->rest = INFINITY;
    for (uint32_t i = entry; leaves_entry(edges, entry, i); i++) {
        yard_meter_only(stop, ESTIMATE_NS);
        end->rest = fmin(end->rest,
                         length_of(search, &edges->items[i]) +
                             yard_rest_from(search, centre_from_above(search, edges->items[i].to)));
    }
    return end->rest;
}

/* A straight walk that is known to be clear. */
static bool offer_entry(yard_link_ends *links, const yard_plane_search *search, uint32_t entry,
                        uint32_t parent, double so_far, yard_stop stop)
{
    yard_corner_node *node = &search->memory->nodes.items[entry];
    yard_point leg =
        yard_point_minus(yard_node_point(search, entry), yard_node_point(search, parent));
    if (!yard_leg_beats(so_far, leg, node->length))
        return true;
    *node = (yard_corner_node){so_far + yard_length(leg), parent, .corner = node->corner};
    links->ends.items[entry].link_edge = YARD_WALKED;
    return yard_queue_node(search, entry, node->length + rest_of(links, search, entry, stop));
}

static bool sees(const yard_plane_search *search, const yard_walk_source *source, yard_point local,
                 yard_stop stop)
{
    if (!yard_rect_holds(source->seen, yard_cell_under(yard_from_above(search, local))))
        return false;
    const yard_point from = yard_node_local_point(search, source->node);
    yard_meter_only(stop, (size_t)yard_distance(source->point, yard_from_above(search, local)) *
                              LINE_CELL_NS);
    return yard_distance(from, local) == 0 || yard_plane_sees(search, from, local);
}

static bool scan_from(yard_link_ends *links, const yard_plane_search *search, uint32_t node,
                      double radius, yard_stop stop)
{
    yard_scan *scan = &search->memory->scan;
    const yard_point centre = yard_node_local_point(search, node);
    yard_scan_begin(scan);
    for (unsigned quadrant = YARD_SOUTH_EAST; quadrant < YARD_DIRECTIONS; quadrant += 2) {
        links->unscanned.count = 0;
        if (!YARD_PUSH(links->unscanned, yard_whole_quadrant(search->nav, centre, quadrant)))
            return false;
        yard_scan_further(scan, search->graph, centre, quadrant, fmax(radius, 0),
                          &links->unscanned);
    }
    return !scan->out_of_memory && yard_meter(stop, SCAN_NS + scan->corners.count * CORNER_NS);
}

/* Queues the approaches that it shortens. */
static bool add_source(yard_link_ends *links, const yard_plane_search *search,
                       yard_walk_source source, yard_stop stop)
{
    const yard_link_edges *edges = &search->nav->link_edges;
    const uint64_t component = yard_nav_component(
        search->nav, yard_cell_under(yard_node_local_point(search, source.node)));
    const double limit = limit_of(search);
    yard_corner_node *entries = search->memory->nodes.items;
    yard_corner_node *approaches = entries + 2 * (size_t)edges->count;
    for (uint32_t i = 0; i < edges->count; i++) {
        const yard_link_edge *edge = &edges->items[i];
        yard_point leg = yard_point_minus(centre_from_above(search, edge->from), source.point);
        double known =
            entries[i].length < approaches[i].length ? entries[i].length : approaches[i].length;
        if (!yard_leg_beats(source.length, leg, known < limit ? known : limit) ||
            edge->from_component != component || (i > 0 && leaves_entry(edges, i - 1, i)) ||
            (links->ends.items[i].is_joined &&
             !yard_rect_holds(source.seen, yard_cell_on_floor(search->nav->floors, edge->from, 0))))
            continue;
        approaches[i] = (yard_corner_node){source.length + yard_length(leg),
                                           .parent = (uint32_t)links->sources.count};
        if (!yard_queue_node(search, 2 * edges->count + i,
                             approaches[i].length + rest_of(links, search, i, stop)))
            return false;
    }
    return YARD_PUSH(links->sources, source) && yard_meter(stop, (size_t)edges->count * PAIR_NS);
}

static bool join_corners(yard_link_ends *links, const yard_plane_search *search, uint32_t entry,
                         yard_stop stop)
{
    const yard_scan *scan = &search->memory->scan;
    const yard_point centre = yard_node_point(search, entry);
    links->ends.items[entry].is_joined = true;
    if (!scan_from(links, search, entry,
                   fmin(search->memory->nodes.items[entry].length,
                        limit_of(search) - rest_of(links, search, entry, stop)),
                   stop))
        return false;
    for (size_t i = 0; i < scan->corners.count; i++) {
        const yard_corner corner = scan->corners.items[i];
        const yard_corner_page *page = yard_corner_page_for(search, corner);
        if (!page || !YARD_RESERVE(links->first_sighting, search->memory->nodes.count))
            return false;
        while (links->first_sighting.count < search->memory->nodes.count)
            links->first_sighting.items[links->first_sighting.count++] = 0;
        uint32_t number = page->first_node + yard_corner_slot(page->corners, corner, centre) / 2;
        uint32_t *first = &links->first_sighting.items[number];
        if (!YARD_PUSH(links->sightings, (yard_sighting){entry, *first}))
            return false;
        *first = (uint32_t)links->sightings.count;
        double length = search->memory->nodes.items[number].length;
        if (!isinf(length) && !offer_entry(links, search, entry, number, length, stop))
            return false;
    }
    return true;
}

static bool try_source(yard_link_ends *links, const yard_plane_search *search, uint32_t entry,
                       const yard_walk_source *source, yard_stop stop)
{
    const yard_point centre = yard_node_point(search, entry);
    return !yard_leg_beats(source->length, yard_point_minus(centre, source->point),
                           search->memory->nodes.items[entry].length) ||
           !sees(search, source, yard_node_local_point(search, entry), stop) ||
           offer_entry(links, search, entry, source->node, source->length, stop);
}

/* The most promising source is tried first, as it may spare the lines from all others. */
static bool approach(yard_link_ends *links, const yard_plane_search *search, uint32_t number,
                     yard_stop stop)
{
    const uint32_t entry = number - 2 * search->nav->link_edges.count;
    yard_corner_node *nodes = search->memory->nodes.items;
    const uint32_t best = nodes[number].parent;
    const double least = nodes[number].length;
    yard_link_end *end = &links->ends.items[entry];
    nodes[number].length = INFINITY;
    if (least >= nodes[entry].length)
        return true;
    if (!try_source(links, search, entry, &links->sources.items[best], stop))
        return false;
    /* No way round a corner beats the straight line from the best source. */
    bool is_clear = nodes[entry].length <= least;
    if (!is_clear && !end->is_joined && !join_corners(links, search, entry, stop))
        return false;
    const uint32_t first = end->tried;
    end->tried = (uint32_t)links->sources.count;
    for (uint32_t i = end->tried; !is_clear && i-- > first;)
        if (i != best && !try_source(links, search, entry, &links->sources.items[i], stop))
            return false;
    return yard_meter(stop, (size_t)(end->tried - first) * PAIR_NS);
}

static bool take_links(yard_link_ends *links, const yard_plane_search *search, uint32_t entry,
                       yard_stop stop)
{
    const yard_link_edges *edges = &search->nav->link_edges;
    yard_corner_node *nodes = search->memory->nodes.items;
    for (uint32_t i = entry; leaves_entry(edges, entry, i); i++) {
        const yard_cell cell = edges->items[i].to;
        const uint32_t exit = exit_of(edges, cell);
        const double length = nodes[entry].length + length_of(search, &edges->items[i]);
        if (!yard_meter(stop, ESTIMATE_NS))
            return false;
        if (length >= nodes[exit].length * (1 - 1e-13))
            continue;
        nodes[exit] =
            (yard_corner_node){length, entry, .corner = yard_corner_at(search->nav, cell, 0)};
        links->ends.items[exit].link_edge = i;
        if (!yard_queue_node(search, exit,
                             length + yard_rest_from(search, centre_from_above(search, cell))))
            return false;
    }
    return true;
}

static bool walk_from_exit(yard_link_ends *links, yard_plane_search *search, uint32_t exit,
                           yard_stop stop)
{
    yard_walk_source source = {yard_node_point(search, exit),
                               search->memory->nodes.items[exit].length, .node = exit};
    if (!scan_from(links, search, exit, limit_of(search) - source.length, stop) ||
        !yard_offer_scanned(search, source.point, source.length, exit))
        return false;
    source.seen = search->memory->scan.seen;
    for (size_t goal = 0; goal < search->goal_count; goal++) {
        double length =
            source.length + yard_distance(source.point, yard_goal_from_above(search, goal));
        if (yard_end_is_better(search, length, goal) &&
            sees(search, &source, search->goals[goal], stop))
            yard_offer_end(search, length, exit, goal);
        if (!yard_meter(stop, PAIR_NS))
            return false;
    }
    return add_source(links, search, source, stop);
}

bool yard_link_ends_expand(yard_link_ends *links, yard_plane_search *search, uint32_t number,
                           yard_stop stop)
{
    const uint32_t count = search->nav->link_edges.count;
    search->memory->nodes.items[number].is_closed = true;
    if (number >= 2 * count)
        return approach(links, search, number, stop);
    return (number >= count || take_links(links, search, number, stop)) &&
           (links->ends.items[number].link_edge == YARD_WALKED ||
            walk_from_exit(links, search, number, stop));
}

bool yard_link_ends_offer_seen(yard_link_ends *links, const yard_plane_search *search,
                               uint32_t corner, yard_stop stop)
{
    const double length = search->memory->nodes.items[corner].length;
    for (uint32_t i = corner < links->first_sighting.count ? links->first_sighting.items[corner]
                                                           : 0;
         i; i = links->sightings.items[i - 1].next)
        if (!offer_entry(links, search, links->sightings.items[i - 1].entry, corner, length,
                         stop) ||
            !yard_meter(stop, PAIR_NS))
            return false;
    return true;
}

bool yard_link_ends_reserve(const yard_plane_search *search)
{
    const size_t count = 3 * (size_t)search->nav->link_edges.count;
    if (!YARD_RESERVE(search->memory->nodes, count))
        return false;
    search->memory->nodes.count = count;
    return true;
}

bool yard_link_ends_begin(yard_link_ends *links, yard_plane_search *search, yard_stop stop)
{
    const yard_link_edges *edges = &search->nav->link_edges;
    yard_frontier *memory = search->memory;
    const yard_rect goals = yard_rect_around(yard_rect_of(yard_cell_under(search->min)),
                                             yard_rect_of(yard_cell_under(search->max)));
    const yard_heuristic_links bounds = {YARD_SOME_LINK_TARGETS, yard_cell_under(search->start),
                                         .is_in_plane = true};
    search->link_nodes = 3 * edges->count;
    if (!YARD_RESERVE(links->ends, 2 * (size_t)edges->count) ||
        !yard_heuristic_begin_box(&memory->heuristic, search->nav, goals, bounds, stop))
        return false;
    memory->open.count = 0;
    for (uint32_t i = 0; i < search->link_nodes; i++)
        memory->nodes.items[i] = (yard_corner_node){.length = INFINITY};
    for (uint32_t i = 0; i < 2 * edges->count; i++)
        links->ends.items[i] = (yard_link_end){.rest = -1, .link_edge = YARD_WALKED};
    for (uint32_t i = 0; i < edges->count; i++)
        memory->nodes.items[i].corner = yard_corner_at(search->nav, edges->items[i].from, 0);
    links->sources.count = links->sightings.count = links->first_sighting.count = 0;
    return add_source(links, search,
                      (yard_walk_source){yard_from_above(search, search->start), 0,
                                         yard_nav_cells(search->nav), YARD_FROM_START},
                      stop);
}
