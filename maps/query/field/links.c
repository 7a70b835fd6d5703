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
    for (const yard_link_edge *edge = edges->items; ok && edge < edges->items + edges->count;
         edge++)
        ok = yard_list_tiles_with(&tiles, edge->from) && yard_list_tiles_with(&tiles, edge->to);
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

/* Lists a seed for each link edge that beats walking from its entry. */
static yard_status settle(const yard_potentials *potentials, yard_link_search *search,
                          yard_seed *seeds)
{
    const yard_hierarchy *hierarchy = search->link_graph->hierarchy;
    const yard_link_edge *edges = hierarchy->grid->link_edges.items;
    for (uint32_t i = 0; i < search->link_graph->count; i++) {
        search->before[i] = distance_from(potentials, hierarchy, edges[i].to);
        if (!yard_meter(search->stop, LABEL_NS))
            return YARD_STOPPED;
    }
    for (uint32_t i; (i = yard_link_search_next(search, YARD_FAR)) != YARD_NO_LINK_EDGE;) {
        yard_cell entry = edges[i].from;
        if (search->after[i] < distance_from(potentials, hierarchy, entry))
            *seeds++ =
                (yard_seed){entry, {search->after[i] + yard_entry_units(hierarchy->grid, entry)}};
        else
            yard_link_search_drop(search);
    }
    return search->status;
}

/* Lists, for each entry, the first link edge that its label came from. */
static yard_status list_taken(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                              const uint32_t *by_link, yard_link_edge_list *taken, yard_stop stop)
{
    const yard_link_edges *edges = &hierarchy->grid->link_edges;
    yard_status status = extend_to_ends(potentials, hierarchy, stop);
    yard_cell last = {-1, -1};
    for (uint32_t i = 0; status == YARD_OK && i < edges->count; i++) {
        if (by_link[i] == YARD_FAR)
            continue;
        if (!yard_meter(stop, 2 * LABEL_NS))
            return YARD_STOPPED;
        if (distance_from(potentials, hierarchy, edges->items[i].to) >= by_link[i])
            return YARD_GAVE_UP;
        yard_cell entry = edges->items[i].from;
        if (yard_cell_equal(entry, last) ||
            distance_from(potentials, hierarchy, entry) != by_link[i])
            continue;
        last = entry;
        status = YARD_PUSH(*taken, i) ? YARD_OK : YARD_ERR_NOMEM;
    }
    return status;
}

yard_status yard_potentials_add_links(yard_potentials *potentials, yard_link_graph *graph,
                                      yard_sweeping *sweeping, yard_stop stop,
                                      yard_link_edge_list *taken)
{
    const yard_hierarchy *hierarchy = graph->hierarchy;
    yard_link_search search = {0};
    yard_seed *seeds = calloc(graph->count, sizeof *seeds);
    yard_status status = seeds && yard_link_search_begin(&search, graph, sweeping, stop, NULL)
                             ? extend_to_ends(potentials, hierarchy, stop)
                             : YARD_ERR_NOMEM;
    if (status == YARD_OK)
        status = settle(potentials, &search, seeds);
    if (status == YARD_OK && search.settled_count > 0)
        status = yard_potentials_add_seeds(potentials, hierarchy, seeds, search.settled_count,
                                           sweeping, stop);
    if (status == YARD_OK && search.settled_count > 0)
        status = list_taken(potentials, hierarchy, search.after, taken, stop);
    free(search.storage.items);
    free(seeds);
    return status;
}
