/* What the files of the eikonal solver share. */
#pragma once
#include "maps/kernels/wavefront.h"
#include "maps/search/eikonal.h"

/* A corner's number is half of its direction, rounded down. */
enum { YARD_CORNERS = 4 };

static inline int yard_wave_skew(unsigned corner)
{
    return corner % 2 ? -1 : 1;
}

struct yard_eikonal_tile {
    yard_wave_tile times;
    uint32_t edges[YARD_SIDES][YARD_TILE]; /* its outermost times, as its neighbours read them */
    uint32_t halos[YARD_SIDES][YARD_HALO]; /* theirs, as it last read them */
    uint8_t edge_moves[YARD_SIDES][YARD_TILE];

    yard_cell place;
    uint32_t number; /* in `slots` */
    const yard_nav_tile *nav_tile;
    int64_t base; /* the start of the window that its times count from */
    uint64_t due; /* its key in the queue; 0 if it is not there */
    uint64_t min; /* while it is due: its new times bring the wave to no wanted cell sooner */
    /* The corners to sweep from first, as the wave is likely to come from between them. */
    unsigned upwind[2];
    /* For the pass from each corner, the lines with times that it has not spread. */
    uint32_t stale[YARD_CORNERS];
    /* For ramps, a bit for each cell that has fallen outside a pass, or is beside a changed halo.
     */
    uint32_t unspread[YARD_TILE];
    uint32_t first_exit, first_entry; /* link edges, from 1 */
    bool has_squeezes, has_ramps;
    bool is_visited; /* in this window */
    bool is_awaited; /* it has wanted cells that the wave has yet to reach */
    void *block;     /* to free */

    /* The moves of its own cells: on their floor and, if it has ramps, to another. */
    uint8_t moves[YARD_TILE_CELLS], ramp_moves[YARD_TILE_CELLS];
    /* By a corner's parity. They lack the diagonals that only seem to squeeze, beside a ramp step.
     */
    uint8_t skewed_moves[2][YARD_TILE_CELLS];
};

/* One solve. Times of 64 bits count from the goals, and the others from `base`. */
typedef struct {
    yard_eikonal_request request;
    yard_eikonal *scratch;
    const yard_nav_grid *nav;
    bool is_hex;
    uint32_t scale; /* the pace of cost 1 */
    int64_t base;
    uint32_t fresh; /* earlier times belong to an earlier window */

    yard_rect target; /* the wanted cells, on floor 0 */
    size_t awaited;   /* tiles */
    int64_t latest;   /* of the wanted cells in the other tiles, when the wave first reached them */
} yard_wave;

/* The least by which a cell's time exceeds that of a neighbour on which it depends. */
static inline yard_units yard_wave_lags(const yard_wave *wave, uint32_t cost)
{
    const uint32_t pace = cost * wave->scale;
    return wave->is_hex ? (yard_units){pace / 2 - 1, pace / 2 - 1}
                        : (yard_units){yard_least_lag(pace), pace - 1};
}

static inline uint32_t *yard_wave_time(yard_eikonal_tile *tile, yard_cell cell)
{
    return &tile->times.lines[cell.y & (YARD_TILE - 1)][cell.x & (YARD_TILE - 1)];
}

static inline int yard_wave_index(yard_cell cell)
{
    return (cell.y & (YARD_TILE - 1)) * YARD_TILE + (cell.x & (YARD_TILE - 1));
}

static inline yard_cell yard_wave_cell(const yard_eikonal_tile *tile, int index)
{
    return (yard_cell){tile->place.x * YARD_TILE + index % YARD_TILE,
                       tile->place.y * YARD_TILE + index / YARD_TILE};
}

/* A cell as the `tie` of a heap's item. It is under 2^63. */
static inline uint64_t yard_wave_pack(yard_cell cell)
{
    return (uint64_t)cell.y << 32 | (uint32_t)cell.x;
}

static inline yard_cell yard_wave_unpack(uint64_t packed)
{
    return (yard_cell){(int32_t)(uint32_t)packed, (int32_t)(packed >> 32)};
}

/* tiles.c. Those that return a bool are false if memory ran out. */

/* A tile's record, with its times moved to the present window. The first is NULL if it has none,
 * and the second makes one, unless memory runs out. Records never move. */
yard_eikonal_tile *yard_wave_find(const yard_wave *wave, yard_cell place);
yard_eikonal_tile *yard_wave_reach(yard_wave *wave, yard_cell place);

/* Neither `due` nor `min` counts from the window's start. */
bool yard_wave_enqueue(yard_wave *wave, yard_eikonal_tile *tile, uint64_t due, uint64_t min);

/* Gives a cell of the tile a lower time, and queues the tile. */
bool yard_wave_lower(yard_wave *wave, yard_eikonal_tile *tile, yard_cell cell, uint32_t time);

/* visit.c */

void yard_wave_read_halos(const yard_wave *wave, yard_eikonal_tile *tile);

/* Sweeps a tile until no line is stale, and returns the number of passes that it took. */
size_t yard_wave_settle(const yard_wave *wave, yard_eikonal_tile *tile);

/* Shows its edges to its neighbours, and queues those whose times they could lower. */
bool yard_wave_pass_edges(yard_wave *wave, yard_eikonal_tile *tile);

/* cells.c */

/* Updates a tile's cells with ramp steps, and those that they lead to, after passes that began from
 * the times `before`. It is also false if it is stopped. */
bool yard_wave_pass_ramps(yard_wave *wave, yard_eikonal_tile *tile, const yard_wave_tile *before);

/* Gives out the headings of the present window. */
void yard_wave_put_headings(const yard_wave *wave, yard_eikonal_tile *tile);

static inline int64_t yard_wave_time_of_cost(const yard_wave *wave, double cost)
{
    return (int64_t)(cost * wave->scale + 0.5);
}

static inline int64_t yard_wave_goal_time(const yard_wave *wave, yard_cell goal)
{
    return yard_wave_time_of_cost(
        wave, yard_fixed_to_real(yard_cell_set_bias(wave->request.goals, goal)));
}

/* target.c */

static inline bool yard_wave_is_narrow(const yard_wave *wave)
{
    return !yard_rect_empty(wave->target);
}

/* Notes which wanted cells can be reached. Also false if it is stopped. */
bool yard_wave_aim(yard_wave *wave);

/* After a visit to a tile that is awaited. */
void yard_wave_review(yard_wave *wave, yard_eikonal_tile *tile);

/* No wanted cell with an earlier time than this depends on a cell's. `cell` is on floor 0. It is
 * the estimate of A*, but with the lags of the cheapest ground in place of the steps' costs. */
static inline uint64_t yard_wave_estimate(const yard_wave *wave, yard_cell cell, uint32_t time)
{
    const uint64_t own = (uint64_t)wave->base + time;
    if (!yard_wave_is_narrow(wave))
        return own;
    const yard_units lags = yard_wave_lags(wave, wave->nav->component_tree->cheapest);
    const yard_cell apart = yard_grid_apart(wave->nav->layout, cell, wave->target);
    return own + (uint64_t)abs(apart.x - apart.y) * lags.straight +
           (uint64_t)yard_min(apart.x, apart.y) * lags.diagonal;
}

/* Whether the wanted cells' headings no longer depend on anything with this estimate. They read
 * earlier neighbours, which may be a step outside. */
static inline bool yard_wave_can_skip(const yard_wave *wave, uint64_t estimate)
{
    return yard_wave_is_narrow(wave) && wave->awaited == 0 &&
           estimate > (uint64_t)wave->latest + wave->nav->component_tree->cheapest * wave->scale;
}
