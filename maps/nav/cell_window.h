/* Some cells of one floor as a profile finds them, before the unit's size is taken into account:
 * terrain, areas and fences together. */
#pragma once
#include "maps/nav/footprint.h"
#include "maps/world/snapshot_internal.h"

enum { YARD_WINDOW_CELLS = YARD_WIDEST_WINDOW * YARD_WIDEST_WINDOW };

/* Its arrays have the cells of `area`, row by row. It is too large to zero for every tile. */
typedef struct {
    const yard_nav_rules *rules;
    yard_rect area;
    bool has_areas;
    bool has_ramps;                   /* that act on the profile; they are no part of `flags` */
    uint16_t cost[YARD_WINDOW_CELLS]; /* or YARD_WALL */
    uint8_t flags[YARD_WINDOW_CELLS];
    /* These two are set only once an area is met. */
    uint16_t laid_cost[YARD_WINDOW_CELLS]; /* 0 for none, or YARD_WALL */
    uint16_t penalty[YARD_WINDOW_CELLS];
} yard_cell_window;

/* `area` is of local cells, and may reach outside its floor. */
void yard_cell_window_read(yard_cell_window *near, const yard_layers *layers,
                           const yard_nav_rules *rules, yard_rect area);

static inline int yard_window_index(const yard_cell_window *near, yard_cell cell)
{
    return (cell.y - near->area.y) * near->area.width + (cell.x - near->area.x);
}

static inline uint16_t yard_cost_capped(int cost)
{
    return (uint16_t)yard_min(cost, YARD_MAX_COST);
}

/* Whether an area is in force, and whether it blocks, when gates are taken as `rules` says. */
typedef enum {
    YARD_AREA_IDLE,
    YARD_AREA_ACTS,
    YARD_AREA_BREACHED, /* it would block, but the unit may cross it at its breach cost */
    YARD_AREA_BLOCKS,
} yard_area_state;
yard_area_state yard_area_state_for(const yard_feature *area, const yard_nav_rules *rules);
