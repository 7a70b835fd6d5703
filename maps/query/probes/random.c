/* Rejection sampling is quick unless few cells qualify, and counting the cells is quick if few do.
 * The two take turns, with growing limits, until one ends. Either gives each cell the same chance,
 * and whether the count ends does not depend on what it draws. */
#include "maps/base/random.h"
#include "maps/base/gather.h"
#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"
#include "maps/search/floor_distance.h"
#include "maps/search/ramp_view.h"

enum {
    FIRST_TRIES = 2,   /* on each floor, as all tries are */
    FIRST_COLUMNS = 8, /* that are counted; before that there is a try for every two */
    LIMIT_GROWTH = 4,
    TRY_NS = 100,
    LINE_NS = 30,
    COMPONENT_NS = 200,
    DISC_TILE_NS = 5000,
};

typedef struct {
    const yard_nav_grid *nav;
    yard_cell centre;
    bool has_radius; /* otherwise every floor is in range */
    yard_disc disc;
    yard_rect box; /* around the cells that qualify, on the centre's floor */
    uint64_t component, random;
    yard_reached *reached;
    size_t columns_left; /* that the count may enter */
    uint32_t seen;
    yard_cell drawn;
    yard_cell_set across; /* the cells of other floors that have been seen */
    yard_stop stop;
} sampler;

static bool is_reached(const sampler *draw, yard_cell cell)
{
    return yard_link_edges_join(&draw->nav->link_edges, draw->component,
                                yard_nav_component(draw->nav, cell));
}

static yard_status draw_by_rejection(sampler *draw, size_t tries)
{
    const yard_nav_grid *nav = draw->nav;
    const yard_rect box = draw->box;
    const int32_t floors =
        !draw->has_radius || yard_nav_has_ramp_in(nav, box) ? nav->floors.count : 1;
    for (size_t i = 0; i < tries * (size_t)floors; i++) {
        if (!yard_meter(draw->stop, TRY_NS))
            return YARD_STOPPED;
        int32_t x = box.x + (int32_t)yard_random_below(&draw->random, (uint32_t)box.width);
        yard_cell at = {x, box.y + (int32_t)yard_random_below(&draw->random, (uint32_t)box.height)};
        if (!yard_disc_holds(&draw->disc, at))
            continue;
        if (floors > 1)
            at = yard_cell_on_floor(nav->floors, at,
                                    (int32_t)yard_random_below(&draw->random, (uint32_t)floors));
        if (!is_reached(draw, at))
            continue;
        if (!draw->has_radius || yard_nav_gap(nav, draw->centre, at) != YARD_OUT_OF_RANGE) {
            draw->drawn = at;
            return YARD_OK;
        }
        if (!yard_meter(draw->stop, (size_t)(box.width + box.height) * LINE_NS))
            return YARD_STOPPED;
    }
    return YARD_GAVE_UP;
}

/* Reservoir sampling: of the n cells seen so far, each new one replaces the one drawn with a chance
 * of 1/n. Returns which of the `count` new ones does, or a greater number if none. */
static uint32_t offer(sampler *draw, uint32_t count)
{
    return count ? yard_random_below(&draw->random, draw->seen += count) : 0;
}

/* Sets `marks` to 1 for the reached cells of a tile. False if it has none. */
static bool mark_reached(const sampler *draw, const yard_reached_block *column, int32_t floor,
                         const yard_nav_tile *tile, uint8_t *restrict marks)
{
    bool has_any = false;
    for (uint16_t local = 0; local < tile->local_component_count; local++) {
        if (!yard_reached_holds(draw->reached, column, floor, local))
            continue;
        if (!has_any)
            memset(marks, 0, YARD_NAV_TILE_CELLS);
        has_any = true;
        for (int i = 0; i < YARD_TILE * YARD_SPAN; i++)
            marks[i] |= tile->local_component[i] == local;
    }
    return has_any;
}

static bool draw_in_tile(sampler *draw, const yard_reached_block *column, int32_t floor)
{
    const yard_cell place =
        yard_nav_tile_raised(draw->nav, (yard_cell){column->columns.x, column->columns.y}, floor);
    const yard_nav_tile *tile = yard_nav_tile_at(draw->nav, place);
    uint8_t marks[YARD_NAV_TILE_CELLS];
    if (!mark_reached(draw, column, floor, tile, marks))
        return true;
    const yard_rect cells = yard_tile_cells(place);
    const yard_rect near = draw->has_radius ? yard_rect_overlap(draw->box, cells) : cells;
    uint32_t rows[YARD_TILE] = {0};
    uint32_t count = 0;
    for (int32_t y = near.y - cells.y; y < near.y + near.height - cells.y; y++) {
        rows[y] = yard_gather_bits(marks + yard_cell_index(0, y), 0);
        for (uint32_t rest = draw->has_radius ? rows[y] : 0; rest; rest &= rest - 1)
            if (!yard_disc_holds(&draw->disc,
                                 (yard_cell){cells.x + __builtin_ctz(rest), cells.y + y}))
                rows[y] ^= rest & -rest;
        count += rows[y] ? (uint32_t)__builtin_popcount(rows[y]) : 0;
    }
    uint32_t chosen = offer(draw, count);
    if (chosen < count) {
        int32_t y = 0;
        for (; chosen >= (uint32_t)__builtin_popcount(rows[y]); y++)
            chosen -= (uint32_t)__builtin_popcount(rows[y]);
        for (; chosen > 0; chosen--)
            rows[y] &= rows[y] - 1;
        draw->drawn = (yard_cell){cells.x + __builtin_ctz(rows[y]), cells.y + y};
    }
    return yard_meter(draw->stop, (size_t)tile->local_component_count * COMPONENT_NS +
                                      (draw->has_radius ? DISC_TILE_NS : 0));
}

