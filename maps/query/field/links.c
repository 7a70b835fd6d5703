/* A link never costs 0, so its exit ends up strictly nearer than its entry, and following the
 * field cannot circle. That needs the potentials to offer every walk that the link graph has.
 * One that winds far on uneven ground may be missing, and the field is then solved exactly. */
#include "maps/query/field/links.h"

#include <stdlib.h>

#include "maps/hierarchy/link_search.h"

enum { LABEL_NS = 1000 };

static yard_status extend_to_ends(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                                  yard_stop stop)
{
    const yard_link_edges *edges = &hierarchy->grid->link_edges;
    yard_tile_list tiles = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < hierarchy->links.remaining_count; i++) {
        const yard_link_edge *edge = &edges->items[hierarchy->links.remaining[i]];
        ok = yard_list_tiles_with(&tiles, edge->from) && yard_list_tiles_with(&tiles, edge->to);
    }
    yard_status status =
        ok ? yard_potentials_extend(potentials, hierarchy,
                                    (yard_tile_span){tiles.items, tiles.count}, stop)
           : YARD_ERR_NOMEM;
    free(tiles.items);
    return status;
}

static uint32_t distance_from(const yard_potentials *potentials, const yard_hierarchy *hierarchy,
                              yard_cell cell)
{
    uint32_t distance = yard_label_distance(yard_potentials_label(potentials, hierarchy, cell));
    return distance == YARD_FAR ? YARD_FAR : distance - yard_entry_units(hierarchy->grid, cell);
}

typedef YARD_ARRAY(yard_seed) seed_list;

/* Lists a seed for each link edge that beats walking from its entry, and sets its distance. */
static yard_status settle(const yard_potentials *potentials, yard_link_search *search,
                          seed_list *seeds, uint32_t *by_link)
{
    const yard_link_graph *graph = search->graph;
    const yard_hierarchy *hierarchy = graph->hierarchy;
    for (size_t i = 0; i < graph->clusters.count; i++) {
        const yard_link_cluster *part = &graph->clusters.items[i];
        for (uint32_t slot = part->first_slot; slot < part->first_slot + part->node_count; slot++) {
            yard_link_search_offer(search, slot,
                                   distance_from(potentials, hierarchy, graph->cells.items[slot]));
            if (!yard_meter(search->stop, LABEL_NS))
                return YARD_STOPPED;
        }
    }
    yard_row_clear(by_link, hierarchy->grid->link_edges.count);
    for (uint32_t i; (i = yard_link_search_next(search, YARD_FAR)) != YARD_NO_LINK_EDGE;) {
        yard_cell entry = hierarchy->grid->link_edges.items[i].from;
        by_link[i] = search->after[yard_link_search_far_end(search, i)];
        if (!YARD_PUSH(*seeds,
                       (yard_seed){entry, {by_link[i] + yard_entry_units(hierarchy->grid, entry)}}))
            return YARD_ERR_NOMEM;
    }
    return search->status;
}

/* Lists, for each entry, the link edge that its label came from. */
static yard_status list_taken(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                              const uint32_t *by_link, yard_link_edge_list *taken, yard_stop stop)
{
    const yard_link_edges *edges = &hierarchy->grid->link_edges;
    yard_status status = extend_to_ends(potentials, hierarchy, stop);
    for (uint32_t i = 0; status == YARD_OK && i < edges->count; i++) {
        if (by_link[i] == YARD_FAR)
            continue;
        if (!yard_meter(stop, 2 * LABEL_NS))
            return YARD_STOPPED;
        if (distance_from(potentials, hierarchy, edges->items[i].to) >= by_link[i])
            return YARD_GAVE_UP;
        if (distance_from(potentials, hierarchy, edges->items[i].from) == by_link[i] &&
            !YARD_PUSH(*taken, i))
            return YARD_ERR_NOMEM;
    }
    return status;
}

yard_status yard_potentials_add_links(yard_potentials *potentials, yard_link_graph *graph,
                                      yard_sweeping *sweeping, yard_stop stop,
                                      yard_link_edge_list *taken)
{
    const yard_hierarchy *hierarchy = graph->hierarchy;
    yard_link_search search = {0};
    seed_list seeds = {0};
    uint32_t *by_link = calloc(hierarchy->grid->link_edges.count, sizeof *by_link);
    yard_status status = by_link && yard_link_search_begin(&search, graph, sweeping, stop, NULL)
                             ? extend_to_ends(potentials, hierarchy, stop)
                             : yard_failure(stop);
    if (status == YARD_OK)
        status = settle(potentials, &search, &seeds, by_link);
    if (status == YARD_OK && seeds.count > 0)
        status = yard_potentials_add_seeds(potentials, hierarchy, seeds.items, seeds.count,
                                           sweeping, stop);
    if (status == YARD_OK && seeds.count > 0)
        status = list_taken(potentials, hierarchy, by_link, taken, stop);
    yard_link_search_clear(&search);
    free(seeds.items);
    free(by_link);
    return status;
}
