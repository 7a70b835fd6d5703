/* The navigation grid: what each cell costs one kind of unit, the moves and links that it can take,
 * and which cells are connected. It never changes, so any number of threads may read it. Cells here
 * are local, in the stack of floors (floors.h), unless they are called absolute. */
#pragma once
#include "maps/base/array.h"
#include "maps/nav/component_tree.h"
#include "maps/nav/link_edges.h"
#include "maps/world/disc.h"

/* Changes each tile's cost raster before the tile is made of it. */
typedef struct {
    void (*apply)(const void *context, const yard_nav_rules *rules, yard_cell tile,
                  yard_cost_raster *raster); /* or NULL */
    const void *context;                     /* it must outlive the build */
} yard_raster_filter;

/* A yard_tile_ramps' box, or an empty one. */
typedef struct {
    uint8_t x, y, width, height;
} yard_ramp_box;

typedef struct yard_nav_grid {
    const yard_layers *layers; /* borrowed from a snapshot, as the profile is */
    yard_nav_rules rules;
    yard_rect bounds; /* of each floor */
    yard_grid layout; /* for cells as they are counted here */
    yard_block world; /* the tiles of the whole stack */
    yard_floors floors;
    yard_block columns; /* the tiles of floor 0 */
    const yard_component_tree *component_tree;
    yard_link_edges link_edges;
    /* The grid with the true costs: itself, unless it is YARD_WITH_WALL_MARGIN. */
    const struct yard_nav_grid *without_margin;
    /* That one, but with no places closed by a filter. */
    const struct yard_nav_grid *unfiltered;
    /* The grid whose blocked cells and fences are the real ones, not grown by the unit's body. It
     * is itself for a unit of one cell. Read neither its diagonal steps nor its links. */
    const struct yard_nav_grid *walls;
    yard_unit_shape shape;
    uint8_t widths[YARD_MAX_UNIT_LINES]; /* of a disc, as yard_disc has them */
    yard_raster_filter filter;
    /* With several floors, a reference to the tile that has nothing, as all between floors are. */
    const yard_nav_tile *blank;
    /* With several floors, one for each tile. Most steps are far from any ramp, and these tell so
     * without the cache misses of reading the tiles. */
    yard_ramp_box *ramp_boxes;
    yard_tree_draft draft; /* until it is built */
    /* Likewise: with a base and several floors, a bit for each in each column. */
    uint64_t *stale_floors;
    const yard_nav_tile *nav_tiles[]; /* row by row; `component_tree` keeps them alive */
} yard_nav_grid;

typedef struct {
    const yard_layers *layers;
    yard_nav_rules rules;
    /* For YARD_WITH_WALL_MARGIN, the grid without it, and with a filter the grid without that.
     * Otherwise that of YARD_WALLS_ONLY, or NULL if the unit is one cell. It must outlive this. */
    const yard_nav_grid *parent;
    /* A grid of the same size and rules, or NULL, and the tiles whose terrain or masks differ from
     * its. Only those are built again; the result is the same without it. */
    const yard_nav_grid *base;
    const yard_tile_list *changed;
    yard_raster_filter filter;
} yard_nav_source;

/* Of the arrays that follow a grid of this world. */
static inline size_t yard_nav_tile_bytes(const yard_layers *layers)
{
    return yard_rect_area(yard_layers_block(layers)) *
           (sizeof(void *) + (layers->floors.count > 1 ? sizeof(yard_ramp_box) : 0));
}

/* A grid that is yet to be built. NULL if memory ran out. */
yard_nav_grid *yard_nav_grid_create(yard_nav_source source);
/* With no base it may use this many threads. False if memory ran out, or if it was stopped, in
 * which case another call resumes it. */
bool yard_nav_grid_build(yard_nav_grid *nav, yard_interner *interner, unsigned threads,
                         yard_stop stop);
/* Accepts NULL. */
void yard_nav_grid_destroy(yard_interner *interner, yard_nav_grid *nav);

/* YARD_OK if a path joins the cells; else the first that holds of
 * YARD_OUT_OF_BOUNDS, YARD_START_BLOCKED, YARD_GOAL_BLOCKED and YARD_UNREACHABLE. It runs no
 * search. */
