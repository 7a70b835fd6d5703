#include "maps/search/tide.h"

#include <stdlib.h>
#include <string.h>

#include "maps/kernels/marks.h"
#include "maps/search/price.h"

enum {
    ROUNDS_PER_TILE = 24, /* on average, past which a flood would have been quicker */
    SPARE_ROUNDS = 200,
    VISITS_PER_STOP_CHECK = 128,
    DEAREST_MARK = YARD_MARK_FAR - (1 << 27), /* leaves room for any step */
};

/* What sweeps along the rows work on: the tile turned over, so that its columns are lines. */
typedef struct {
    yard_square ground, turned_ground, turned_marks;
} workbench;

void yard_tide_clear(yard_tide *tide)
{
    free(tide->tiles.items);
    free(tide->squares.items);
    free(tide->queue.items);
    *tide = (yard_tide){0};
}

static size_t number_of(const yard_tide *tide, yard_cell tile)
{
    return (size_t)(tile.y - tide->block.y) * (size_t)tide->block.width +
           (size_t)(tile.x - tide->block.x);
}

bool yard_tide_begin(yard_tide *tide, const yard_view *view, yard_block block, yard_units units)
{
    size_t count = (size_t)block.width * (size_t)block.height;
    tide->view = view;
    tide->block = block;
    tide->units = units;
    tide->aim = (yard_tide_aim){0};
    tide->squares.count = tide->queue.count = 0;
    /* Room for all, so that squares stay in place; memory that is not touched costs nothing. */
    if (!YARD_RESERVE(tide->tiles, count) || !YARD_RESERVE(tide->squares, count))
        return false;
    memset(tide->tiles.items, 0, count * sizeof *tide->tiles.items);
    return true;
}

static yard_square *square_of(yard_tide *tide, yard_tide_tile *tile)
{
    if (!tile->square) {
        yard_square *fresh = &tide->squares.items[tide->squares.count++];
        for (size_t i = 0; i < YARD_COUNT_OF(fresh->cells); i++)
            fresh->cells[i] = YARD_MARK_FAR;
        tile->square = (uint32_t)tide->squares.count;
    }
    return &tide->squares.items[tile->square - 1];
}

static bool enqueue(yard_tide *tide, size_t number, uint32_t due, uint32_t least)
{
    yard_tide_tile *tile = &tide->tiles.items[number];
    tile->least = tile->due ? yard_lesser(tile->least, least) : least;
    if (tile->due && tile->due <= due)
        return true;
    tile->due = due;
    return yard_heap_push(&tide->queue, (yard_heap_item){due, number});
}

bool yard_tide_add_source(yard_tide *tide, yard_cell cell, uint32_t distance)
{
    size_t number = number_of(tide, yard_tile_of(cell));
    yard_tide_tile *tile = &tide->tiles.items[number];
    uint32_t *mark =
        &yard_square_line(square_of(tide, tile), cell.y % YARD_TILE)[cell.x % YARD_TILE];
    *mark = yard_lesser(*mark, distance << YARD_MARK_SHIFT);
    tile->stale_rows |= UINT64_C(1) << cell.y % YARD_TILE;
    tile->stale_columns |= UINT64_C(1) << cell.x % YARD_TILE;
    return enqueue(tide, number, 1, 0);
}

static bool add_goal(void *context, yard_cell goal)
{
    yard_tide *tide = context;
    uint32_t cost = yard_view_charges_entry(tide->view) ? yard_view_cost(tide->view, goal) : 0;
    return yard_tide_add_source(tide, goal, cost * tide->units.straight / 2);
}

bool yard_tide_add_goals(yard_tide *tide, const yard_cell_set *goals)
{
    return yard_cell_set_each(
        goals, yard_rect_overlap(tide->block, yard_block_touching(goals->box)), add_goal, tide);
}

static void lay_out(workbench *bench, const yard_kernels *kernels, const yard_ground *ground)
{
    for (int y = 0; y < YARD_SPAN; y++) {
        uint32_t *restrict line = yard_square_line(&bench->ground, y);
        for (int x = 0; x < YARD_SPAN; x++)
            line[x] = (uint32_t)ground->moves[yard_spot(x, y)] << YARD_MOVES_SHIFT |
                      ground->cost[yard_spot(x, y)];
    }
    kernels->turn(&bench->turned_ground, &bench->ground, YARD_ALL_LINES);
}

