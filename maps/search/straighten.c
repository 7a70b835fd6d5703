/* Runs move one at a time from a waiting stack to the finished trail. Whenever the last two or
 * three can be bettered, their replacements go back on the stack, so that a change spreads in both
 * directions. Each change lowers the price, or keeps it and saves a turn, so this ends. */
#include "maps/search/straighten.h"

#include <stdlib.h>

#include "maps/search/price.h"

enum { MAX_REPLACED = 3 };

typedef struct {
    const yard_view *view;
    yard_trail *done;
    yard_trail *waiting; /* the next run is the last */
    yard_cell end;       /* of the finished trail */
} puller;

/* Two or three runs from a cell. Some may be empty. */
typedef struct {
    yard_cell start;
    yard_run runs[MAX_REPLACED];
} bend;

/* In eighths of a circle, clockwise: from -4 to 3. */
static int turn_between(yard_run first, yard_run second)
{
    return (int)((second.direction - first.direction + 4) % YARD_DIRECTIONS) - 4;
}

static unsigned turned(unsigned direction, int eighths)
{
    return (direction + (unsigned)(eighths + YARD_DIRECTIONS)) % YARD_DIRECTIONS;
}

/* Runs from `first_new` to `last_new` are tested; the others lie on the path already. */
static int64_t price_of(const yard_view *view, const bend *way, int first_new, int last_new)
{
    yard_cell at = way->start;
    int64_t price = 0;
    for (int i = 0; i < MAX_REPLACED; i++) {
        yard_run run = way->runs[i];
        int64_t toll = i >= first_new && i <= last_new ? yard_run_toll(view, at, run)
                                                       : yard_legal_run_toll(view, at, run);
        if (toll == YARD_NO_WAY)
            return INT64_MAX;
        price += toll * yard_price_weight(run.direction);
        at = yard_cell_moved(at, run.direction, run.length);
    }
    return price;
}

static int64_t present_price(const yard_view *view, const bend *way)
{
    return price_of(view, way, MAX_REPLACED, MAX_REPLACED);
}

/* The end of the finished trail. Of two runs, the middle one is left empty. */
static bend last_runs(const puller *work, size_t count)
{
    const yard_run *runs = work->done->runs.items + work->done->runs.count - count;
    bend way = {.start = work->end, .runs = {runs[0], {0, 0}, runs[count - 1]}};
    if (count == MAX_REPLACED)
        way.runs[1] = runs[1];
    for (size_t i = 0; i < count; i++)
        way.start = yard_cell_moved(way.start, runs[i].direction, -runs[i].length);
    return way;
}

static void replace(puller *work, size_t count, const bend *better)
{
    work->done->runs.count -= count;
    work->end = better->start;
    for (int i = MAX_REPLACED - 1; i >= 0; i--)
        if (better->runs[i].length > 0)
            yard_trail_add(work->waiting, better->runs[i].direction, better->runs[i].length);
}

/* Takes `depth` steps off both outer runs, and lengthens the middle one to make up for them. */
static bend slid(bend way, int32_t depth, int32_t growth)
{
    way.runs[0].length -= depth;
    way.runs[1].length += depth * growth;
    way.runs[2].length -= depth;
    return way;
}

/* Slides the middle run towards the inside of a bend: all the way if it can, else until an
 * obstacle or dearer ground stops it. */
static bool slide(puller *work, size_t count, bend way, int32_t growth)
{
    int32_t deepest = yard_min(way.runs[0].length, way.runs[2].length);
    int64_t price = present_price(work->view, &way);
    bend whole = slid(way, deepest, growth);
    if (price_of(work->view, &whole, 1, 1) < price) {
        replace(work, count, &whole);
        return true;
    }
    int32_t depth = 0;
    for (int32_t stride = 1; stride > 0 && depth + 1 < deepest;) {
        bend tried = slid(way, depth + stride, growth);
        int64_t tried_price = depth + stride < deepest ? price_of(work->view, &tried, 1, 1) : price;
        if (tried_price < price) {
            price = tried_price;
            depth += stride;
            stride *= 2;
        } else {
            stride /= 2;
        }
    }
    if (depth > 0) {
        way = slid(way, depth, growth);
        replace(work, count, &way);
    }
    return depth > 0;
}

/* How many steps of a middle run stand for one step of each of the runs 45° either side. */
static int32_t growth_of(unsigned middle)
{
    return yard_is_diagonal(middle) ? 1 : 2;
}

static bool cut_corner(puller *work)
{
    bend way = last_runs(work, 2);
    unsigned first = way.runs[0].direction;
    int turn = turn_between(way.runs[0], way.runs[2]);
    switch (turn) {
    case -4:
        return slide(work, 2, way, 0);
    case -3:
    case 3:
        way.runs[1].direction = turned(first, turn / 3 * (yard_is_diagonal(first) ? 1 : 2));
        return slide(work, 2, way, 1);
    case -2:
    case 2:
        way.runs[1].direction = turned(first, turn / 2);
        return slide(work, 2, way, growth_of(way.runs[1].direction));
    default:
        return false;
    }
}

/* Two runs in one direction with another between them: puts the two together. */
static bool merge_stairs(puller *work, const bend *way)
{
    yard_run both = {way->runs[0].direction, way->runs[0].length + way->runs[2].length};
    const bend choices[] = {{way->start, {way->runs[0], way->runs[2], way->runs[1]}},
                            {way->start, {way->runs[1], both}}};
    int64_t price = present_price(work->view, way);
    for (int i = 0; i < 2; i++) {
        if (price_of(work->view, &choices[i], 1 - i, 2 - i) <= price) {
            replace(work, MAX_REPLACED, &choices[i]);
            return true;
        }
    }
    return false;
}

static void improve_end(puller *work)
{
    size_t count = work->done->runs.count;
    if (count < 2 || cut_corner(work) || count < MAX_REPLACED)
        return;
    bend way = last_runs(work, MAX_REPLACED);
    int first_turn = turn_between(way.runs[0], way.runs[1]);
    int second_turn = turn_between(way.runs[1], way.runs[2]);
    /* Other bends are corners, and rearranging those could also leave the world. */
    if (abs(first_turn) != 1 || abs(second_turn) != 1)
        return;
    if (first_turn == second_turn)
        slide(work, MAX_REPLACED, way, growth_of(way.runs[1].direction));
    else
        merge_stairs(work, &way);
}

void yard_straighten(const yard_view *view, yard_cell from, yard_trail *trail, yard_trail *spare)
{
    yard_trail_clear(spare);
    for (size_t i = trail->runs.count; i-- > 0;)
        yard_trail_add(spare, trail->runs.items[i].direction, trail->runs.items[i].length);
    trail->runs.count = 0;
    puller work = {view, trail, spare, from};
    while (spare->runs.count > 0 && !spare->out_of_memory && !trail->out_of_memory) {
        yard_run run = spare->runs.items[--spare->runs.count];
        yard_trail_add(trail, run.direction, run.length);
        work.end = yard_cell_moved(work.end, run.direction, run.length);
        if (!trail->out_of_memory)
            improve_end(&work);
    }
    trail->out_of_memory |= spare->out_of_memory;
}
