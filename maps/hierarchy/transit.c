#include "maps/hierarchy/transit.h"

#include <math.h>
#include <stdlib.h>

#include "maps/hierarchy/borders.h"
#include "maps/search/price.h"

enum {
    CLUTTER_NEAR_TILES = 6,
    ALWAYS_SHORT = 48,   /* cells apart; a nearer pair may have no whole tile between its ends */
    CLOSE_ENOUGH = 50,   /* a walk within 1/50 of the least possible needs no search */
    AIMED_SEARCHES = 24, /* each goes on from the last; after these, the whole block is searched */
};

uint64_t yard_floor_distance(const yard_view *view, yard_cell from, yard_rect to)
{
    return (uint64_t)yard_price_floor(view, from, to) /
           (2 * YARD_STRAIGHT_PRICE / YARD_STRAIGHT_UNITS);
}

bool yard_station_set(yard_station *station, const yard_view *view, yard_cell cell)
{
    station->cell = cell;
    station->island = yard_view_island(view, cell);
    if (!yard_climb_start(&station->climb, view, cell))
        return false;
    yard_climb_to(&station->climb, view->kernels, 0);
    return true;
}

void yard_station_clear(yard_station *station)
{
    free(station->climb.storage.items);
    *station = (yard_station){0};
}

/* Obstacles on ground of one cost add a small detour at every border, so a trip from among them
 * must be longer for those at its ends not to show. */
int32_t yard_near_tiles(const yard_view *view, yard_cell from)
{
    const yard_ground *ground = yard_view_ground(view, yard_tile_of(from));
    return ground->cheapest == ground->dearest && yard_has_obstacles(ground) ? CLUTTER_NEAR_TILES
                                                                             : YARD_NEAR_TILES;
}

/* The distance from which a trip with an end at `cell` is left to the portals. It is a quarter more
 * than a long trip's, since the tables overrate a distance by the very detours in question. */
static uint64_t long_trip(const yard_view *view, yard_cell cell)
{
    uint64_t rates = 0;
    for (int ring = 0; ring < YARD_NEAR_TILES; ring++)
        rates += yard_least_rate(view, yard_rect_grown(yard_rect_of(yard_tile_of(cell)), ring + 1));
    return rates * (uint64_t)yard_near_tiles(view, cell) * YARD_TILE * YARD_STRAIGHT_UNITS /
           YARD_NEAR_TILES * 5 / 4;
}

/* Portals' detours are bounded only for trips that cross a whole tile and cost enough. */
static bool is_short(const yard_view *view, yard_cell from, yard_cell to, uint32_t distance)
{
    return yard_has_four_moves(view) ||
           yard_rect_holds(yard_rect_grown(yard_rect_of(to), ALWAYS_SHORT - 1), from) ||
           distance == YARD_FAR || distance < long_trip(view, from) ||
           distance < long_trip(view, to);
}

uint32_t yard_ruler_refine(yard_ruler *ruler, yard_cell to, uint32_t distance)
{
    const yard_view *view = ruler->view;
    yard_cell from = ruler->from->cell;
    if (!yard_is_near(view, from, yard_rect_of(to)))
        return distance;
    uint64_t floor = yard_floor_distance(view, from, yard_rect_of(to));
    if (distance <= floor + floor / CLOSE_ENOUGH || !is_short(view, from, to, distance))
        return distance;
    yard_tide *tide = ruler->tide;
    if (ruler->near_searches <= AIMED_SEARCHES) {
        yard_tide_aim aim = {0};
        if (ruler->near_searches < AIMED_SEARCHES)
            aim = (yard_tide_aim){to, distance, true, SIZE_MAX};
        bool ok;
        if (ruler->near_searches++ == 0) {
            ok = yard_tide_begin(tide, view, yard_near_block(view, from),
                                 yard_table_units(yard_view_is_hex(view))) &&
                 yard_tide_add_source(tide, from, 0);
            tide->aim = aim;
        } else {
            ok = yard_tide_aim_again(tide, aim);
        }
        /* A way that is too dear for a mark is missing, and the others are right. */
        ruler->out_of_memory |= !ok || yard_tide_run(tide, false, (yard_stop){0}) == YARD_ERR_NOMEM;
    }
    return ruler->out_of_memory
               ? distance
               : yard_lesser(distance, yard_mark_distance(yard_tide_mark(tide, to)));
}

uint32_t yard_ruler_inside(yard_ruler *ruler, yard_cell to)
{
    yard_cell tile = yard_tile_of(to);
    if (!yard_cell_equal(tile, yard_tile_of(ruler->from->cell)))
        return YARD_FAR;
    if (!ruler->has_own_tile) {
        /* Marks that are too dear for a larger tide are still right inside one tile. */
        ruler->out_of_memory |= !yard_tide_begin(ruler->tide, ruler->view, yard_rect_of(tile),
                                                 yard_table_units(yard_view_is_hex(ruler->view))) ||
                                !yard_tide_add_source(ruler->tide, ruler->from->cell, 0) ||
                                yard_tide_run(ruler->tide, false, (yard_stop){0}) == YARD_ERR_NOMEM;
        ruler->has_own_tile = true;
    }
    if (ruler->out_of_memory)
        return YARD_FAR;
    return yard_walk_charged(
        ruler->view,
        yard_mark_distance(yard_tide_row(ruler->tide, tile, to.y % YARD_TILE)[to.x % YARD_TILE]),
        ruler->from->cell, to);
}

