/* Headings: the steepest descent of the travel time from the goals, for a wave that is equally fast
 * in every direction. That time solves the eikonal equation |∇T| = cost, so its gradient favours
 * neither the grid's axes nor any portal. Neighbours are taken across a ramp as across any other
 * side, so it does not show in the gradient either.
 *
 * It is solved by fast sweeping, a tile at a time (wavefront.h). Tiles wait in a priority queue,
 * and each reads a halo of its neighbours' times. Times only fall, to values that do not depend on
 * the order of the work. So a solve may leave out all that cannot affect some wanted cells, and
 * they still get the headings that they have in the whole field.
 *
 * A time has 31 bits, and counts from the start of a window. When the wave has filled one window,
 * the headings in it are given out, and the window moves on. */
#pragma once
#include "maps/base/heap.h"
#include "maps/base/stop.h"
#include "maps/kernels/kernels.h"
#include "maps/nav/cell_set.h"

typedef struct {
    const yard_nav_grid *nav;
    const yard_kernels *kernels;
    const yard_cell_set *goals;
    /* Cells of one floor, outside which headings may be wrong or missing. Empty for all cells, as
     * it must be unless yard_eikonal_can_narrow. */
    yard_rect wanted;
    /* Takes the headings of a tile's own cells, without marks for links. A tile may come again,
     * and then only the cells that had no way before are valid. */
    void (*put)(void *context, yard_cell tile, const uint8_t *headings);
    void *context;
    yard_stop stop;
} yard_eikonal_request;

typedef struct yard_eikonal_tile yard_eikonal_tile;

typedef struct {
    uint32_t next_exit, next_entry; /* other edges with that end in the same tile, from 1 */
    int64_t offered, lowered_to;    /* the last time for its entry, and the last that was better */
    bool is_taken;
} yard_eikonal_link;

/* Scratch. A zeroed one is ready, and can be used again. */
typedef struct {
    YARD_ARRAY(yard_eikonal_tile *) tiles, visited; /* all that it owns; those of this window */
    size_t used;                                    /* of `tiles` */
    YARD_ARRAY(uint32_t) slots; /* for each tile of the world, its place in `tiles` from 1, or 0 */
    yard_heap queue;
    yard_heap later; /* goals and links whose times are past the window */
    yard_heap ramp_cells;
    YARD_ARRAY(yard_eikonal_link) links; /* for each link edge */
    YARD_ARRAY(uint64_t) components;     /* of the goals, in order, if only some cells are wanted */
} yard_eikonal;

void yard_eikonal_clear(yard_eikonal *eikonal);
/* Clears it if it has grown unusually large. */
void yard_eikonal_trim(yard_eikonal *eikonal);

/* False with links, which any cell may depend on, and where costs differ so much that rounding
 * could depend on the order of the work. */
bool yard_eikonal_can_narrow(const yard_nav_grid *nav);

/* Afterwards `links` says which link edges are taken, at most one from each cell. */
YARD_MUST_USE yard_status yard_eikonal_run(yard_eikonal *eikonal,
                                           const yard_eikonal_request *request);