/* With a radius, it draws only from the centre's floor. */
static yard_status draw_in_block(sampler *draw, const yard_reached_block *block)
{
    const yard_floors floors = draw->nav->floors;
    if (yard_block_is_tile(block->columns)) {
        if (draw->columns_left-- == 0)
            return YARD_GAVE_UP;
        for (int32_t floor = 0; floor < floors.count; floor++)
            if ((!draw->has_radius || floor == yard_floor_of(floors, draw->centre)) &&
                !draw_in_tile(draw, block, floor))
                return YARD_STOPPED;
        return YARD_OK;
    }
    const yard_rect box = yard_rect_from_above(floors, draw->box);
    yard_status status = YARD_OK;
    for (int half = 0; status == YARD_OK && half < 2; half++) {
        yard_reached_block next;
        if (!yard_reached_half(draw->reached, block, half, draw->stop, &next))
            return yard_failure(draw->stop);
        if (next.has_any &&
            !yard_rect_empty(yard_rect_overlap(box, yard_block_cells(next.columns))))
            status = draw_in_block(draw, &next);
    }
    return status;
}

static bool draw_across_ramp(void *context, yard_cell cell)
{
    sampler *draw = context;
    if (yard_cell_set_holds(&draw->across, cell) || !is_reached(draw, cell))
        return true;
    if (offer(draw, 1) == 0)
        draw->drawn = cell;
    return yard_cell_set_add(&draw->across, cell);
}

static yard_status draw_by_counting(sampler *draw, size_t max_columns)
{
    const yard_nav_grid *nav = draw->nav;
    draw->seen = 0;
    draw->columns_left = max_columns;
    const yard_reached_block root = yard_reached_root(draw->reached);
    const yard_status status = draw_in_block(draw, &root);
    if (status != YARD_OK || !draw->has_radius || !yard_nav_has_ramps(nav))
        return status;
    const bool ok = yard_cell_set_begin(&draw->across, nav) &&
                    yard_each_across_ramps(nav, (yard_viewpoint){.cell = draw->centre},
                                           draw->disc.gap, draw_across_ramp, draw, draw->stop);
    yard_cell_set_clear(&draw->across);
    return ok ? YARD_OK : yard_failure(draw->stop);
}

static yard_status draw_from_few(sampler *draw)
{
    const yard_floors floors = draw->nav->floors;
    if (!yard_reached_begin(draw->reached, draw->nav, draw->component))
        return YARD_ERR_NOMEM;
    const yard_rect bounds = yard_block_cells(yard_reached_bounds(draw->reached));
    draw->box = yard_rect_overlap(
        draw->box, yard_rect_raised(floors, bounds, yard_floor_of(floors, draw->centre)));
    yard_status status = YARD_GAVE_UP;
    for (size_t columns = FIRST_COLUMNS; status == YARD_GAVE_UP; columns *= LIMIT_GROWTH) {
        status = draw_by_rejection(draw, columns / 2);
        if (status == YARD_GAVE_UP)
            status = draw_by_counting(draw, columns);
    }
    return status;
}

yard_status yard_random_cell(const yard_nav_data *data, yard_searcher *searcher,
                             yard_absolute_cell from, double radius, uint64_t seed,
                             yard_absolute_cell *found)
{
    const yard_nav_grid *nav = data->grid;
    yard_status status = yard_nav_grid_reach(nav, from, from);
    if (status != YARD_OK)
        return status;
    yard_cell centre = yard_nav_local(nav, from);
    /* Units that share a seed do not all go the same way. */
    yard_hash mixed = yard_hash_extend((yard_hash){seed, 0}, &centre, sizeof centre);
    sampler draw = {.nav = nav,
                    .centre = centre,
                    .has_radius = radius < YARD_MAX_COORDINATE,
                    .disc = yard_disc_within(nav->layout, centre, radius, 1),
                    .component = yard_nav_component(nav, centre),
                    .random = mixed.low,
                    .drawn = centre,
                    .reached = &searcher->path.goals.nearest.reached,
                    .stop = searcher->stop};
    draw.box = yard_nav_disc_box(nav, &draw.disc);
    status = draw_by_rejection(&draw, FIRST_TRIES);
    if (status == YARD_GAVE_UP)
        status = draw_from_few(&draw);
    if (status == YARD_OK)
        *found = yard_nav_absolute(nav, draw.drawn);
    return status;
}
