#include "maps/hierarchy/portals.h"

#include <stdlib.h>

#include "maps/base/sets.h"
#include "maps/hierarchy/crossings.h"

enum {
    REGULAR_SPACING = 11,
    NARROW_RUN = 4, /* a run shorter than this gets one portal, in its middle */
    UNRATIONED = 5, /* a level border with so few preferred cells has them as its portals */
    BAND_ROWS = 3,  /* the border and the rows beside it in which stand-ins must connect */
};

/* A portal stands in for the cells that are nearer than this. */
enum {
    CLUTTER_REACH = 4,   /* on level ground among many obstacles */
    ROUGH_REACH = 10,    /* where the cheap ways have their portals already */
    HEX_ROUGH_REACH = 4, /* straightening wins back less on hexes */
};

typedef struct {
    int position, run_length;
    uint32_t cost;
    bool is_preferred; /* would be a portal if none were rationed */
    uint32_t group[2]; /* what it is connected to on each border strip, near the border */
} candidate;

/* Shortest paths bend at the ends of walls, so those matter most. */
static bool is_preferred(int position, int first, int last)
{
    if (last - first + 1 < NARROW_RUN)
        return position == (first + last) / 2;
    return (position == first && first > 0) || (position == last && last < YARD_TILE) ||
           position % REGULAR_SPACING == REGULAR_SPACING / 2;
}

static int list_free_cells(const yard_border_strip *strip, candidate cells[YARD_SPAN])
{
    int count = 0;
    for (int first = 0, last; first < YARD_SPAN; first = last + 1) {
        last = first;
        if (!yard_strip_cost(strip, first, 0))
            continue;
        while (yard_nav_tile_allows(strip->nav_tile, yard_strip_cell_index(strip, last, 0),
                                    strip->along))
            last++;
        for (int position = first; position <= last; position++)
            cells[count++] = (candidate){.position = position,
                                         .run_length = last - first + 1,
                                         .cost = yard_strip_cost(strip, position, 0),
                                         .is_preferred = is_preferred(position, first, last)};
    }
    return count;
}

/* Whether all the free cells within BAND_ROWS of the border cost the same. */
static bool band_is_level(const yard_border_strip strips[2])
{
    uint32_t level = 0;
    for (const yard_border_strip *strip = strips; strip < strips + 2; strip++) {
        for (int row = 0; row < BAND_ROWS; row++) {
            for (int position = 0; position < YARD_SPAN; position++) {
                uint32_t cost = yard_strip_cost(strip, position, row);
                if (cost && level && cost != level)
                    return false;
                level = cost ? cost : level;
            }
        }
    }
    return true;
}

static void find_groups(const yard_border_strip *strip, int strip_number, candidate *cells,
                        int count)
{
    uint32_t sets[BAND_ROWS * YARD_SPAN];
    yard_sets_start(sets, BAND_ROWS * YARD_SPAN);
    for (int row = 0; row < BAND_ROWS; row++) {
        for (int position = 0; position < YARD_SPAN; position++) {
            int index = yard_strip_cell_index(strip, position, row);
            uint32_t member = (uint32_t)(row * YARD_SPAN + position);
            if (yard_nav_tile_allows(strip->nav_tile, index, strip->along))
                yard_sets_unite(sets, member, member + 1);
            if (row + 1 < BAND_ROWS && yard_nav_tile_allows(strip->nav_tile, index, strip->inwards))
                yard_sets_unite(sets, member, member + YARD_SPAN);
        }
    }
    for (int i = 0; i < count; i++)
        cells[i].group[strip_number] = yard_sets_find(sets, (uint32_t)cells[i].position);
}

static int best_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    if (a->cost != b->cost)
        return a->cost < b->cost ? -1 : 1;
    if (a->is_preferred != b->is_preferred)
        return b->is_preferred - a->is_preferred;
    if (a->run_length != b->run_length)
        return b->run_length - a->run_length;
    return a->position - b->position;
}

static bool stands_in_for(const candidate *kept, const candidate *other, int reach)
{
    return kept->group[0] == other->group[0] && kept->group[1] == other->group[1] &&
           abs(kept->position - other->position) < reach;
}

/* A greedy cover: goes through the cells, the best first, and makes a portal of each that has none
 * to stand in for it yet. */
static uint64_t cover(const yard_border_strip strips[2], candidate *cells, int count,
                      uint64_t portals, int reach)
{
    find_groups(&strips[0], 0, cells, count);
    find_groups(&strips[1], 1, cells, count);
    qsort(cells, (size_t)count, sizeof *cells, best_first);
    candidate kept[YARD_SPAN];
    int kept_count = 0;
    for (int i = 0; i < count; i++)
        if (portals >> cells[i].position & 1)
            kept[kept_count++] = cells[i];
    for (int i = 0; i < count; i++) {
        int rival = 0;
        while (rival < kept_count && !stands_in_for(&kept[rival], &cells[i], reach))
            rival++;
        if (rival == kept_count) {
            kept[kept_count++] = cells[i];
            portals |= UINT64_C(1) << cells[i].position;
        }
    }
    return portals;
}

static uint64_t preferred_of(const candidate *cells, int count)
{
    uint64_t positions = 0;
    for (int i = 0; i < count; i++)
        positions |= (uint64_t)cells[i].is_preferred << cells[i].position;
    return positions;
}

uint64_t yard_portals_choose(const yard_border *border, yard_side side, const yard_kernels *kernels,
                             yard_tile_sweep *sweep)
{
    const yard_nav_tile *before = border->before;
    const yard_nav_tile *after = border->after;
    const yard_border_strip strips[2] = {
        yard_strip_of(before, side),
        yard_strip_of(after, side == YARD_RIGHT ? YARD_LEFT : YARD_TOP)};
    candidate cells[YARD_SPAN];
    int count = list_free_cells(&strips[0], cells);
    if (count == 0)
        return 0;
    uint64_t portals = preferred_of(cells, count);
    bool is_even =
        before->cheapest >= before->highest_cost && after->cheapest >= after->highest_cost;
    bool is_rationed =
        __builtin_popcountll(portals) > UNRATIONED || !(is_even || band_is_level(strips));
    if (border->tries_clutter && (yard_has_obstacles(before) || yard_has_obstacles(after))) {
        is_even = false;
        is_rationed = true;
    }
    /* Between two tiles of one cost, there is more to do only if cheaper ground is near. */
    if (is_even && is_rationed)
        portals = cover(strips, cells, count, 0, CLUTTER_REACH);
    if (is_even && border->around.rates[YARD_NEAR_TILES - 1] == before->cheapest)
        return portals;

    yard_perimeter perimeters[2];
    for (int strip = 0; strip < 2; strip++)
        yard_perimeter_measure(&perimeters[strip], &strips[strip], kernels, sweep);
    if (is_even || !is_rationed)
        return yard_detours_bound(perimeters, border->around, portals, kernels);
    /* Start afresh from the cheap ways, bound the detours, and connect whatever is left. */
    portals = yard_detours_bound(perimeters, border->around,
                                 yard_crossings_find(strips, perimeters), kernels);
    return cover(strips, cells, count, portals, before->is_hex ? HEX_ROUGH_REACH : ROUGH_REACH);
}
