/* The navigation tile: the cost of each cell and the moves allowed from it. Only the code that
 * makes one knows the rules of movement. Tiles share their borders, so every step lies inside one,
 * and every move can be made in reverse. */
#pragma once
#include "maps/base/interner.h"
#include "maps/nav/cost_raster.h"

enum {
    YARD_AXES = 4, /* the directions from east to south-west */
    YARD_NO_LOCAL_COMPONENT = UINT16_MAX,
};

typedef enum { YARD_TOP, YARD_RIGHT, YARD_BOTTOM, YARD_LEFT, YARD_SIDES } yard_side;

/* A step that changes floor, or is closed. Both of its ends are in the tile's column. */
typedef struct {
    uint16_t cell_index;
    uint8_t direction;
    int8_t climb;    /* or YARD_CLOSED_SIDE */
    bool is_allowed; /* provided that its end is free: a filter may have closed that */
} yard_ramp_step;

typedef struct {
    int8_t lowest, highest; /* the climbs to the floors that the tile depends on */
    uint16_t count;
    yard_rect box; /* around the cells that have steps, from the tile's top-left cell */
    uint8_t directions[YARD_NAV_TILE_CELLS]; /* a bit for each of a cell's ramp steps */
    uint16_t first[YARD_NAV_TILE_CELLS];     /* of those */
    yard_ramp_step steps[];                  /* by cell index, then by direction */
} yard_tile_ramps;

/* Its moves and components have only the steps that stay on its floor. */
typedef struct {
    yard_interned interned;
    const yard_tile_ramps *ramps;    /* NULL unless a ramp is near */
    uint16_t cheapest, highest_cost; /* of the free cells; UINT16_MAX and 0 if there are none */
    /* The least cost per line of crossing the first, middle or last 16 of its rows or columns,
     * roughly. On noisy ground that is far more than `cheapest`, and it is never less. */
    uint16_t crossing_cost;
    uint16_t local_component_count;
    bool is_hex; /* every step then has length 1 */
    bool
        has_fences; /* or ramp steps, or walls to breach, which also bar steps between free cells */
    /* A bit for each of its own cells that is free, in a zone of control, or to be breached. */
    uint32_t free_rows[YARD_TILE], stops[YARD_TILE], breached[YARD_TILE];
    /* For each line of each axis, a bit for each step that is allowed and joins equal costs. */
    uint32_t level_steps[YARD_AXES][2 * YARD_TILE];
    uint8_t moves[YARD_NAV_TILE_CELLS];            /* a bit for each direction */
    uint16_t cost[YARD_NAV_TILE_CELLS];            /* 0 is blocked */
    uint16_t local_component[YARD_NAV_TILE_CELLS]; /* equal if connected inside this tile */
} yard_nav_tile;

/* Gives each of a raster's cells a bit for each axis along which it may step on its floor. */
void yard_nav_tile_find_steps(const yard_cost_raster *raster, uint8_t *restrict steps);

yard_hash yard_nav_tile_key(const yard_cost_raster *raster);

/* A reference to the tile with this cost raster, whose key is given. NULL if memory ran out. */
const yard_nav_tile *yard_nav_tile_derive(yard_interner *interner, yard_hash key,
                                          const yard_cost_raster *raster);

static inline int yard_cell_index(int x, int y)
{
    return y * YARD_SPAN + x;
}

/* The cell index of a cell in its own tile. */
static inline int yard_cell_index_of(yard_cell cell)
{
    return yard_cell_index(cell.x & (YARD_TILE - 1), cell.y & (YARD_TILE - 1));
}

static inline yard_cell yard_cell_at_index(yard_cell tile, int index)
{
    return (yard_cell){tile.x * YARD_TILE + index % YARD_SPAN,
                       tile.y * YARD_TILE + index / YARD_SPAN};
}

static inline int yard_cell_index_offset(unsigned direction)
{
    static const int8_t offsets[YARD_DIRECTIONS] = {1,  YARD_SPAN + 1,  YARD_SPAN,  YARD_SPAN - 1,
                                                    -1, -YARD_SPAN - 1, -YARD_SPAN, 1 - YARD_SPAN};
    return offsets[direction];
}

static inline bool yard_nav_tile_allows(const yard_nav_tile *tile, int index, unsigned direction)
{
    return tile->moves[index] >> direction & 1;
}

/* NULL if the step is not one of those. */
static inline const yard_ramp_step *yard_nav_tile_ramp_step(const yard_nav_tile *tile, int index,
                                                            unsigned direction)
{
    if (!tile->ramps || !(tile->ramps->directions[index] >> direction & 1))
        return NULL;
    const yard_ramp_step *step = &tile->ramps->steps[tile->ramps->first[index]];
    while (step->direction != direction)
        step++;
    return step;
}

/* The direction in which positions along a side are counted. */
static inline unsigned yard_side_direction(yard_side side)
{
    return side == YARD_TOP || side == YARD_BOTTOM ? YARD_EAST : YARD_SOUTH;
}

static inline int yard_side_cell_index(yard_side side, int position)
{
    int line = side == YARD_RIGHT || side == YARD_BOTTOM ? YARD_TILE : 0;
    return yard_side_direction(side) == YARD_EAST ? yard_cell_index(position, line)
                                                  : yard_cell_index(line, position);
}

/* Which of an axis's lines in `level_steps` passes through a cell of the tile. */
static inline int yard_level_line(unsigned axis, int x, int y)
{
    if (axis == YARD_EAST)
        return y;
    return axis == YARD_SOUTH_EAST ? x - y + YARD_TILE - 1 : axis == YARD_SOUTH ? x : x + y;
}

/* Which bit of that line is the step from the cell. */
static inline int yard_level_bit(unsigned axis, int x, int y)
{
    return axis == YARD_EAST ? x : y;
}