uint32_t yard_ruler_to(yard_ruler *ruler, const yard_station *to)
{
    if (to->island != ruler->from->island)
        return YARD_FAR;
    yard_meeting meeting =
        yard_climb_meet_whole(&ruler->from->climb, &to->climb, ruler->view->kernels);
    uint32_t distance =
        yard_walk_charged(ruler->view, yard_ruler_refine(ruler, to->cell, meeting.distance),
                          ruler->from->cell, to->cell);
    return yard_view_is_even(ruler->view)
               ? yard_lesser(distance, yard_ruler_inside(ruler, to->cell))
               : distance;
}

static void count_bytes(yard_transit *transit, size_t bytes)
{
    transit->bytes += bytes;
    *transit->account += bytes;
}

/* Hops that start or end on a cell where one starts all share its station. */
static const yard_station *station_for(yard_transit *transit, const yard_view *view, yard_cell cell,
                                       uint32_t hop)
{
    yard_hop_span leaving = yard_hops_from(&view->hops, cell);
    yard_station *station =
        &transit->stations[leaving.first < leaving.end ? leaving.first : transit->count + hop];
    if (station->island)
        return station;
    if (!yard_station_set(station, view, cell))
        return NULL;
    count_bytes(transit, station->climb.storage.capacity * sizeof(uint32_t));
    return station;
}

static bool fill(yard_transit *transit, const yard_view *view)
{
    size_t count = transit->count;
    transit->entries = calloc(2 * count, sizeof(yard_station *));
    transit->stations = calloc(2 * count, sizeof *transit->stations);
    transit->rows = calloc(count, sizeof *transit->rows);
    transit->tolls = calloc(transit->stride, sizeof *transit->tolls);
    if (!transit->entries || !transit->stations || !transit->rows || !transit->tolls)
        return false;
    count_bytes(transit, 2 * count * (sizeof(yard_station) + 2 * sizeof(void *)));
    transit->exits = transit->entries + count;
    yard_row_clear(transit->tolls, transit->stride);
    for (uint32_t i = 0; i < count; i++) {
        const yard_hop *hop = &view->hops.items[i];
        transit->tolls[i] = (uint32_t)fmax(1, ceil(hop->cost * YARD_STRAIGHT_UNITS));
        transit->entries[i] = station_for(transit, view, hop->from, i);
        transit->exits[i] = transit->entries[i] ? station_for(transit, view, hop->to, i) : NULL;
        if (!transit->exits[i])
            return false;
    }
    return true;
}

yard_transit *yard_transit_create(const yard_view *view, atomic_size_t *account)
{
    yard_transit *transit = malloc(sizeof *transit);
    if (!transit)
        return NULL;
    *transit = (yard_transit){.count = view->hops.count,
                              .stride = (uint32_t)yard_whole_lanes(view->hops.count)};
    transit->account = account;
    if (fill(transit, view))
        return transit;
    yard_transit_destroy(transit);
    return NULL;
}

void yard_transit_destroy(yard_transit *transit)
{
    if (!transit)
        return;
    for (size_t i = 0; transit->stations && i < 2 * (size_t)transit->count; i++)
        yard_station_clear(&transit->stations[i]);
    for (size_t i = 0; transit->rows && i < transit->count; i++)
        free(transit->rows[i]);
    *transit->account -= transit->bytes;
    free(transit->entries);
    free(transit->stations);
    free((void *)transit->rows);
    free(transit->tolls);
    free(transit);
}

void yard_transit_measure(yard_ruler *ruler, uint32_t *row)
{
    const yard_transit *transit = ruler->view->transit;
    for (uint32_t hop = 0; hop < transit->stride; hop++)
        row[hop] = hop < transit->count ? yard_ruler_to(ruler, transit->entries[hop]) : YARD_FAR;
}

const uint32_t *yard_transit_row(const yard_view *view, yard_tide *tide, uint32_t hop)
{
    yard_transit *transit = view->transit;
    uint32_t *known = transit->rows[hop];
    if (known)
        return known;
    uint32_t *row = calloc(transit->stride, sizeof *row);
    yard_ruler ruler = {.view = view, .tide = tide, .from = transit->exits[hop]};
    if (row)
        yard_transit_measure(&ruler, row);
    if (!row || ruler.out_of_memory ||
        !atomic_compare_exchange_strong(&transit->rows[hop], &known, row)) {
        free(row);
        return known;
    }
    count_bytes(transit, transit->stride * sizeof *row);
    return row;
}
