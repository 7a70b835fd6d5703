/* Tables grow with the square of the portal count and edits with its cube, so portals are rationed
 * where a border is broken up or its costs vary. */
#include "maps/hierarchy/portals.h"

#include <stdlib.h>

#include "maps/base/sets.h"

enum {
    REGULAR_SPACING = 11,
    NARROW_RUN = 4,    /* a run shorter than this gets one portal, in its middle */
    UNRATIONED = 5,    /* a level border with so few landmarks has them as its portals */
    BAND_ROWS = 3,     /* the border and the rows beside it in which stand-ins must connect */
    APPROACH_ROWS = 3, /* how far from the border a cell's score looks */
    BLOCKED_APPROACH = 1 << 16,
};

/* The least gap between two portals that could stand in for each other. */
enum {
    CLUTTER_SPACING = 4,   /* on level ground among many obstacles */
    ROUGH_SPACING = 8,     /* where costs vary */
    ROAD_SPACING = 3,      /* there, for a cell that is much cheaper than most */
    HEX_ROUGH_SPACING = 4, /* straightening wins back less on hexes */
    HEX_ROAD_SPACING = 3,
};

/* One tile's side of the border. */
typedef struct {
    const yard_ground *ground;
    yard_side side;
    unsigned along, inwards;
} bank;

typedef struct {
    int position, run_length;
    uint32_t score;    /* lower is better; 0 on a level border */
    bool is_landmark;  /* would be a portal if none were rationed */
    uint32_t group[2]; /* what it is connected to on each bank, near the border */
} candidate;

static bank bank_of(const yard_ground *ground, yard_side side)
{
    static const unsigned inwards[YARD_SIDES] = {YARD_SOUTH, YARD_WEST, YARD_NORTH, YARD_EAST};
    return (bank){ground, side, yard_side_direction(side), inwards[side]};
}

static int spot_at(const bank *shore, int position, int row)
{
    return yard_side_spot(shore->side, position) + row * yard_spot_offset(shore->inwards);
}

static uint32_t cost_at(const bank *shore, int position, int row)
{
    return shore->ground->cost[spot_at(shore, position, row)];
}

/* Shortest paths bend at the ends of walls, so those matter most. */
static bool is_landmark(int position, int first, int last)
{
    if (last - first + 1 < NARROW_RUN)
        return position == (first + last) / 2;
    return (position == first && first > 0) || (position == last && last < YARD_TILE) ||
           position % REGULAR_SPACING == REGULAR_SPACING / 2;
}

static int list_free_cells(const bank *shore, candidate cells[YARD_SPAN])
{
    int count = 0;
    for (int first = 0, last; first < YARD_SPAN; first = last + 1) {
        last = first;
        if (!cost_at(shore, first, 0))
            continue;
        while (yard_ground_allows(shore->ground, spot_at(shore, last, 0), shore->along))
            last++;
        for (int position = first; position <= last; position++)
            cells[count++] = (candidate){.position = position,
                                         .run_length = last - first + 1,
                                         .is_landmark = is_landmark(position, first, last)};
    }
    return count;
}

/* True if the dearest free cell costs over a quarter more than the cheapest. */
static bool costs_vary(const bank *shore, const candidate *cells, int count)
{
    int32_t cheapest = INT16_MAX;
    int32_t dearest = 0;
    for (int i = 0; i < count; i++) {
        int32_t cost = (int32_t)cost_at(shore, cells[i].position, 0);
        cheapest = yard_min(cheapest, cost);
        dearest = yard_max(dearest, cost);
    }
    return 4 * dearest > 5 * cheapest;
}

/* Adds the cheapest short walk away from the border, so that a road scores well where it crosses.
 */