static yard_lines advance_both_ways(const yard_tide *tide, yard_square *marks,
                                    const yard_square *ground, bool is_turned, uint64_t *stale)
{
    const yard_front fronts[2][2] = {
        {{1, {YARD_NORTH_WEST, YARD_NORTH, YARD_NORTH_EAST}, tide->units},
         {-1, {YARD_SOUTH_WEST, YARD_SOUTH, YARD_SOUTH_EAST}, tide->units}},
        {{1, {YARD_NORTH_WEST, YARD_WEST, YARD_SOUTH_WEST}, tide->units},
         {-1, {YARD_NORTH_EAST, YARD_EAST, YARD_SOUTH_EAST}, tide->units}}};
    const yard_kernels *kernels = tide->view->kernels;
    yard_lines forth = kernels->advance(marks, ground, &fronts[is_turned][0], *stale);
    yard_lines back = kernels->advance(marks, ground, &fronts[is_turned][1], *stale | forth.lines);
    *stale = back.lines;
    return (yard_lines){forth.lines | back.lines, forth.places | back.places};
}

/* Returns the number of rounds that it took. */
static size_t settle(const yard_tide *tide, workbench *bench, yard_tide_tile *tile,
                     yard_square *marks)
{
    const yard_kernels *kernels = tide->view->kernels;
    size_t rounds = 0;
    for (; tile->stale_rows | tile->stale_columns; rounds++) {
        yard_lines rows = advance_both_ways(tide, marks, &bench->ground, false, &tile->stale_rows);
        tile->stale_columns |= rows.places;
        if (!tile->stale_columns)
            continue;
        kernels->turn(&bench->turned_marks, marks, rounds ? rows : YARD_ALL_LINES);
        yard_lines columns = advance_both_ways(tide, &bench->turned_marks, &bench->turned_ground,
                                               true, &tile->stale_columns);
        tile->stale_rows |= columns.places;
        kernels->turn(marks, &bench->turned_marks, columns);
    }
    return rounds;
}

static uint32_t *on_side(yard_square *square, yard_side side, int position)
{
    int line = side == YARD_RIGHT || side == YARD_BOTTOM ? YARD_TILE : 0;
    return yard_side_direction(side) == YARD_EAST ? yard_square_line(square, line) + position
                                                  : yard_square_line(square, position) + line;
}

/* A border cell's distance, and the least that is left from there to the aim. */
static uint32_t estimate(const yard_tide *tide, uint32_t mark, yard_cell tile, yard_side side,
                         int position)
{
    int spot = yard_side_spot(side, position);
    yard_cell cell = {tile.x * YARD_TILE + spot % YARD_SPAN, tile.y * YARD_TILE + spot / YARD_SPAN};
    int64_t rest = yard_price_floor(tide->view, cell, yard_rect_of(tide->aim.cell)) *
                   tide->units.straight / (2 * (int64_t)YARD_STRAIGHT_PRICE);
    return (mark >> YARD_MARK_SHIFT) + (uint32_t)(rest < YARD_MARK_FAR ? rest : YARD_MARK_FAR);
}

static inline bool pass_border(yard_tide *tide, yard_square *own, yard_cell from, yard_side side)
{
    yard_cell to = yard_cell_moved(from, (YARD_NORTH + 2 * side) % YARD_DIRECTIONS, 1);
    if (!yard_rect_holds(tide->block, to))
        return true;
    size_t number = number_of(tide, to);
    yard_tide_tile *neighbour = &tide->tiles.items[number];
    yard_side facing = (side + 2) % YARD_SIDES;
    yard_square *theirs = square_of(tide, neighbour);
    uint64_t changed = 0;
    uint32_t latest = 0;
    uint32_t least = UINT32_MAX;
    for (int position = 0; position < YARD_SPAN; position++) {
        uint32_t mark = *on_side(own, side, position);
        if (mark >= *on_side(theirs, facing, position))
            continue;
        *on_side(theirs, facing, position) = mark;
        changed |= UINT64_C(1) << position;
        mark = tide->aim.bound ? estimate(tide, mark, from, side, position) : mark;
        least = yard_lesser(least, mark);
        latest = mark > latest ? mark : latest;
    }
    if (!changed)
        return true;
    uint64_t border = UINT64_C(1) << (facing == YARD_TOP || facing == YARD_LEFT ? 0 : YARD_TILE);
    bool is_row = yard_side_direction(side) == YARD_EAST;
    neighbour->stale_rows |= is_row ? border : changed;
    neighbour->stale_columns |= is_row ? changed : border;
    /* Waiting until the whole border is due lets other neighbours have their say first. */
    return enqueue(tide, number, latest + 1, least);
}

