/* A path as a series of straight runs. Searches give their directions as changes in [x, y], and
 * straightening makes bearings of them; the two differ only on hexes. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/geometry.h"

enum { YARD_LINK_EDGE = YARD_DIRECTIONS };

typedef struct {
    unsigned direction; /* or YARD_LINK_EDGE */
    int32_t length;     /* in steps; of a link edge, its index in the navigation grid */
} yard_run;

typedef struct {
    YARD_ARRAY(yard_run) runs;
    bool out_of_memory; /* a run was lost; check once, after the last is added */
} yard_run_path;

/* A link edge is one. */
static inline int32_t yard_run_steps(yard_run run)
{
    return run.direction == YARD_LINK_EDGE ? 1 : run.length;
}

static inline void yard_run_path_clear(yard_run_path *path)
{
    path->runs.count = 0;
    path->out_of_memory = false;
}

/* Lengthens the last run if it goes the same way. */
static inline void yard_run_path_add(yard_run_path *path, unsigned direction, int32_t length)
{
    size_t count = path->runs.count;
    if (count > 0 && path->runs.items[count - 1].direction == direction &&
        direction != YARD_LINK_EDGE)
        path->runs.items[count - 1].length += length;
    else if (!YARD_PUSH(path->runs, (yard_run){direction, length}))
        path->out_of_memory = true;
}

/* Adds `other` walked from its end to its start. A link edge is taken as it is. */
static inline void yard_run_path_add_reversed(yard_run_path *path, const yard_run_path *other)
{
    path->out_of_memory |= other->out_of_memory;
    for (size_t i = other->runs.count; i-- > 0;) {
        yard_run run = other->runs.items[i];
        yard_run_path_add(
            path, run.direction == YARD_LINK_EDGE ? YARD_LINK_EDGE : yard_opposite(run.direction),
            run.length);
    }
}

/* Puts the runs in the opposite order, each as it is. */
static inline void yard_run_path_flip(yard_run_path *path)
{
    yard_run *runs = path->runs.items;
    for (size_t low = 0, high = path->runs.count; low + 1 < high; low++) {
        yard_run run = runs[low];
        runs[low] = runs[--high];
        runs[high] = run;
    }
}

/* Makes `draft` the path, and gives it the path's memory. False, with both unchanged, if memory ran
 * out for the draft. */
static inline bool yard_run_path_replace(yard_run_path *path, yard_run_path *draft)
{
    yard_run_path kept = *draft;
    if (kept.out_of_memory)
        return false;
    *draft = *path;
    *path = kept;
    return true;
}
