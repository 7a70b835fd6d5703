/* A link is taken where its cost and its exit's distance make no more than its entry's. It never
 * costs 0, so following the field cannot circle. Its ends cost the same, so `charge: enter` shifts
 * every distance alike. */
#include "maps/query/field/short_links.h"

#include <stdlib.h>

#include "maps/base/order.h"

enum { LABEL_NS = 1000 };

typedef struct {
    uint32_t edge, distance; /* of its entry, by way of it */
} choice;

typedef YARD_ARRAY(choice) choice_list;

typedef struct {
    yard_potentials *potentials;
    const yard_hierarchy *hierarchy;
    const yard_link_edge *edges;
    yard_stop stop;
    choice_list included, remaining;
} lister;

static uint32_t distance_from(const lister *work, yard_cell cell)
{
    return yard_label_distance(yard_potentials_label(work->potentials, work->hierarchy, cell));
}

/* An included edge's exit is another's entry. */
static yard_status extend_to_entries(const lister *work, const yard_link_edge_list *taken)
{
    const yard_short_links *links = &work->hierarchy->links;
    yard_tile_list tiles = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < links->included_count; i++)
        ok = yard_list_tiles_with(&tiles, work->edges[links->included[i]].from);
    for (size_t i = 0; ok && i < taken->count; i++)
        ok = yard_list_tiles_with(&tiles, work->edges[taken->items[i]].from);
    yard_status status =
        ok ? yard_potentials_extend(work->potentials, work->hierarchy,
                                    (yard_tile_span){tiles.items, tiles.count}, work->stop)
           : YARD_ERR_NOMEM;
    free(tiles.items);
    return status;
}

/* Lists the best included edge of each entry at which one is taken. */
static yard_status choose(lister *work, const yard_link_edge_list *taken)
{
    const yard_short_links *links = &work->hierarchy->links;
    choice_list *chosen = &work->included;
    chosen->count = 0;
    yard_status status = extend_to_entries(work, taken);
    for (uint32_t i = 0; status == YARD_OK && i < links->included_count; i++) {
        if (!yard_meter(work->stop, 2 * LABEL_NS))
            return YARD_STOPPED;
        const yard_link_edge *edge = &work->edges[links->included[i]];
        choice offer = {links->included[i],
                        distance_from(work, edge->to) + yard_link_edge_units(edge)};
        if (offer.distance > distance_from(work, edge->from))
            continue;
        choice *last = chosen->count ? &chosen->items[chosen->count - 1] : NULL;
        if (!last || !yard_cell_equal(work->edges[last->edge].from, edge->from))
            status = YARD_PUSH(*chosen, offer) ? YARD_OK : YARD_ERR_NOMEM;
        else if (offer.distance < last->distance)
            *last = offer;
    }
    return status;
}

/* Units are led to a few entries by exact labels in the tiles around them, as to a goal. */
static yard_status seed_entries(lister *work, yard_sweeping *sweeping,
                                const yard_link_edge_list *taken)
{
    yard_seed seeds[YARD_FEW_SEEDS];
    for (size_t i = 0; i < work->included.count; i++)
        seeds[i] = (yard_seed){work->edges[work->included.items[i].edge].from,
                               {work->included.items[i].distance}};
    yard_status status = yard_potentials_add_seeds(work->potentials, work->hierarchy, seeds,
                                                   work->included.count, sweeping, work->stop);
    return status == YARD_OK ? choose(work, taken) : status;
}

/* An entry keeps the link graph's edge unless its distance has fallen since that was chosen. */
static bool merge(const lister *work, yard_link_edge_list *taken)
{
    taken->count = 0;
    if (!YARD_RESERVE(*taken, work->remaining.count + work->included.count + 1))
        return false;
    for (size_t i = 0; i < work->remaining.count; i++) {
        choice earlier = work->remaining.items[i];
        if (distance_from(work, work->edges[earlier.edge].from) == earlier.distance)
            taken->items[taken->count++] = earlier.edge;
    }
    size_t kept = taken->count;
    for (size_t i = 0, next = 0; i < work->included.count; i++) {
        yard_cell entry = work->edges[work->included.items[i].edge].from;
        while (next < kept && yard_cell_compare(work->edges[taken->items[next]].from, entry) < 0)
            next++;
        if (next == kept || !yard_cell_equal(work->edges[taken->items[next]].from, entry))
            taken->items[taken->count++] = work->included.items[i].edge;
    }
    qsort(taken->items, taken->count, sizeof *taken->items, yard_ascending_uint32);
    return true;
}

yard_status yard_potentials_list_short_links(yard_potentials *potentials,
                                             const yard_hierarchy *hierarchy,
                                             yard_sweeping *sweeping, yard_stop stop,
                                             yard_link_edge_list *taken)
{
    lister work = {potentials, hierarchy, hierarchy->grid->link_edges.items, .stop = stop};
    yard_status status = choose(&work, taken);
    for (size_t i = 0; status == YARD_OK && i < taken->count; i++) {
        choice earlier = {taken->items[i], distance_from(&work, work.edges[taken->items[i]].from)};
        if (!YARD_PUSH(work.remaining, earlier) || !yard_meter(stop, 2 * LABEL_NS))
            status = yard_failure(stop);
    }
    if (status == YARD_OK && work.included.count > 0 && work.included.count <= YARD_FEW_SEEDS)
        status = seed_entries(&work, sweeping, taken);
    if (status == YARD_OK && !merge(&work, taken))
        status = YARD_ERR_NOMEM;
    free(work.included.items);
    free(work.remaining.items);
    return status;
}