YARD_MUST_USE yard_status yard_nav_grid_reach(const yard_nav_grid *nav, yard_absolute_cell from,
                                              yard_absolute_cell to);

static inline bool yard_nav_holds(const yard_nav_grid *nav, yard_absolute_cell cell)
{
    return yard_layers_hold(nav->layers, cell);
}

/* These two are for cells of the world. One that is outside may come out on another floor. */
static inline yard_cell yard_nav_local(const yard_nav_grid *nav, yard_absolute_cell absolute)
{
    return yard_layers_local(nav->layers, absolute);
}

static inline yard_absolute_cell yard_nav_absolute(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_layers_absolute(nav->layers, cell);
}

/* The whole stack, with the blocked rows between floors. */
static inline yard_rect yard_nav_cells(const yard_nav_grid *nav)
{
    return yard_stack_cells(nav->floors, nav->bounds);
}

static inline yard_rect yard_nav_floor_cells(const yard_nav_grid *nav, int32_t floor)
{
    return yard_layers_floor_cells(nav->layers, floor);
}

static inline int32_t yard_nav_tile_floor(const yard_nav_grid *nav, yard_cell tile)
{
    return yard_floor_of(nav->floors, (yard_cell){0, tile.y * YARD_TILE});
}

static inline yard_cell yard_nav_tile_raised(const yard_nav_grid *nav, yard_cell tile,
                                             int32_t climb)
{
    return (yard_cell){tile.x, tile.y + climb * (nav->floors.pitch / YARD_TILE)};
}

/* It is outside `columns` for a tile between floors. */
static inline yard_cell yard_nav_column_of(const yard_nav_grid *nav, yard_cell tile)
{
    return yard_nav_tile_raised(nav, tile, -yard_nav_tile_floor(nav, tile));
}

/* Whether any step changes floor or is closed. */
static inline bool yard_nav_has_ramps(const yard_nav_grid *nav)
{
    return nav->component_tree->has_ramps;
}

static inline bool yard_nav_is_hex(const yard_nav_grid *nav)
{
    return yard_grid_is_hex(nav->layout);
}

static inline bool yard_nav_has_wall_margin(const yard_nav_grid *nav)
{
    return nav->rules.variant == YARD_WITH_WALL_MARGIN;
}

/* Whether every free cell costs the same. */
static inline bool yard_nav_is_even(const yard_nav_grid *nav)
{
    return nav->component_tree->cheapest >= nav->component_tree->highest_cost;
}

static inline int32_t yard_nav_unit_size(const yard_nav_grid *nav)
{
    return nav->shape.size;
}

/* Where the unit can stand with the nearest cell that it covers at most `radius` from `centre`. It
 * borrows from the grid. */
static inline yard_disc yard_places_within(const yard_nav_grid *nav, yard_cell centre,
                                           double radius)
{
    yard_disc places = yard_disc_within(nav->layout, centre, radius, nav->shape.size);
    places.widths = nav->shape.radius > 0 && nav->shape.size > 1 ? nav->widths : NULL;
    return places;
}

/* Around those of a disc's cells that are on its centre's floor. */
static inline yard_rect yard_nav_disc_box(const yard_nav_grid *nav, const yard_disc *disc)
{
    const yard_cell centre = {disc->core.x, disc->core.y + disc->core.height - 1};
    return yard_rect_overlap(yard_disc_box(disc),
                             yard_nav_floor_cells(nav, yard_floor_of(nav->floors, centre)));
}

static inline bool yard_unit_covers(const yard_nav_grid *nav, yard_cell place, yard_cell cell)
{
    yard_disc places = yard_places_within(nav, cell, 0);
    return yard_disc_holds(&places, place);
}

static inline yard_diagonal yard_nav_diagonal(const yard_nav_grid *nav)
{
    return yard_diagonal_for(&nav->rules);
}

/* All steps then have length 1, so a walk costs what it would at the mean of each step's cells,
 * plus half its last cell, less half its first. The same walks are shortest either way. */
