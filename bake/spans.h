/* A level as spans: the places where ground has headroom, several to a column, and the steps
 * between them. Cells count from the top-left one of `bounds`. */
#pragma once
#include "bake/mesh.h"

enum { YARD_NO_STEP = UINT8_MAX, YARD_NO_FLOOR = UINT8_MAX };

#define YARD_NO_SPAN UINT32_MAX

typedef struct {
    uint16_t x, y;
    float height;
    uint8_t steps[YARD_HEX_SIDES]; /* for each side, which span of the next column it leads to */
    uint8_t terrain;
    uint8_t floor; /* YARD_NO_FLOOR until it has one, and for good if it is dropped */
} yard_span;

/* A solid where no unit can stand: a wall, a steep slope, or ground with too little headroom. */
typedef struct {
    float bottom, top;
} yard_obstacle;

typedef struct {
    uint32_t first, end;
} yard_range;

typedef struct {
    yard_range spans, obstacles; /* from the lowest up */
} yard_column;

/* Zeroed, it is empty. */
typedef struct {
    yard_rect bounds;
    yard_grid grid; /* for cells that are counted so */
    unsigned sides;
    YARD_ARRAY(yard_span) spans; /* tile by tile, then row by row */
    YARD_ARRAY(yard_obstacle) obstacles;
    size_t cramped;                   /* cells of ground that lack headroom */
    struct yard_column_start **tiles; /* NULL where there is nothing */
    int32_t tiles_across, tiles_down;
} yard_level;

/* Clear the level whether or not it was found. */
bool yard_level_find(const yard_reading *in, const yard_bake_options *options,
                     const yard_mesh *mesh, yard_rect bounds, yard_level *level);
void yard_level_clear(yard_level *level);

/* Empty outside the bounds. */
yard_column yard_level_column(const yard_level *level, yard_cell cell);

static inline yard_cell yard_span_cell(const yard_span *span)
{
    return (yard_cell){span->x, span->y};
}

/* Sides count clockwise, so the first half of them has each edge once. */
static inline yard_cell yard_level_beside(const yard_level *level, yard_cell cell, unsigned side)
{
    return yard_grid_moved(level->grid, cell,
                           yard_grid_is_hex(level->grid) ? yard_hex_bearing(side) : 2 * side, 1);
}

static inline unsigned yard_level_opposite(const yard_level *level, unsigned side)
{
    return (side + level->sides / 2) % level->sides;
}

/* Where a step across a side leads, or YARD_NO_SPAN. Steps are two-way. */
static inline uint32_t yard_level_step(const yard_level *level, uint32_t from, unsigned side)
{
    const yard_span *span = &level->spans.items[from];
    if (span->steps[side] == YARD_NO_STEP)
        return YARD_NO_SPAN;
    yard_cell next = yard_level_beside(level, yard_span_cell(span), side);
    return yard_level_column(level, next).spans.first + span->steps[side];
}

/* For each span, 1 if one of its sides has no step, else 1 more than its least neighbour's, up to
 * 255. The caller frees it. NULL if memory ran out. */
uint8_t *yard_level_clearances(const yard_level *level);

#define YARD_FLOORS_ADVICE                                                                         \
    "check --scale, --up and --agent-height, or leave parts out with --clip or --skip-node"
