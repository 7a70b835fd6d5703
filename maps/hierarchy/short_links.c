#include "maps/hierarchy/short_links.h"

#include <stdlib.h>

#include "maps/base/order.h"
#include "maps/base/sets.h"
#include "maps/nav/fixed_cost.h"

enum { MAX_BORDERS = 2 * YARD_SHORT_LINK_CELLS / YARD_TILE }; /* that one link crosses */

/* What the links chosen so far take of a tile, and of the borders to its right and below it. */
typedef struct {
    uint8_t ends, right, bottom;
} tile_load;

typedef struct {
    uint32_t tile_number;
    yard_leaf_edge edge;
} placed_edge;

typedef struct {
    const yard_nav_grid *nav;
    tile_load *loads;
    yard_link_edge_span arriving; /* in `by_end`, at the start of the latest edge */
    YARD_ARRAY(placed_edge) placed;
} chooser;

void yard_short_links_clear(yard_short_links *links)
{
    free(links->included);
    free(links->remaining);
    free(links->first_edge);
    free(links->edges);
    free(links->components);
    free(links->leaders);
    *links = (yard_short_links){0};
}

uint32_t yard_link_edge_units(const yard_link_edge *edge)
{
    return (uint32_t)yard_max(1, (int32_t)yard_real_to_table(edge->cost).units);
}

/* The same link's edge in the other direction, or NULL. It is among those that arrive where this
 * one starts, which are in order of their starts and then their names. Edges must be asked about
 * in their own order. */