static inline bool yard_nav_charges_entry(const yard_nav_grid *nav)
{
    return nav->rules.profile->traits.profile.charges_entry;
}

static inline size_t yard_nav_tile_count(const yard_nav_grid *nav)
{
    return yard_rect_area(nav->world);
}

static inline size_t yard_nav_tile_number(const yard_nav_grid *nav, yard_cell tile)
{
    return (size_t)tile.y * (size_t)nav->world.width + (size_t)tile.x;
}

static inline const yard_nav_tile *yard_nav_tile_at(const yard_nav_grid *nav, yard_cell tile)
{
    return nav->nav_tiles[yard_nav_tile_number(nav, tile)];
}

/* 0 if the cell is blocked. */
static inline uint32_t yard_nav_cost(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_nav_tile_at(nav, yard_tile_of(cell))->cost[yard_cell_index_of(cell)];
}

/* That of the cells of one of a tile's local components. */
static inline uint64_t yard_nav_component_in(const yard_nav_grid *nav, yard_cell tile,
                                             uint16_t local)
{
    const int32_t floor = yard_nav_tile_floor(nav, tile);
    return yard_component_tree_find(nav->component_tree, nav->columns,
                                    yard_nav_tile_raised(nav, tile, -floor), floor, local);
}

/* Equal for two free cells exactly if a walk joins them; 0 for a blocked cell. A walk is steps,
 * over ramps too, and no link. */
static inline uint64_t yard_nav_component(const yard_nav_grid *nav, yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    uint16_t local = yard_nav_tile_at(nav, tile)->local_component[yard_cell_index_of(cell)];
    return local == YARD_NO_LOCAL_COMPONENT ? 0 : yard_nav_component_in(nav, tile, local);
}

/* A tile that holds a cell, and the cell's index in it. */
typedef struct {
    yard_cell tile;
    int cell_index;
} yard_cell_in_tile;

/* A step's start, in a tile that holds the whole step. That may be outside the world. */
static inline yard_cell_in_tile yard_step_in_tile(yard_cell from, unsigned direction)
{
    yard_cell to = yard_cell_moved(from, direction, 1);
    yard_cell tile = yard_tile_of((yard_cell){yard_min(from.x, to.x), yard_min(from.y, to.y)});
    return (yard_cell_in_tile){
        tile, yard_cell_index(from.x - tile.x * YARD_TILE, from.y - tile.y * YARD_TILE)};
}

/* False if none of some cells, counted from a tile's top-left one, has a ramp step in that tile.
 * The world has several floors. */
static inline bool yard_may_have_ramp_steps(const yard_nav_grid *nav, yard_cell tile,
                                            yard_rect cells)
{
    const yard_ramp_box box = nav->ramp_boxes[yard_nav_tile_number(nav, tile)];
    return box.width && !yard_rect_empty(yard_rect_overlap(
                            (yard_rect){box.x, box.y, box.width, box.height}, cells));
}

/* False if no ramp step is at a step's cells or beside them, or if it is outside the world. */
static inline bool yard_step_is_near_ramp(const yard_nav_grid *nav, yard_cell from,
                                          unsigned direction)
{
    const yard_cell tile = yard_step_in_tile(from, direction).tile;
    return yard_nav_has_ramps(nav) && yard_rect_holds(nav->world, tile) &&
           yard_may_have_ramp_steps(
               nav, tile,
               (yard_rect){from.x - tile.x * YARD_TILE - 1, from.y - tile.y * YARD_TILE - 1, 3, 3});
}

/* The floors that a step goes up, whether or not it is allowed; or YARD_CLOSED_SIDE. */
static inline int32_t yard_step_climb(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    const yard_cell_in_tile place = yard_step_in_tile(from, direction);
    const yard_ramp_step *step = yard_rect_holds(nav->world, place.tile)
                                     ? yard_nav_tile_ramp_step(yard_nav_tile_at(nav, place.tile),
                                                               place.cell_index, direction)
                                     : NULL;
    return step ? step->climb : 0;
}

