/* The sweeps inside one tile. */
#include "maps/search/sweeping/internal.h"

static void make_far(uint32_t *cells, int count)
{
    for (int i = 0; i < count; i++)
        cells[i] = YARD_LABEL_FAR;
}

static void bar_margins(yard_padded_tile *steps)
{
    for (int line = 0; line <= YARD_TILE; line++)
        make_far(yard_padded_line(steps, line) - YARD_LANES, YARD_LANES);
}

void yard_settler_begin(yard_settler *settler, const yard_kernels *kernels, yard_units units)
{
    settler->kernels = kernels;
    settler->units = units;
    settler->tile = NULL;
    for (int is_turned = 0; is_turned < 2; is_turned++) {
        settler->steps[is_turned].is_turned = is_turned;
        bar_margins(&settler->steps[is_turned].straight);
        bar_margins(&settler->steps[is_turned].falling);
        bar_margins(&settler->steps[is_turned].rising);
    }
    make_far(settler->turned.cells, YARD_LANES);
    make_far(yard_padded_line(&settler->turned, YARD_SPAN),
             (YARD_PADDED_SIDE - YARD_SPAN) * YARD_PADDED_SIDE);
}

/* Whether it has one cost, and all eight moves wherever they stay inside it. */
static bool is_open(const yard_nav_tile *tile)
{
    enum { STRAIGHT_MOVES = 0x55, DIAGONAL_MOVES = 0xAA };
    if (tile->cheapest != tile->highest_cost)
        return false;
    uint32_t sum = 0;
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
        sum += tile->moves[i];
    return sum == YARD_TILE * (STRAIGHT_MOVES * YARD_SPAN + DIAGONAL_MOVES * YARD_TILE);
}

static void weigh_open(yard_line_steps *steps, yard_units units, uint32_t costs)
{
    const uint32_t diagonal = yard_step_units(units, YARD_SOUTH_EAST, costs);
    for (int x = 0; x < YARD_SPAN; x++)
        yard_padded_line(&steps->straight, 0)[x] = yard_label_of(
            yard_step_units(units, YARD_SOUTH, costs), steps->is_turned ? YARD_EAST : YARD_SOUTH);
    for (int x = 0; x < YARD_TILE; x++) {
        yard_padded_line(&steps->falling, 0)[x] = yard_label_of(diagonal, YARD_SOUTH_EAST);
        yard_padded_line(&steps->rising, 0)[x] = yard_label_of(diagonal, YARD_SOUTH_WEST);
    }
}

static void weigh(yard_settler *settler, const yard_nav_tile *tile)
{
    yard_line_steps *rows = &settler->steps[0];
    yard_line_steps *columns = &settler->steps[1];
    settler->tile = tile;
    rows->is_open = columns->is_open = is_open(tile);
    if (rows->is_open) {
        weigh_open(rows, settler->units, 2U * tile->cheapest);
        weigh_open(columns, settler->units, 2U * tile->cheapest);
        return;
    }
    const yard_kernels *kernels = settler->kernels;
    const yard_lines squares = {UINT32_MAX, UINT32_MAX};
    kernels->weigh(rows, &settler->turned, tile, settler->units);
    kernels->turn(&columns->straight, &settler->turned, (yard_lines){UINT64_MAX, UINT32_MAX});
    kernels->turn(&columns->falling, &rows->falling, squares);
    kernels->turn(&columns->rising, &rows->rising, squares);
}

/* The tile by rows or by columns. */
typedef struct {
    yard_padded_tile *labels;
    uint64_t stale[2]; /* the lines that are yet to be spread forwards, and backwards */
    yard_lines behind; /* where the other view has newer labels, by that one's lines */
} view;

static void catch_up(const yard_kernels *kernels, view *own, const view *other)
{
    if (own->behind.lines)
        kernels->turn(own->labels, other->labels, own->behind);
    own->behind = (yard_lines){0, 0};
}

static void advance_both_ways(const yard_kernels *kernels, const yard_line_steps *steps, view *own,
                              view *other)
{
    if (!(own->stale[0] | own->stale[1]))
        return;
    catch_up(kernels, own, other);
    for (int backwards = 0; backwards < 2; backwards++) {
        const yard_lines changed =
            kernels->advance(own->labels, steps, backwards, own->stale[backwards]);
        own->stale[backwards] = 0;
        own->stale[!backwards] |= changed.lines;
        other->stale[0] |= changed.places;
        other->stale[1] |= changed.places;
        other->behind.lines |= changed.lines;
        other->behind.places |= changed.places;
    }
}

size_t yard_settle(yard_settler *settler, const yard_nav_tile *nav_tile, yard_sweeping_tile *tile,
                   yard_padded_tile *labels)
{
    const yard_kernels *kernels = settler->kernels;
    if (settler->tile != nav_tile)
        weigh(settler, nav_tile);
    const uint64_t all = (UINT64_C(1) << YARD_SPAN) - 1;
    view views[2] = {{labels, {tile->stale_rows, tile->stale_rows}, {0, 0}},
                     {&settler->turned, {tile->stale_columns, tile->stale_columns}, {all, all}}};
    /* Sweeping away from the side that the labels came by leaves the least to correct. */
    const int first =
        __builtin_popcountll(tile->stale_columns) < __builtin_popcountll(tile->stale_rows);
    size_t rounds = 0;
    do {
        advance_both_ways(kernels, &settler->steps[first], &views[first], &views[!first]);
        advance_both_ways(kernels, &settler->steps[!first], &views[!first], &views[first]);
        rounds++;
        /* In an open tile, all the steps of a shortest way are taken by one of the four sweeps. */
    } while (!settler->steps[0].is_open &&
             (views[0].stale[0] | views[0].stale[1] | views[1].stale[0] | views[1].stale[1]));
    catch_up(kernels, &views[0], &views[1]);
    tile->stale_rows = tile->stale_columns = 0;
    return rounds;
}