static const yard_link_edge *way_back(chooser *work, const yard_link_edge *edge)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    yard_link_edge_span *arriving = &work->arriving;
    while (arriving->end < edges->count &&
           yard_cell_compare(edges->items[edges->by_end[arriving->end]].to, edge->from) <= 0)
        arriving->end++;
    while (arriving->first < arriving->end &&
           !yard_cell_equal(edges->items[edges->by_end[arriving->first]].to, edge->from))
        arriving->first++;
    for (uint32_t low = arriving->first, high = arriving->end; low < high;) {
        uint32_t middle = (low + high) / 2;
        const yard_link_edge *other = &edges->items[edges->by_end[middle]];
        if (other->name == edge->name)
            return other;
        int order = yard_cell_compare(other->from, edge->to);
        if ((order ? order : strcmp(other->name, edge->name)) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static tile_load *load_of(const chooser *work, yard_cell tile)
{
    return &work->loads[yard_nav_tile_number(work->nav, tile)];
}

/* Moves one tile towards `last`, which is on its floor, and gives the side by which it leaves.
 * Returns that border's count of link portals. */
static uint8_t *cross(const chooser *work, yard_cell *tile, yard_cell last, yard_side *side)
{
    tile_load *load = load_of(work, *tile);
    if (tile->x == last.x) {
        *side = tile->y < last.y ? YARD_BOTTOM : YARD_TOP;
        tile->y += *side == YARD_BOTTOM ? 1 : -1;
        return *side == YARD_BOTTOM ? &load->bottom : &load_of(work, *tile)->bottom;
    }
    *side = tile->x < last.x ? YARD_RIGHT : YARD_LEFT;
    tile->x += *side == YARD_RIGHT ? 1 : -1;
    return *side == YARD_RIGHT ? &load->right : &load_of(work, *tile)->right;
}

/* An edge's start, on the floor of its end. */
static yard_cell level_start(const yard_nav_grid *nav, const yard_link_edge *edge)
{
    return yard_cell_on_floor(nav->floors, edge->from, yard_floor_of(nav->floors, edge->to));
}

static bool has_room(const chooser *work, const yard_link_edge *edge)
{
    yard_cell tile = yard_tile_of(edge->from);
    yard_cell last = yard_tile_of(edge->to);
    if (load_of(work, tile)->ends + yard_cell_equal(tile, last) >= YARD_MAX_LINK_ENDS ||
        load_of(work, last)->ends >= YARD_MAX_LINK_ENDS)
        return false;
    tile = yard_tile_of(level_start(work->nav, edge));
    for (yard_side side; !yard_cell_equal(tile, last);)
        if (*cross(work, &tile, last, &side) >= YARD_MAX_LINK_PORTALS)
            return false;
    return true;
}

static uint16_t portal_end(unsigned side, unsigned place)
{
    return (uint16_t)(YARD_NAV_TILE_CELLS + side % YARD_SIDES * YARD_MAX_LINK_PORTALS + place);
}

/* There must be room for two edges. */
static void place_part(chooser *work, yard_cell tile, yard_leaf_edge part)
{
    const int32_t climb = yard_link_shift_climb(part.shift);
    if (climb > 0) {
        const yard_cell lower = yard_nav_tile_raised(work->nav, tile, -climb);
        work->placed.items[work->placed.count++] =
            (placed_edge){(uint32_t)yard_nav_tile_number(work->nav, lower),
                          {{part.ends[0], part.ends[0]}, part.units, part.shift}};
        part = (yard_leaf_edge){{part.ends[1], part.ends[1]}, part.units, -part.shift};
    }
    work->placed.items[work->placed.count++] =
        (placed_edge){(uint32_t)yard_nav_tile_number(work->nav, tile), part};
}

/* Each part but the first costs one unit, so a link costs at least as many as it has parts. False
 * if memory ran out. */
static bool lay_out(chooser *work, const yard_link_edge *edge)
{
    if (!YARD_RESERVE(work->placed, work->placed.count + MAX_BORDERS + 2))
        return false;
    const yard_cell start = level_start(work->nav, edge);
    const int32_t climb = (start.y - edge->from.y) / work->nav->floors.pitch;
    yard_cell tile = yard_tile_of(start);
    yard_cell last = yard_tile_of(edge->to);
    load_of(work, yard_tile_of(edge->from))->ends++;
    load_of(work, last)->ends++;
    int32_t borders = abs(last.x - tile.x) + abs(last.y - tile.y);
    int32_t rows = climb * YARD_LINK_SHIFT_ROW + edge->to.y - start.y;
    yard_leaf_edge part = {{(uint16_t)yard_cell_index_of(edge->from)},
                           (uint32_t)yard_max(1, (int32_t)yard_link_edge_units(edge) - borders),
                           rows * YARD_LINK_SHIFT_ROW + edge->to.x - start.x};
    for (yard_side side; !yard_cell_equal(tile, last);) {
        const yard_cell left = tile;
        unsigned place = (*cross(work, &tile, last, &side))++;
        part.ends[1] = portal_end(side, place);
        place_part(work, left, part);
        part = (yard_leaf_edge){{portal_end(side + YARD_SIDES / 2, place)}, 1, 0};
    }
    part.ends[1] = (uint16_t)yard_cell_index_of(edge->to);
    place_part(work, last, part);
    return true;
}

/* A counting sort, which keeps each tile's edges in their order. */
static bool sort_by_tile(yard_short_links *links, const chooser *work)
{
    size_t tiles = yard_nav_tile_count(work->nav);
    links->first_edge = calloc(tiles + 1, sizeof *links->first_edge);
    links->edges = calloc(work->placed.count + 1, sizeof *links->edges);
    if (!links->first_edge || !links->edges)
        return false;
    links->bytes += tiles * sizeof *links->first_edge + work->placed.count * sizeof *links->edges;
    for (size_t i = 0; i < work->placed.count; i++)
        links->first_edge[work->placed.items[i].tile_number]++;
    for (size_t i = 0; i < tiles; i++)
        links->first_edge[i + 1] += links->first_edge[i];
    for (size_t i = work->placed.count; i-- > 0;)
        links->edges[--links->first_edge[work->placed.items[i].tile_number]] =
            work->placed.items[i].edge;
    return true;
}

/* In `components`, or component_count if it is not there. */
static uint32_t place_of(const yard_short_links *links, uint64_t component)
{
    const uint64_t *found = links->component_count
                                ? bsearch(&component, links->components, links->component_count,
                                          sizeof component, yard_ascending_uint64)
                                : NULL;
    return found ? (uint32_t)(found - links->components) : links->component_count;
}

uint64_t yard_short_links_component(const yard_short_links *links, uint64_t component)
{
    uint32_t place = place_of(links, component);
    return place < links->component_count ? links->components[links->leaders[place]] : component;
}

static bool join_components(yard_short_links *links, const yard_link_edge *edges)
{
    links->components = calloc(links->included_count, sizeof *links->components);
    links->leaders = calloc(links->included_count, sizeof *links->leaders);
    if (!links->components || !links->leaders)
        return false;
    links->bytes += links->included_count * (sizeof *links->components + sizeof *links->leaders);
    size_t count = 0;
    for (uint32_t i = 0; i < links->included_count; i++) {
        const yard_link_edge *edge = &edges[links->included[i]];
        if (edge->from_component != edge->to_component)
            links->components[count++] = edge->from_component;
    }
    qsort(links->components, count, sizeof *links->components, yard_ascending_uint64);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || links->components[i] != links->components[links->component_count - 1])
            links->components[links->component_count++] = links->components[i];
    yard_sets_start(links->leaders, links->component_count);
    for (uint32_t i = 0; i < links->included_count; i++) {
        const yard_link_edge *edge = &edges[links->included[i]];
        if (edge->from_component < edge->to_component)
            yard_sets_unite(links->leaders, place_of(links, edge->from_component),
                            place_of(links, edge->to_component));
    }
    for (uint32_t place = 0; place < links->component_count; place++)
        links->leaders[place] = yard_sets_find(links->leaders, place);
    return true;
}

static uint32_t saving_of(const yard_nav_grid *nav, const yard_link_edge *edge)
{
    yard_fixed_cost floor = yard_fixed_cost_floor(nav, edge->from, yard_rect_of(edge->to));
    uint64_t walk = yard_fixed_to_units_up(floor, YARD_STRAIGHT_UNITS);
    uint64_t units = yard_link_edge_units(edge);
    return units < walk ? (uint32_t)(65536 - (units << 16) / walk) : 0;
}

static bool has_only_cost(const yard_nav_grid *nav, yard_block columns, yard_cell on_floor,
                          uint32_t cost)
{
    const int32_t floor = yard_floor_of(nav->floors, on_floor);
    for (yard_cell at = {0, columns.y}; at.y < columns.y + columns.height; at.y++)
        for (at.x = columns.x; at.x < columns.x + columns.width; at.x++) {
            const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_nav_tile_raised(nav, at, floor));
            if (tile->cheapest < cost || tile->highest_cost > cost)
                return false;
        }
    return true;
}

