/* Headings come from a wave that spreads from the goals equally fast in every direction (the
 * eikonal equation, by upwind differences). Grid paths and portals play no part in it, so it has
 * no lanes or seams. A cell's heading is the way that the wave came.
 *
 * A heading points only at neighbours that the wave reached earlier, so a unit that follows
 * headings from anywhere in a cell enters no wall and cannot circle. */
#include <math.h>
#include <stdlib.h>

#include "maps/fields/dense.h"

enum { BUCKETS_PER_CHEAPEST_STEP = 2, CELLS_PER_STOP_CHECK = 1 << 15 };

/* An improvement smaller than this part of a step is not worth spreading. */
static const double negligible = 1e-3;

typedef struct {
    yard_plot *plot;
    yard_buckets *buckets;
    double *times;
    bool *is_waiting;
    double buckets_per_time;
} wave;

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double time_towards(const wave *front, uint32_t index, unsigned direction)
{
    bool allowed = front->plot->cells.items[index].moves >> direction & 1;
    return allowed ? front->times[index + (uint32_t)yard_plot_offset(front->plot, direction)]
                   : INFINITY;
}

static inline double arrival_at(const wave *front, uint32_t index)
{
    double across =
        lesser(time_towards(front, index, YARD_EAST), time_towards(front, index, YARD_WEST));
    double down =
        lesser(time_towards(front, index, YARD_SOUTH), time_towards(front, index, YARD_NORTH));
    double cost = front->plot->cells.items[index].cost;
    double gap = fabs(across - down);
    return gap >= cost ? lesser(across, down) + cost
                       : (across + down + sqrt(2 * cost * cost - gap * gap)) / 2;
}

/* Buckets only order the work roughly, so a cell that improves later is spread from again. */
static bool spread_from(wave *front, uint32_t index, uint64_t bucket)
{
    front->is_waiting[index] = false;
    unsigned moves = front->plot->cells.items[index].moves;
#pragma GCC unroll 4
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2) {
        uint32_t next = index + (uint32_t)yard_plot_offset(front->plot, direction);
        if (!(moves >> direction & 1) || front->times[next] <= front->times[index])
            continue;
        double time = arrival_at(front, next);
        if (time >= front->times[next] - negligible)
            continue;
        front->times[next] = time;
        if (front->is_waiting[next])
            continue;
        front->is_waiting[next] = true;
        uint64_t due = (uint64_t)(int64_t)(time * front->buckets_per_time);
        if (!yard_buckets_put(front->buckets, due > bucket ? due : bucket, next))
            return false;
    }
    return true;
}

static yard_status spread(wave *front, yard_stop stop)
{
    size_t spread_count = 0;
    for (uint64_t number = 0; front->buckets->waiting > 0; number++) {
        yard_bucket *bucket = yard_buckets_at(front->buckets, number);
        for (size_t i = 0; i < bucket->count; i++) {
            if (!spread_from(front, bucket->items[i], number))
                return YARD_ERR_NOMEM;
            if (++spread_count % CELLS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
                return YARD_STOPPED;
        }
        yard_buckets_empty(front->buckets, bucket);
    }
    return YARD_OK;
}

static bool add_source(void *context, yard_cell goal)
{
    wave *front = context;
    uint32_t index = yard_plot_index(front->plot, goal);
    front->times[index] = 0;
    return yard_buckets_put(front->buckets, 0, index);
}

/* The angle of a slope from 0 to 1, in headings. A polynomial, since libm's differ by machine. */
static int headings_of_slope(double slope)
{
    double degrees = slope * (45 + (1 - slope) * (14.02 + 3.8 * slope));
    return (int)(degrees * YARD_HEADINGS / 360 + 0.5);
}

/* How much earlier the wave reached the better of two opposite neighbours, or 0. */
static double lead_along(const wave *front, uint32_t index, unsigned *direction)
{
    double ahead = time_towards(front, index, *direction);
    double behind = time_towards(front, index, yard_opposite(*direction));
    if (behind < ahead)
        *direction = yard_opposite(*direction);
    double lead = front->times[index] - lesser(ahead, behind);
    return lead > 0 ? lead : 0;
}

static uint8_t heading_at(const wave *front, uint32_t index)
{
    double time = front->times[index];
    if (time == 0 || isinf(time))
        return time == 0 ? YARD_HEADING_AT_GOAL : YARD_FIELD_NO_WAY;
    unsigned ways[2] = {YARD_EAST, YARD_SOUTH};
    double leads[2] = {lead_along(front, index, &ways[0]), lead_along(front, index, &ways[1])};
    int main = leads[1] > leads[0];
    int turn = (ways[!main] + YARD_DIRECTIONS - ways[main]) % YARD_DIRECTIONS == 2 ? 1 : -1;
    /* Between the two lies a diagonal neighbour, whose corner a unit could cross. */
    unsigned between = (ways[main] + (unsigned)(YARD_DIRECTIONS + turn)) % YARD_DIRECTIONS;
    int swerve = time_towards(front, index, between) < time
                     ? headings_of_slope(leads[!main] / leads[main])
                     : 0;
    int heading = (int)ways[main] * (YARD_HEADINGS / YARD_DIRECTIONS) + turn * swerve;
    return (uint8_t)((heading + YARD_HEADINGS) % YARD_HEADINGS);
}

static yard_status run(wave *front, const yard_view *view, const yard_goals *goals, yard_stop stop,
                       uint8_t *cells)
{
    for (size_t i = 0; i < front->plot->cells.count; i++)
        front->times[i] = INFINITY;
    if (!yard_goals_each(goals, view, view->world, add_source, front))
        return YARD_ERR_NOMEM;
    yard_status status = spread(front, stop);
    for (yard_cell cell = {0, 0}; status == YARD_OK && cell.y < view->bounds.height; cell.y++)
        for (cell.x = 0; cell.x < view->bounds.width; cell.x++)
            *cells++ = heading_at(front, yard_plot_index(front->plot, cell));
    return status;
}

yard_status yard_solve_headings(const yard_view *view, yard_searcher *searcher,
                                const yard_goals *goals, uint8_t *cells)
{
    wave front = {.plot = &searcher->flood.plot, .buckets = &searcher->flood.buckets};
    if (!yard_plot_lay_out(front.plot, view) ||
        !yard_buckets_begin(front.buckets,
                            BUCKETS_PER_CHEAPEST_STEP * front.plot->dearest / front.plot->cheapest +
                                2))
        return YARD_ERR_NOMEM;
    front.buckets_per_time = (double)BUCKETS_PER_CHEAPEST_STEP / front.plot->cheapest;
    front.times = calloc(front.plot->cells.count, sizeof *front.times);
    front.is_waiting = calloc(front.plot->cells.count, sizeof *front.is_waiting);
    yard_status status = front.times && front.is_waiting
                             ? run(&front, view, goals, searcher->stop, cells)
                             : YARD_ERR_NOMEM;
    free(front.times);
    free(front.is_waiting);
    return status;
}
