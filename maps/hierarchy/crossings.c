/* A trip runs from the rim of one tile to the rim of the other. Crossings are added one at a time,
 * each where it saves the trips most, until the next would save too little. */
#include "maps/hierarchy/crossings.h"

#include <stdlib.h>

enum {
    RIM = 3 * YARD_TILE, /* steps round a tile's other three sides */
    ENDS = YARD_LANES,   /* of trips, on each rim */
    TRIPS = ENDS * ENDS,
    WORTHWHILE = 650, /* a crossing must save more than 1/650 of all the trips' distances */
    WORST_DETOUR = 4, /* none counts for more than 1/4 of a mean trip, lest it drown the others */
    NOWHERE = -1,
};

/* The least distance inside one tile from each position of the border to each end. */
typedef struct {
    uint32_t distances[YARD_SPAN][ENDS];
} approach;

typedef struct {
    int32_t detours[YARD_SPAN][TRIPS]; /* for crossing at each position */
    int32_t worst_detour;
    int64_t total; /* of the trips' shortest distances */
} traffic;

typedef struct {
    uint64_t bit;   /* of its position */
    int32_t saving; /* over all the trips */
} crossing;

/* Long paths keep to cheap ground, so an end is the cheapest cell of its stretch of the rim, and of
 * those the most central. Returns its place on the perimeter. */
static int find_end(const yard_border_strip *strip, int end)
{
    int first = YARD_TILE + end * RIM / ENDS;
    int last = first + RIM / ENDS;
    int best = NOWHERE;
    int min = INT32_MAX;
    for (int place = first; place <= last; place++) {
        int index = yard_perimeter_cell_index(strip, place);
        int rank = strip->nav_tile->cost[index] * RIM + abs(2 * place - first - last);
        if (strip->nav_tile->cost[index] && rank < min) {
            min = rank;
            best = place % YARD_PERIMETER;
        }
    }
    return best;
}

static void find_approach(const yard_border_strip *strip, const yard_perimeter *perimeter,
                          approach *found)
{
    for (int end = 0; end < ENDS; end++) {
        int place = find_end(strip, end);
        for (int position = 0; position < YARD_SPAN; position++)
            found->distances[position][end] =
                place == NOWHERE ? YARD_FAR : perimeter->distances[position][place];
    }
}

/* At least YARD_FAR if the trip cannot cross there. */
static uint32_t distance_through(const approach approaches[2], int trip, int position)
{
    return approaches[0].distances[position][trip / ENDS] +
           approaches[1].distances[position][trip % ENDS];
}

static void find_traffic(const approach approaches[2], traffic *trips)
{
    uint32_t shortest[TRIPS];
    int possible = 0;
    trips->total = 0;
    for (int trip = 0; trip < TRIPS; trip++) {
        shortest[trip] = YARD_FAR;
        for (int position = 0; position < YARD_SPAN; position++)
            shortest[trip] =
                yard_lesser(shortest[trip], distance_through(approaches, trip, position));
        possible += shortest[trip] < YARD_FAR;
        trips->total += shortest[trip] < YARD_FAR ? shortest[trip] : 0;
    }
    uint32_t mean = (uint32_t)(trips->total / yard_max(possible, 1));
    uint32_t worst = yard_lesser(mean / WORST_DETOUR, INT32_MAX / TRIPS);
    trips->worst_detour = (int32_t)worst;
    for (int position = 0; position < YARD_SPAN; position++) {
        for (int trip = 0; trip < TRIPS; trip++) {
            uint32_t distance = distance_through(approaches, trip, position);
            trips->detours[position][trip] =
                (int32_t)(distance < YARD_FAR ? yard_lesser(distance - shortest[trip], worst)
                                              : worst);
        }
    }
}

static crossing best_addition(const traffic *trips, uint64_t chosen)
{
    int32_t present[TRIPS];
    for (int trip = 0; trip < TRIPS; trip++)
        present[trip] = trips->worst_detour;
    for (; chosen; chosen &= chosen - 1)
        for (int trip = 0; trip < TRIPS; trip++)
            present[trip] = yard_min(present[trip], trips->detours[__builtin_ctzll(chosen)][trip]);
    crossing best = {0, 0};
    for (int position = 0; position < YARD_SPAN; position++) {
        int32_t saving = 0;
        for (int trip = 0; trip < TRIPS; trip++)
            saving += yard_max(0, present[trip] - trips->detours[position][trip]);
        if (saving > best.saving)
            best = (crossing){UINT64_C(1) << position, saving};
    }
    return best;
}

/* The earlier crossings were compromises that a new one may have made needless, so each is chosen
 * again. */
static uint64_t add_crossing(const traffic *trips, uint64_t earlier, crossing added)
{
    uint64_t chosen = earlier | added.bit;
    for (; earlier; earlier &= earlier - 1) {
        chosen ^= earlier & -earlier;
        chosen |= best_addition(trips, chosen).bit;
    }
    return chosen;
}

uint64_t yard_crossings_find(const yard_border_strip strips[2], const yard_perimeter perimeters[2])
{
    approach approaches[2];
    find_approach(&strips[0], &perimeters[0], &approaches[0]);
    find_approach(&strips[1], &perimeters[1], &approaches[1]);
    traffic trips;
    find_traffic(approaches, &trips);
    uint64_t chosen = 0;
    for (crossing next; (next = best_addition(&trips, chosen)).saving > trips.total / WORTHWHILE;)
        chosen = add_crossing(&trips, chosen, next);
    return chosen;
}
