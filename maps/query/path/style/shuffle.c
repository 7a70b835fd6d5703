/* A stretch of path with only two neighbouring bearings ends on the same cell whatever their order,
 * unless a ramp takes it to another floor.
 * On open ground one shuffle of it gives every shortest path the same chance. Where that would hit
 * a wall or more expensive ground, ever smaller windows of it are shuffled instead. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/nav/compass.h"
#include "maps/query/path/style/style.h"

enum { SMALLEST_WINDOW = 3, ROUNDS = 2, STEP_NS = 300 };

typedef struct {
    unsigned bearing;
    yard_cell from;
    int64_t cost;
} step;

typedef struct {
    const yard_nav_grid *nav;
    uint64_t *random;
    yard_stop stop;
    YARD_ARRAY(step) steps, tried;
} shuffler;

/* Draws the steps one at a time, so that a wall ends the attempt early. */
static bool try_window(const shuffler *work, step *window, uint32_t count)
{
    yard_meter_only(work->stop, (size_t)count * STEP_NS / 16);
    step *tried = memcpy(work->tried.items, window, count * sizeof *window);
    int64_t spare = 0;
    for (uint32_t i = 0; i < count; i++)
        spare += window[i].cost;
    yard_cell at = window[0].from;
    for (uint32_t i = 0; i < count; i++) {
        step *drawn = &tried[i + yard_random_below(work->random, count - i)];
        unsigned bearing = drawn->bearing;
        drawn->bearing = tried[i].bearing;
        tried[i] = (step){bearing, at, 0};
        tried[i].cost = yard_step_fixed_cost(work->nav, tried[i].from, bearing, &at);
        spare -= tried[i].cost;
        if (tried[i].cost == 0 || spare < 0)
            return false;
    }
    const step *last = &window[count - 1];
    if (!yard_cell_equal(at, yard_nav_moved(work->nav, last->from, last->bearing, 1)))
        return false;
    memcpy(window, tried, count * sizeof *window);
    return true;
}

static void shuffle_stretch(const shuffler *work)
{
    uint32_t count = (uint32_t)work->steps.count;
    if (try_window(work, work->steps.items, count))
        return;
    for (int round = 0; round < ROUNDS; round++)
        for (uint32_t size = count * 2 / 3; size >= SMALLEST_WINDOW; size /= 2)
            for (uint32_t i = 0; i < 2 * count / size; i++)
                try_window(work,
                           work->steps.items + yard_random_below(work->random, count - size + 1),
                           size);
}

static size_t stretch_length(const yard_compass *compass, const yard_run *runs, size_t count)
{
    if (count < 2 || runs[0].direction == YARD_LINK_EDGE || runs[1].direction == YARD_LINK_EDGE ||
        abs(yard_compass_turn(compass, runs[0].direction, runs[1].direction)) != 1)
        return 1;
    size_t length = 2;
    while (length < count && runs[length].direction == runs[length - 2].direction)
        length++;
    return length;
}

static bool add_shuffled(shuffler *work, const yard_run *runs, size_t count, yard_cell *at,
                         yard_run_path *draft)
{
    work->steps.count = 0;
    for (const yard_run *run = runs; run < runs + count; run++) {
        for (int32_t i = 0; i < run->length; i++) {
            step next = {run->direction, *at, 0};
            next.cost = yard_step_fixed_cost(work->nav, next.from, run->direction, at);
            if (!YARD_PUSH(work->steps, next))
                return false;
        }
    }
    if (work->steps.count == 0 || !YARD_RESERVE(work->tried, work->steps.count))
        return false;
    shuffle_stretch(work);
    for (size_t i = 0; i < work->steps.count; i++)
        yard_run_path_add(draft, work->steps.items[i].bearing, 1);
    return yard_meter(work->stop, work->steps.count * STEP_NS);
}

yard_status yard_style_shuffle(const yard_nav_grid *nav, yard_cell from, yard_style *style,
                               yard_run_path *path)
{
    shuffler work = {.nav = nav, .random = &style->random, .stop = style->stop};
    yard_run_path *draft = style->draft;
    yard_run_path_clear(draft);
    for (size_t first = 0, length; first < path->runs.count && !draft->out_of_memory;
         first += length) {
        const yard_run *runs = path->runs.items + first;
        length = stretch_length(yard_compass_of(nav), runs, path->runs.count - first);
        if (length > 1) {
            draft->out_of_memory |= !add_shuffled(&work, runs, length, &from, draft);
        } else {
            yard_run_path_add(draft, runs->direction, runs->length);
            from = yard_run_end(nav, from, *runs);
        }
    }
    free(work.steps.items);
    free(work.tried.items);
    return yard_run_path_replace(path, style->draft) ? YARD_OK : yard_failure(style->stop);
}
