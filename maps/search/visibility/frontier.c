#include "maps/search/visibility/frontier.h"

#include <stdlib.h>

#include "maps/nav/collider.h"

void yard_frontier_clear(yard_frontier *frontier)
{
    yard_scan_clear(&frontier->scan);
    free(frontier->page_of_tile.items);
    free(frontier->pages.items);
    free(frontier->nodes.items);
    free(frontier->open.items);
    yard_heuristic_clear(&frontier->heuristic);
    *frontier = (yard_frontier){0};
}

void yard_frontier_forget(yard_frontier *frontier)
{
    for (size_t i = 0; i < frontier->pages.count; i++)
        frontier->page_of_tile.items[frontier->pages.items[i].tile] = 0;
    frontier->pages.count = frontier->nodes.count = frontier->open.count = 0;
}

const yard_corner_page *yard_corner_page_add(const yard_plane_search *search, yard_cell tile)
{
    yard_frontier *memory = search->memory;
    yard_corner_page page = {(uint32_t)yard_nav_tile_number(search->nav, tile),
                             (uint32_t)memory->nodes.count, yard_corners_in(search->graph, tile)};
    if (!page.corners ||
        memory->nodes.count + page.corners->slot_count / 2 > (size_t)YARD_NODE_MASK + 1 ||
        !YARD_RESERVE(memory->nodes, memory->nodes.count + page.corners->slot_count / 2) ||
        !YARD_PUSH(memory->pages, page))
        return NULL;
    for (uint32_t i = 0; i < page.corners->slot_count / 2; i++)
        memory->nodes.items[memory->nodes.count++] = (yard_corner_node){.length = INFINITY};
    memory->page_of_tile.items[page.tile] = (uint32_t)memory->pages.count;
    return &memory->pages.items[memory->pages.count - 1];
}

bool yard_plane_sees(const yard_plane_search *search, yard_point from, yard_point to)
{
    /* The moves from cell to cell do not say whether it runs along a fence, or touches its end. */
    const yard_collider point = {.nav = search->nav, .tolerance = YARD_CORNER_OFFSET / 4};
    return !isinf(yard_line_measure(search->nav, from, to, UINT32_MAX).cost) &&
           (!search->nav->component_tree->has_fences ||
            yard_collider_can_sweep(&point, (yard_segment){from, to}));
}

double yard_rest_by_links(const yard_plane_search *search, yard_point from, double walked)
{
    const yard_heuristic *heuristic = &search->memory->heuristic;
    const double scale = 1.0 / YARD_FIXED_ONE / search->nav->component_tree->cheapest;
    const double least = walked * heuristic->least_share * (1 - 1e-5); /* costs were rounded */
    double min = walked;
    for (size_t i = heuristic->count; i-- > 1 && min > least;) {
        const yard_heuristic_target *target = &heuristic->targets.items[i];
        /* It was measured to a cell's centre, and a goal may be anywhere in its cell. */
        double rest = (double)target->rest * scale - 1;
        yard_point leg = {0, 0};
        if (yard_rect_area(target->box) == 1)
            leg = yard_point_minus(
                yard_from_above(search, yard_centre_of((yard_cell){target->box.x, target->box.y})),
                from);
        if (yard_leg_beats(rest, leg, min))
            min = rest + yard_length(leg);
    }
    return min > least ? min : least;
}

bool yard_queue_open_corners(const yard_plane_search *search)
{
    for (uint32_t i = search->link_nodes; i < search->memory->nodes.count; i++) {
        const yard_corner_node *node = &search->memory->nodes.items[i];
        if (!node->is_closed && node->length < search->shortest &&
            !yard_queue_node(search, i,
                             node->length + yard_rest_from(search, yard_node_point(search, i))))
            return false;
    }
    return true;
}

bool yard_offer_scanned(const yard_plane_search *search, yard_point from, double so_far,
                        uint32_t parent)
{
    const yard_scan *scan = &search->memory->scan;
    for (size_t i = 0; i < scan->corners.count; i++) {
        yard_corner corner = scan->corners.items[i];
        yard_point heading = yard_point_minus(yard_corner_point(corner), from);
        const yard_corner_page *page = yard_corner_page_for(search, corner);
        if (!page)
            return false;
        corner.slot = yard_corner_slot(page->corners, corner, heading);
        if (!yard_offer_corner(search, corner, so_far, heading, parent))
            return false;
    }
    return true;
}