static void score_approaches(const bank *shore, candidate *cells, int count)
{
    int32_t walks[APPROACH_ROWS + 2][YARD_SPAN] = {{0}};
    for (int row = APPROACH_ROWS; row >= 0; row--) {
        const int32_t *beyond = walks[row + 1];
        for (int at = 0; at < YARD_SPAN; at++) {
            int32_t aside =
                yard_min(beyond[yard_max(at - 1, 0)], beyond[yard_min(at + 1, YARD_TILE)]);
            int32_t cost = (int32_t)cost_at(shore, at, row);
            walks[row][at] = (cost ? cost : BLOCKED_APPROACH) + yard_min(beyond[at], aside);
        }
    }
    for (int i = 0; i < count; i++)
        cells[i].score += (uint32_t)walks[0][cells[i].position];
}

static void find_groups(const bank *shore, int bank_number, candidate *cells, int count)
{
    uint32_t sets[BAND_ROWS * YARD_SPAN];
    yard_sets_start(sets, BAND_ROWS * YARD_SPAN);
    for (int row = 0; row < BAND_ROWS; row++) {
        for (int position = 0; position < YARD_SPAN; position++) {
            int spot = spot_at(shore, position, row);
            uint32_t member = (uint32_t)(row * YARD_SPAN + position);
            if (yard_ground_allows(shore->ground, spot, shore->along))
                yard_sets_unite(sets, member, member + 1);
            if (row + 1 < BAND_ROWS && yard_ground_allows(shore->ground, spot, shore->inwards))
                yard_sets_unite(sets, member, member + YARD_SPAN);
        }
    }
    for (int i = 0; i < count; i++)
        cells[i].group[bank_number] = yard_sets_find(sets, (uint32_t)cells[i].position);
}

static int best_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    if (a->score != b->score)
        return a->score < b->score ? -1 : 1;
    if (a->is_landmark != b->is_landmark)
        return b->is_landmark - a->is_landmark;
    if (a->run_length != b->run_length)
        return b->run_length - a->run_length;
    return a->position - b->position;
}

static bool stands_in_for(const candidate *kept, const candidate *other, int spacing)
{
    return kept->group[0] == other->group[0] && kept->group[1] == other->group[1] &&
           abs(kept->position - other->position) < spacing;
}

/* Moves the candidates that are kept to the front, and returns their number. */
static int ration(const bank banks[2], candidate *cells, int count)
{
    find_groups(&banks[0], 0, cells, count);
    find_groups(&banks[1], 1, cells, count);
    qsort(cells, (size_t)count, sizeof *cells, best_first);
    uint32_t median = cells[count / 2].score;
    int kept = 0;
    for (int i = 0; i < count; i++) {
        static const int uneven[2][2] = {{ROUGH_SPACING, ROAD_SPACING},
                                         {HEX_ROUGH_SPACING, HEX_ROAD_SPACING}};
        int spacing = median > 0 ? uneven[banks[0].ground->is_hex][2 * cells[i].score <= median]
                                 : CLUTTER_SPACING;
        int rival = 0;
        while (rival < kept && !stands_in_for(&cells[rival], &cells[i], spacing))
            rival++;
        if (rival == kept)
            cells[kept++] = cells[i];
    }
    return kept;
}

static uint64_t positions_of(const candidate *cells, int count, bool landmarks_only)
{
    uint64_t positions = 0;
    for (int i = 0; i < count; i++)
        if (cells[i].is_landmark || !landmarks_only)
            positions |= UINT64_C(1) << cells[i].position;
    return positions;
}

uint64_t yard_portals_choose(const yard_ground *before, const yard_ground *after, yard_side side)
{
    const bank banks[2] = {bank_of(before, side),
                           bank_of(after, side == YARD_RIGHT ? YARD_LEFT : YARD_TOP)};
    candidate cells[YARD_SPAN];
    int count = list_free_cells(&banks[0], cells);
    bool varied = costs_vary(&banks[0], cells, count);
    uint64_t landmarks = positions_of(cells, count, true);
    if (!varied && __builtin_popcountll(landmarks) <= UNRATIONED)
        return landmarks;
    if (varied) {
        score_approaches(&banks[0], cells, count);
        score_approaches(&banks[1], cells, count);
    }
    return positions_of(cells, ration(banks, cells, count), false);
}