/* Where a step leads. At a closed side it stays on the floor. */
static inline yard_cell yard_nav_neighbour(const yard_nav_grid *nav, yard_cell from,
                                           unsigned direction)
{
    const int32_t climb = yard_nav_has_ramps(nav) ? yard_step_climb(nav, from, direction) : 0;
    return yard_cell_raised(nav->floors, yard_cell_moved(from, direction, 1),
                            climb == YARD_CLOSED_SIDE ? 0 : climb);
}

/* The sum of the costs of the two cells of one of a tile's ramp steps, or 0 if it is not allowed.
 */
static inline uint32_t yard_ramp_step_cost_sum(const yard_nav_grid *nav, yard_cell tile,
                                               const yard_ramp_step *step)
{
    if (!step->is_allowed)
        return 0;
    const uint32_t beyond = yard_nav_tile_at(nav, yard_nav_tile_raised(nav, tile, step->climb))
                                ->cost[step->cell_index + yard_cell_index_offset(step->direction)];
    return beyond ? beyond + yard_nav_tile_at(nav, tile)->cost[step->cell_index] : 0;
}

/* The same for any step, which starts in the world. It ends at yard_nav_neighbour. */
static inline uint32_t yard_step_cost_sum(const yard_nav_grid *nav, yard_cell from,
                                          unsigned direction)
{
    const yard_cell_in_tile place = yard_step_in_tile(from, direction);
    if ((place.tile.x | place.tile.y) < 0)
        return 0;
    const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, place.tile);
    const int index = place.cell_index;
    if (yard_nav_tile_allows(nav_tile, index, direction))
        return (uint32_t)nav_tile->cost[index] +
               nav_tile->cost[index + yard_cell_index_offset(direction)];
    const yard_ramp_step *step = yard_nav_tile_ramp_step(nav_tile, index, direction);
    return step ? yard_ramp_step_cost_sum(nav, place.tile, step) : 0;
}

/* A cell on a border is in two tiles, and one on a corner in four. Its own tile comes first. */
static inline int yard_tiles_with(yard_cell cell, yard_cell_in_tile places[4])
{
    yard_cell own = yard_tile_of(cell);
    int in_left = cell.x > 0 && cell.x % YARD_TILE == 0;
    int in_upper = cell.y > 0 && cell.y % YARD_TILE == 0;
    int count = 0;
    for (int up = 0; up <= in_upper; up++)
        for (int left = 0; left <= in_left; left++)
            places[count++] = (yard_cell_in_tile){
                {own.x - left, own.y - up},
                yard_cell_index_of(cell) + yard_cell_index(left * YARD_TILE, up * YARD_TILE)};
    return count;
}

/* Appends those tiles. False if memory ran out. */
static inline bool yard_list_tiles_with(yard_tile_list *tiles, yard_cell cell)
{
    yard_cell_in_tile places[4];
    int count = yard_tiles_with(cell, places);
    for (int i = 0; i < count; i++)
        if (!YARD_PUSH(*tiles, places[i].tile))
            return false;
    return true;
}

/* A bit for each cell of a tile's row that is free; none outside the world. */
static inline uint32_t yard_free_row(const yard_nav_grid *nav, int32_t tile_x, int32_t y)
{
    yard_cell tile = {tile_x, y >> YARD_TILE_SHIFT};
    return yard_rect_holds(nav->world, tile)
               ? yard_nav_tile_at(nav, tile)->free_rows[y & (YARD_TILE - 1)]
               : 0;
}

static inline bool yard_is_free(const yard_nav_grid *nav, int32_t x, int32_t y)
{
    return yard_free_row(nav, x >> YARD_TILE_SHIFT, y) >> (x & (YARD_TILE - 1)) & 1;
}

/* These append to `tiles` in reading order, and return false if memory ran out: those of a block
 * that are inside the world, and those that differ from a grid of the same size. */
bool yard_list_block(const yard_nav_grid *nav, yard_block block, yard_tile_list *tiles);
bool yard_list_changed(const yard_nav_grid *nav, const yard_nav_grid *base, yard_tile_list *tiles);

/* Whether two grids of the same size have at least half of their tiles in common. */
bool yard_nav_resembles(const yard_nav_grid *nav, const yard_nav_grid *other);
