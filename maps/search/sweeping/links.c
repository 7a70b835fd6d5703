/* Links in a fast sweep. */
#include "maps/search/sweeping/internal.h"

enum { LINK_NS = 30 };

uint32_t yard_sweeping_least_by_links(const yard_sweeping *sweeping, yard_cell cell, int64_t steps)
{
    const yard_heuristic *heuristic = &sweeping->from_target;
    if (sweeping->links.count == 0 || !sweeping->target.bound || heuristic->count == 1)
        return YARD_LABEL_FAR;
    const yard_heuristic_span links = {1, (uint32_t)heuristic->count - 1};
    int64_t least = yard_heuristic_estimate(heuristic, sweeping->nav, links, cell);
    int64_t walk =
        yard_heuristic_estimate(heuristic, sweeping->nav, (yard_heuristic_span){0, 1}, cell);
    int64_t share = (int64_t)((double)walk * heuristic->least_share);
    least = (share > least ? share : least) / YARD_FINE_FIXED_COST -
            steps * YARD_FINE_STRAIGHT * sweeping->nav->component_tree->cheapest;
    return (uint32_t)(least < 0 ? 0 : least < YARD_LABEL_FAR ? least : YARD_LABEL_FAR);
}

bool yard_sweeping_take_links(yard_sweeping *sweeping, yard_cell source, yard_stop stop)
{
    const yard_link_edges *edges = &sweeping->nav->link_edges;
    if (!YARD_RESERVE(sweeping->links, edges->count))
        return false;
    for (uint32_t i = 0; i < edges->count; i++) {
        yard_sweeping_tile *tile = yard_sweeping_touch(sweeping, yard_tile_of(edges->items[i].to));
        if (!tile)
            return false;
        sweeping->links.items[i] = (yard_sweeping_link){tile->first_exit, YARD_FAR};
        tile->first_exit = i + 1;
    }
    sweeping->links.count = edges->count;
    const yard_heuristic_links links = {YARD_SOME_LINK_TARGETS, source, .is_reversed = true};
    return !sweeping->target.bound ||
           yard_heuristic_begin_box(&sweeping->from_target, sweeping->nav,
                                    yard_rect_of(sweeping->target.cell), links, stop);
}

/* For units that pay on entry, a label counts half of its own cell, which a link does not charge.
 */
static int64_t own_share(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_nav_charges_entry(nav) ? yard_nav_cost(nav, cell) * YARD_FINE_STRAIGHT / 2 : 0;
}

/* Only a lower distance is taken, so that links of no cost make no loop. */
bool yard_sweeping_pass_links(yard_sweeping *sweeping, uint32_t first_exit, yard_stop stop)
{
    const yard_nav_grid *nav = sweeping->nav;
    for (uint32_t i = first_exit; i; i = sweeping->links.items[i - 1].next_exit) {
        const yard_link_edge *edge = &nav->link_edges.items[i - 1];
        uint32_t label = yard_sweeping_label(sweeping, edge->to);
        if (!yard_meter(stop, LINK_NS))
            return false;
        if (label >= YARD_LABEL_FAR)
            continue;
        int64_t offered = yard_label_distance(label) + own_share(nav, edge->from) -
                          own_share(nav, edge->to) +
                          yard_link_edge_fixed_cost(edge) / YARD_FINE_FIXED_COST;
        if (offered >= yard_label_distance(yard_sweeping_label(sweeping, edge->from)))
            continue;
        if (offered >= YARD_MAX_SWEPT_LABEL >> YARD_LABEL_SHIFT) {
            sweeping->has_skipped_link = true;
            continue;
        }
        uint32_t distance = (uint32_t)offered;
        sweeping->links.items[i - 1].distance = distance;
        uint32_t due =
            sweeping->target.bound
                ? yard_sweeping_estimate(sweeping, distance << YARD_LABEL_SHIFT, edge->from)
                : distance;
        if (!yard_sweeping_add_biased(sweeping, edge->from, distance, due))
            return false;
    }
    return true;
}

bool yard_sweeping_takes(const yard_sweeping *sweeping, uint32_t edge)
{
    const uint32_t distance = sweeping->links.items[edge].distance;
    const yard_cell entry = sweeping->nav->link_edges.items[edge].from;
    return distance != YARD_FAR &&
           distance == yard_label_distance(yard_sweeping_label(sweeping, entry));
}

bool yard_sweeping_link_from(const yard_sweeping *sweeping, yard_cell cell, uint32_t *edge)
{
    if (sweeping->links.count == 0)
        return false;
    const yard_link_edge_span leaving = yard_link_edges_from(&sweeping->nav->link_edges, cell);
    for (*edge = leaving.first; *edge < leaving.end; ++*edge)
        if (yard_sweeping_takes(sweeping, *edge))
            return true;
    return false;
}
