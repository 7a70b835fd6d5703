/* Descends the component tree to the tiles with cells that can be reached from one component. The
 * caller recurses, depth first, and so chooses the order and where to stop. */
#pragma once
#include "maps/nav/grid.h"

/* A zeroed one is ready for yard_reached_begin, and can be used again. */
typedef struct {
    const yard_nav_grid *nav;
    uint64_t from_component;
    YARD_ARRAY(uint32_t) places; /* of the blocks that close off the reached components */
    YARD_ARRAY(bool) flags;      /* whether each open region of the blocks in hand is reached */
} yard_reached;

/* A block on the way down. It is valid until its sibling, or an ancestor's, is made. */
typedef struct {
    const yard_component_tree *node;
    yard_block columns;
    uint32_t place; /* as in a component's name */
    size_t first_flag;
    bool has_open; /* an open region is reached; if not, it may have no flags */
    bool has_any;  /* if not, no cell in it is reached */
} yard_reached_block;

void yard_reached_clear(yard_reached *reached);

/* From component 0, every free cell is reached. False if memory ran out. */
bool yard_reached_begin(yard_reached *reached, const yard_nav_grid *nav, uint64_t from_component);

/* Some columns outside which nothing is reached, from a component other than 0. */
yard_block yard_reached_bounds(const yard_reached *reached);

static inline yard_reached_block yard_reached_root(const yard_reached *reached)
{
    return (yard_reached_block){reached->nav->component_tree, reached->nav->columns, 1,
                                .has_any = true};
}

/* False if it was stopped or memory ran out. */
bool yard_reached_half(yard_reached *reached, const yard_reached_block *whole, int half,
                       yard_stop stop, yard_reached_block *out);

/* Whether a local component of one floor of a single column is reached. */
bool yard_reached_holds(const yard_reached *reached, const yard_reached_block *column,
                        int32_t floor, uint16_t local);
