/* An edge cost is never 0, so a link edge's exit ends up strictly nearer than its entry, and
 * following the field cannot circle. That needs the portal potentials to offer every walk that the
 * rows have. One that winds far on uneven ground may be missing, and the field is then solved
 * exactly. */
#include "maps/query/field/shortcuts.h"

#include <stdlib.h>

#include "maps/hierarchy/link_search.h"

typedef struct {
    uint32_t walking; /* to the goals from its entry, with no link */
    uint32_t hopping; /* the same by this link edge */
    bool is_settled;
} choice;

static yard_status extend_to_ends(yard_potentials *potentials, const yard_hierarchy *hierarchy)
{
    const yard_nav_grid *nav = hierarchy->grid;
    yard_tile_list tiles = {0};
    bool ok = true;
    for (const yard_link_edge *link_edge = nav->link_edges.items;
         ok && link_edge < nav->link_edges.items + nav->link_edges.count; link_edge++)
        ok = yard_list_holders(&tiles, link_edge->from) && yard_list_holders(&tiles, link_edge->to);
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

static uint32_t nearest_unsettled(const choice *choices, uint32_t count)
{
    uint32_t best = YARD_NO_LINK_EDGE;
    for (uint32_t link_edge = 0; link_edge < count; link_edge++)
        if (!choices[link_edge].is_settled &&
            choices[link_edge].hopping < choices[link_edge].walking &&
            (best == YARD_NO_LINK_EDGE || choices[link_edge].hopping < choices[best].hopping))
            best = link_edge;
    return best;
}

/* Dijkstra backwards from the goals, over the link edges that beat walking. */
static yard_status settle(yard_link_graph *link_graph, yard_sweeping *sweeping, yard_stop stop,
                          choice *choices, yard_seed *seeds, size_t *count)
{
    const yard_nav_grid *nav = link_graph->hierarchy->grid;
    const yard_link_edge *link_edges = nav->link_edges.items;
    for (uint32_t next;
         (next = nearest_unsettled(choices, nav->link_edges.count)) != YARD_NO_LINK_EDGE;) {
        choices[next].is_settled = true;
        seeds[(*count)++] =
            (yard_seed){link_edges[next].from,
                        choices[next].hopping + yard_entry_units(nav, link_edges[next].from)};
        for (uint32_t link_edge = 0; link_edge < nav->link_edges.count; link_edge++) {
            if (choices[link_edge].is_settled ||
                link_edges[link_edge].to_component != link_edges[next].from_component)
                continue;
            if (!link_graph->rows[link_edge] && yard_stop_asked(stop))
                return YARD_STOPPED;
            const uint32_t *row = yard_link_graph_row(link_graph, sweeping, link_edge);
            if (!row)
                return YARD_ERR_NOMEM;
            /* A walk that is too long for the tables must not pass for no way. */
            uint32_t through = yard_lesser(YARD_FAR - 1, row[next] + choices[next].hopping);
            choices[link_edge].hopping =
                yard_lesser(choices[link_edge].hopping,
                            yard_lesser(YARD_FAR - 1, through + link_graph->edge_costs[link_edge]));
        }
    }
    return YARD_OK;
}

static yard_status list_taken(yard_potentials *potentials, const yard_hierarchy *hierarchy,
                              const choice *choices, yard_link_edge_list *taken)
{
    const yard_link_edge *link_edges = hierarchy->grid->link_edges.items;
    yard_status status = extend_to_ends(potentials, hierarchy);
    for (uint32_t link_edge = 0; status == YARD_OK && link_edge < hierarchy->grid->link_edges.count;
         link_edge++) {
        if (choices[link_edge].is_settled &&
            distance_from(potentials, hierarchy, link_edges[link_edge].to) >=
                choices[link_edge].hopping)
            return YARD_GAVE_UP;
        bool has_one =
            taken->count > 0 && yard_cell_equal(link_edges[taken->items[taken->count - 1]].from,
                                                link_edges[link_edge].from);
        if (choices[link_edge].is_settled && !has_one &&
            distance_from(potentials, hierarchy, link_edges[link_edge].from) ==
                choices[link_edge].hopping &&
            !YARD_PUSH(*taken, link_edge))
            status = YARD_ERR_NOMEM;
    }
    return status;
}

yard_status yard_shortcuts_add(yard_potentials *potentials, yard_link_graph *link_graph,
                               yard_sweeping *sweeping, yard_stop stop, yard_link_edge_list *taken)
{
    const yard_nav_grid *nav = link_graph->hierarchy->grid;
    choice *choices = calloc(nav->link_edges.count, sizeof *choices);
    yard_seed *seeds = calloc(nav->link_edges.count, sizeof *seeds);
    size_t seed_count = 0;
    yard_status status =
        choices && seeds ? extend_to_ends(potentials, link_graph->hierarchy) : YARD_ERR_NOMEM;
    for (uint32_t i = 0; status == YARD_OK && i < nav->link_edges.count; i++) {
        const yard_link_edge *link_edge = &nav->link_edges.items[i];
        choices[i].walking = distance_from(potentials, link_graph->hierarchy, link_edge->from);
        choices[i].hopping =
            yard_lesser(YARD_FAR, distance_from(potentials, link_graph->hierarchy, link_edge->to) +
                                      link_graph->edge_costs[i]);
    }
    if (status == YARD_OK)
        status = settle(link_graph, sweeping, stop, choices, seeds, &seed_count);
    if (status == YARD_OK && seed_count > 0)
        status = yard_potentials_add_seeds(potentials, link_graph->hierarchy, seeds, seed_count,
                                           sweeping, stop);
    if (status == YARD_OK && seed_count > 0)
        status = list_taken(potentials, link_graph->hierarchy, choices, taken);
    free(choices);
    free(seeds);
    return status;
}
