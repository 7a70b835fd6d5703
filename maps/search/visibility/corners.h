/* The visibility graph, with only the edges that a taut path can use: those that pass both of their
 * corners without pointing into either. A corner is a point of the lattice with exactly one blocked
 * cell beside it. A path keeps to one quadrant of directions as it rounds one, so each has two
 * lists of edges, one for each way past it. An offset corner has one list, for all directions.
 *
 * A pinch is a point where two blocked cells touch diagonally, with free cells on the other
 * diagonal. It is a corner too if the profile may pass through it.
 *
 * A list records the columns that it depends on and their content, so a later version of the world
 * takes over every list that its edits did not touch. */
#pragma once
#include "maps/search/visibility/offset_corners.h"

/* It has the coordinates of the cell to its south-east or, if it is offset, of the one that it is
 * in. */
typedef struct {
    int16_t x, y;
    uint16_t slot; /* in its tile: the list to go on by */
    uint8_t floor;
    uint8_t offset; /* which of that cell's corners it is near; 0 unless it is offset */
} yard_corner;

static inline yard_corner yard_corner_at(const yard_nav_grid *nav, yard_cell cell, unsigned offset)
{
    const int32_t floor = yard_floor_of(nav->floors, cell);
    cell = yard_cell_raised(nav->floors, cell, -floor);
    return (yard_corner){(int16_t)cell.x, (int16_t)cell.y, 0, (uint8_t)floor, (uint8_t)offset};
}

static inline yard_cell yard_corner_cell(const yard_nav_grid *nav, yard_corner corner)
{
    return yard_cell_raised(nav->floors, (yard_cell){corner.x, corner.y}, corner.floor);
}

static inline yard_point yard_offset_corner_point(yard_cell cell, unsigned corner)
{
    return yard_point_plus(yard_centre_of(cell),
                           (yard_point){yard_step(corner).x, yard_step(corner).y},
                           0.5 - YARD_CORNER_OFFSET);
}

/* As seen from above. */
static inline yard_point yard_corner_point(yard_corner corner)
{
    return corner.offset ? yard_offset_corner_point((yard_cell){corner.x, corner.y}, corner.offset)
                         : (yard_point){corner.x, corner.y};
}

/* Whether the unit can step through the pinch at a corner. */
static inline bool yard_passes_pinch(const yard_nav_grid *nav, yard_cell corner)
{
    bool is_falling = yard_is_free(nav, corner.x, corner.y);
    yard_cell below = {corner.x - !is_falling, corner.y};
    return yard_is_free(nav, below.x, below.y) &&
           yard_step_cost_sum(nav, below, is_falling ? YARD_NORTH_WEST : YARD_NORTH_EAST);
}

typedef struct {
    atomic_uint references;
    uint32_t count;
    yard_block columns;
    uint64_t content;
    /* 1 if a path turns clockwise round the corner, -1 if anticlockwise, and 0 at a pinch or an
     * offset corner, where it may turn either way. */
    int winding;
    yard_corner edges[]; /* the sharpest turn round the corner first */
} yard_corner_list;

/* The corners that have the coordinates of one tile's cells. The nth in reading order has the slots
 * 2n, for going down past it, and 2n + 1, for going up. Offset corners come after the others, and
 * use the first of their two. */
typedef struct {
    atomic_uint references;
    uint32_t slot_count;
    uint32_t rows[YARD_TILE];
    uint32_t falling[YARD_TILE]; /* those whose blocked cell is to the north-west or south-east */
    uint16_t first_of_row[YARD_TILE];
    uint32_t offset_count;
    const uint32_t *fenced;  /* as yard_find_fenced_cells has it; NULL if no cell is */
    const uint16_t *offsets; /* in order, each offset corner's cell in reading order, times 4, plus
                                half its `offset` */
    _Atomic(yard_corner_list *) lists[];
} yard_corner_tile;

typedef struct {
    const yard_nav_grid *grid; /* which must outlive it */
    atomic_size_t *account;
    size_t own_bytes;
    _Atomic(yard_corner_tile *) *tiles;
    yard_corner_tile **inherited; /* each tile as an earlier version had it, or NULL */
    uint64_t *sums;               /* of a hash of each column, over all above and left */
} yard_corner_graph;

/* `base` is the graph of a navigation grid with the same size and rules, or NULL. It adds the
 * memory that it takes, now or later, to *account. NULL if memory ran out. */
yard_corner_graph *yard_corner_graph_create(const yard_nav_grid *nav, const yard_corner_graph *base,
                                            atomic_size_t *account);

/* Accepts NULL. */
void yard_corner_graph_destroy(yard_corner_graph *graph);

const yard_corner_tile *yard_corners_find(const yard_corner_graph *graph, yard_cell tile);

/* NULL if memory ran out. */
static inline const yard_corner_tile *yard_corners_in(const yard_corner_graph *graph,
                                                      yard_cell tile)
{
    const yard_corner_tile *known = graph->tiles[yard_nav_tile_number(graph->grid, tile)];
    return known ? known : yard_corners_find(graph, tile);
}

static inline bool yard_corner_is_falling(const yard_corner_tile *tile, yard_corner corner)
{
    return tile->falling[corner.y % YARD_TILE] >> corner.x % YARD_TILE & 1;
}

/* The slot for a path that passes a corner going this way. */
uint16_t yard_corner_slot(const yard_corner_tile *tile, yard_corner corner, yard_point heading);

/* A list with one reference, whose edges are yet to be set. NULL if memory ran out. */
yard_corner_list *yard_corner_list_create(const yard_corner_graph *graph, size_t count,
                                          yard_block columns);

/* Accepts NULL. */
void yard_corner_list_release(const yard_corner_graph *graph, yard_corner_list *list);
