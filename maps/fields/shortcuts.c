/* A toll is never 0, so a hop's exit ends up strictly nearer than its entry, and following the
 * field cannot circle. That needs the relief to offer every walk that the rows have. One that winds
 * far on uneven ground may be missing, and the field is then solved exactly. */
#include "maps/fields/shortcuts.h"

#include <stdlib.h>

typedef struct {
    uint32_t walking; /* to the goals from its entry, with no link */
    uint32_t hopping; /* the same by this hop */
    bool is_settled;
} choice;

static yard_status extend_to_ends(yard_relief *relief, const yard_view *view)
{
    yard_tile_list tiles = {0};
    bool ok = true;
    for (const yard_hop *hop = view->hops.items; ok && hop < view->hops.items + view->hops.count;
         hop++)
        ok = yard_list_holders(&tiles, hop->from) && yard_list_holders(&tiles, hop->to);
    yard_status status =
        ok ? yard_relief_extend(relief, view, (yard_tile_span){tiles.items, tiles.count})
           : YARD_ERR_NOMEM;
    free(tiles.items);
    return status;
}

static uint32_t distance_from(const yard_relief *relief, const yard_view *view, yard_cell cell)
{
    uint32_t distance = yard_mark_distance(yard_relief_mark(relief, view, cell));
    return distance == YARD_FAR ? YARD_FAR : distance - yard_entry_units(view, cell);
}

static uint32_t nearest_unsettled(const choice *choices, uint32_t count)
{
    uint32_t best = YARD_NO_HOP;
    for (uint32_t hop = 0; hop < count; hop++)
        if (!choices[hop].is_settled && choices[hop].hopping < choices[hop].walking &&
            (best == YARD_NO_HOP || choices[hop].hopping < choices[best].hopping))
            best = hop;
    return best;
}

/* Dijkstra backwards from the goals, over the hops that beat walking. */
static yard_status settle(const yard_view *view, yard_searcher *searcher, choice *choices,
                          yard_spring *springs, size_t *count)
{
    const yard_hop *hops = view->hops.items;
    for (uint32_t next; (next = nearest_unsettled(choices, view->hops.count)) != YARD_NO_HOP;) {
        choices[next].is_settled = true;
        springs[(*count)++] = (yard_spring){
            hops[next].from, choices[next].hopping + yard_entry_units(view, hops[next].from)};
        for (uint32_t hop = 0; hop < view->hops.count; hop++) {
            if (choices[hop].is_settled || hops[hop].to_island != hops[next].from_island)
                continue;
            if (!view->transit->rows[hop] && yard_stop_asked(searcher->stop))
                return YARD_STOPPED;
            const uint32_t *row = yard_transit_row(view, &searcher->tide, hop);
            if (!row)
                return YARD_ERR_NOMEM;
            /* A walk that is too long for the tables must not pass for no way. */
            uint32_t through = yard_lesser(YARD_FAR - 1, row[next] + choices[next].hopping);
            choices[hop].hopping =
                yard_lesser(choices[hop].hopping,
                            yard_lesser(YARD_FAR - 1, through + view->transit->tolls[hop]));
        }
    }
    return YARD_OK;
}

static yard_status list_taken(yard_relief *relief, const yard_view *view, const choice *choices,
                              yard_hop_list *taken)
{
    const yard_hop *hops = view->hops.items;
    yard_status status = extend_to_ends(relief, view);
    for (uint32_t hop = 0; status == YARD_OK && hop < view->hops.count; hop++) {
        if (choices[hop].is_settled &&
            distance_from(relief, view, hops[hop].to) >= choices[hop].hopping)
            return YARD_ERR_TOO_LARGE;
        bool has_one = taken->count > 0 &&
                       yard_cell_equal(hops[taken->items[taken->count - 1]].from, hops[hop].from);
        if (choices[hop].is_settled && !has_one &&
            distance_from(relief, view, hops[hop].from) == choices[hop].hopping &&
            !YARD_PUSH(*taken, hop))
            status = YARD_ERR_NOMEM;
    }
    return status;
}

yard_status yard_shortcuts_add(yard_relief *relief, const yard_view *view, yard_searcher *searcher,
                               yard_hop_list *taken)
{
    choice *choices = calloc(view->hops.count, sizeof *choices);
    yard_spring *springs = calloc(view->hops.count, sizeof *springs);
    size_t spring_count = 0;
    yard_status status = choices && springs ? extend_to_ends(relief, view) : YARD_ERR_NOMEM;
    for (uint32_t i = 0; status == YARD_OK && i < view->hops.count; i++) {
        const yard_hop *hop = &view->hops.items[i];
        choices[i].walking = distance_from(relief, view, hop->from);
        choices[i].hopping =
            yard_lesser(YARD_FAR, distance_from(relief, view, hop->to) + view->transit->tolls[i]);
    }
    if (status == YARD_OK)
        status = settle(view, searcher, choices, springs, &spring_count);
    if (status == YARD_OK && spring_count > 0)
        status = yard_relief_add_springs(relief, view, searcher, springs, spring_count);
    if (status == YARD_OK && spring_count > 0)
        status = list_taken(relief, view, choices, taken);
    free(choices);
    free(springs);
    return status;
}