/* Whether every free cell costs the same in the link's tiles and those around them, on the floors
 * of its ends. */
static bool is_on_even_ground(const yard_nav_grid *nav, const yard_link_edge *edge)
{
    if (yard_nav_is_even(nav))
        return true;
    uint32_t cost = yard_nav_cost(nav, edge->from);
    yard_block ends =
        yard_rect_around(yard_rect_of(yard_nav_column_of(nav, yard_tile_of(edge->from))),
                         yard_rect_of(yard_nav_column_of(nav, yard_tile_of(edge->to))));
    yard_block block = yard_rect_overlap(yard_rect_grown(ends, 1), nav->columns);
    return has_only_cost(nav, block, edge->from, cost) &&
           (level_start(nav, edge).y == edge->from.y || has_only_cost(nav, block, edge->to, cost));
}

/* Of a link's two edges, only the one that goes on in reading order. */
static bool is_candidate(const yard_nav_grid *nav, const yard_link_edge *edge)
{
    return yard_cell_compare(edge->from, edge->to) < 0 &&
           abs(edge->to.x - edge->from.x) <= YARD_SHORT_LINK_CELLS &&
           abs(edge->to.y - level_start(nav, edge).y) <= YARD_SHORT_LINK_CELLS &&
           is_on_even_ground(nav, edge);
}

bool yard_short_links_choose(yard_short_links *links, const yard_nav_grid *nav)
{
    const yard_link_edges *edges = &nav->link_edges;
    if (edges->count == 0)
        return true;
    chooser work = {nav, .loads = calloc(yard_nav_tile_count(nav), sizeof *work.loads)};
    bool *is_included = calloc(edges->count, sizeof *is_included);
    links->included = calloc(edges->count, sizeof *links->included);
    links->remaining = calloc(edges->count, sizeof *links->remaining);
    links->bytes = 2 * (size_t)edges->count * sizeof(uint32_t);
    bool ok = work.loads && is_included && links->included && links->remaining;
    for (uint32_t i = 0; ok && i < edges->count; i++) {
        const yard_link_edge *edge = &edges->items[i];
        const yard_link_edge *back =
            is_candidate(nav, edge) && has_room(&work, edge) ? way_back(&work, edge) : NULL;
        if (back) {
            is_included[i] = is_included[back - edges->items] = true;
            uint32_t saving = saving_of(nav, edge);
            links->saving = saving > links->saving ? saving : links->saving;
            links->highest_cost = (uint32_t)yard_max((int32_t)links->highest_cost,
                                                     (int32_t)yard_nav_cost(nav, edge->from));
            ok = lay_out(&work, edge);
        }
        if (is_included[i])
            links->included[links->included_count++] = i;
        else
            links->remaining[links->remaining_count++] = i;
    }
    if (ok && links->included_count > 0)
        ok = sort_by_tile(links, &work) && join_components(links, edges->items);
    free(work.loads);
    free(work.placed.items);
    free(is_included);
    return ok;
}
