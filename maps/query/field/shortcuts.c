/* An edge cost is never 0, so a link edge's exit ends up strictly nearer than its entry, and
 * following the field cannot circle. That needs the portal potentials to offer every walk that the
 * rows have. One that winds far on uneven ground may be missing, and the field is then solved
 * exactly. */
#include "maps/query/field/shortcuts.h"

#include <stdlib.h>

#include "maps/hierarchy/link_search.h"

static yard_status extend_to_ends(yard_potentials *potentials, const yard_hierarchy *hierarchy)
{
    const yard_nav_grid *nav = hierarchy->grid;
    yard_tile_list tiles = {0};
    bool ok = true;
    for (const yard_link_edge *link_edge = nav->link_edges.items;
         ok && link_edge < nav->link_edges.items + nav->link_edges.count; link_edge++)
        ok = yard_list_tiles_with(&tiles, link_edge->from) &&
             yard_list_tiles_with(&tiles, link_edge->to);
    yard_status status = ok ? yard_potentials_extend(potentials, hierarchy,
                                                     (yard_tile_span){tiles.items, tiles.count})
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
    const yard_link_edge *link_edges = hierarchy->grid->link_edges.items;
    for (uint32_t i = 0; i < search->link_graph->count; i++)
        search->before[i] = distance_from(potentials, hierarchy, link_edges[i].to);
    for (uint32_t i; (i = yard_link_search_next(search, YARD_FAR)) != YARD_NO_LINK_EDGE;) {
        yard_cell entry = link_edges[i].from;
        if (search->after[i] < distance_from(potentials, hierarchy, entry))
            *seeds++ =
                (yard_seed){entry, {search->after[i] + yard_entry_units(hierarchy->grid, entry)}};
        else
            yard_link_search_drop(search);
    }
    return search->status;
}

static yard_status list_taken(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                              const uint32_t *by_link, yard_link_edge_list *taken)
{
    const yard_link_edge *link_edges = hierarchy->grid->link_edges.items;
    yard_status status = extend_to_ends(potentials, hierarchy);
    for (uint32_t link_edge = 0; status == YARD_OK && link_edge < hierarchy->grid->link_edges.count;
         link_edge++) {
        if (by_link[link_edge] == YARD_FAR)
            continue;
        if (distance_from(potentials, hierarchy, link_edges[link_edge].to) >= by_link[link_edge])
            return YARD_GAVE_UP;
        bool has_one =
            taken->count > 0 && yard_cell_equal(link_edges[taken->items[taken->count - 1]].from,
                                                link_edges[link_edge].from);
        if (!has_one &&
            distance_from(potentials, hierarchy, link_edges[link_edge].from) ==
                by_link[link_edge] &&
            !YARD_PUSH(*taken, link_edge))
            status = YARD_ERR_NOMEM;
    }
    return status;
}

yard_status yard_shortcuts_add(yard_potentials *potentials, yard_link_graph *link_graph,
                               yard_sweeping *sweeping, yard_stop stop, yard_link_edge_list *taken)
{
    const yard_hierarchy *hierarchy = link_graph->hierarchy;
    yard_link_search search = {0};
    yard_seed *seeds = calloc(link_graph->count, sizeof *seeds);
    yard_status status = seeds && yard_link_search_begin(&search, link_graph, sweeping, stop, NULL)
                             ? extend_to_ends(potentials, hierarchy)
                             : YARD_ERR_NOMEM;
    if (status == YARD_OK)
        status = settle(potentials, &search, seeds);
    if (status == YARD_OK && search.settled_count > 0)
        status = yard_potentials_add_seeds(potentials, hierarchy, seeds, search.settled_count,
                                           sweeping, stop);
    if (status == YARD_OK && search.settled_count > 0)
        status = list_taken(potentials, hierarchy, search.after, taken);
    free(search.storage.items);
    free(seeds);
    return status;
}