bool yard_tide_aim_again(yard_tide *tide, yard_tide_aim aim)
{
    tide->aim = aim;
    yard_block block = tide->block;
    for (yard_cell place = {0, block.y}; place.y < block.y + block.height; place.y++) {
        for (place.x = block.x; place.x < block.x + block.width; place.x++) {
            yard_tide_tile *tile = &tide->tiles.items[number_of(tide, place)];
            if (!(tile->stale_rows | tile->stale_columns))
                continue;
            /* The source's tile has been visited, so all that is unspread is on borders. */
            uint32_t least = UINT32_MAX;
            for (yard_side side = 0; side < YARD_SIDES; side++) {
                for (int position = 0; position < YARD_SPAN; position++) {
                    uint32_t mark = *on_side(square_of(tide, tile), side, position);
                    if (mark < YARD_MARK_FAR)
                        least = yard_lesser(
                            least, aim.bound ? estimate(tide, mark, place, side, position) : mark);
                }
            }
            if (!enqueue(tide, number_of(tide, place), least + 1, least))
                return false;
        }
    }
    return true;
}

static bool is_too_dear(const yard_square *marks)
{
    uint32_t found = 0;
    for (size_t i = 0; i < YARD_COUNT_OF(marks->cells); i++)
        found |= marks->cells[i] - DEAREST_MARK < YARD_MARK_FAR - DEAREST_MARK;
    return found;
}

uint32_t yard_tide_mark(const yard_tide *tide, yard_cell cell)
{
    uint32_t least = YARD_MARK_FAR;
    yard_holder holders[4];
    for (int i = yard_holders_of(cell, holders); i-- > 0;) {
        if (!yard_rect_holds(tide->block, holders[i].tile))
            continue;
        const uint32_t *row = yard_tide_row(tide, holders[i].tile, holders[i].spot / YARD_SPAN);
        least = row ? yard_lesser(least, row[holders[i].spot % YARD_SPAN]) : least;
    }
    return least;
}

static bool is_worth_a_visit(yard_tide *tide, const yard_tide_tile *tile)
{
    yard_tide_aim *aim = &tide->aim;
    if (aim->only_shortest)
        aim->bound =
            yard_lesser(aim->bound, 1 + yard_mark_distance(yard_tide_mark(tide, aim->cell)));
    return !aim->bound || tile->least < aim->bound;
}

yard_status yard_tide_run(yard_tide *tide, bool may_give_up, yard_stop stop)
{
    const yard_view *view = tide->view;
    workbench bench = {0};
    size_t rounds = 0;
    for (size_t visits = 1; tide->queue.count > 0; visits++) {
        if (visits % VISITS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
            return YARD_STOPPED;
        yard_heap_item next = yard_heap_pop(&tide->queue);
        yard_tide_tile *tile = &tide->tiles.items[next.tie];
        if (tile->due != next.key)
            continue;
        tile->due = 0;
        if (!is_worth_a_visit(tide, tile))
            continue;
        if (tide->aim.bound && tide->aim.max_visits-- == 0)
            return YARD_ERR_TOO_LARGE;
        yard_square *marks = square_of(tide, tile);
        yard_cell place = {tide->block.x + (int32_t)next.tie % tide->block.width,
                           tide->block.y + (int32_t)next.tie / tide->block.width};
        lay_out(&bench, view->kernels, yard_view_ground(view, place));
        rounds += settle(tide, &bench, tile, marks);
        if (may_give_up && rounds > SPARE_ROUNDS + ROUNDS_PER_TILE * tide->squares.count)
            return YARD_ERR_TOO_LARGE;
#pragma GCC unroll 4
        for (yard_side side = 0; side < YARD_SIDES; side++)
            if (!pass_border(tide, marks, place, side))
                return YARD_ERR_NOMEM;
    }
    for (size_t i = 0; i < tide->squares.count; i++)
        if (is_too_dear(&tide->squares.items[i]))
            return YARD_ERR_TOO_LARGE;
    return YARD_OK;
}

const uint32_t *yard_tide_row(const yard_tide *tide, yard_cell tile, int y)
{
    uint32_t square = tide->tiles.items[number_of(tide, tile)].square;
    return square ? yard_square_line(&tide->squares.items[square - 1], y) : NULL;
}
