/* What yard_nav_open pins: a navigation grid, and the structures that its depth has. It owns what
 * its own depth adds, and borrows the rest from the data of the depth below. */
#pragma once
#include "maps/cache/nav_data.h"
#include "maps/hierarchy/link_graph.h"
#include "maps/search/exact.h"
#include "maps/search/visibility/corners.h"

struct yard_nav_data {
    yard_hash content; /* of the world and the rules */
    yard_nav_depth depth;
    const yard_kernels *kernels;
    const yard_nav_grid *grid;
    /* These are NULL at the depths that lack them. */
    yard_jump_table *jumps;       /* also NULL if it does not suit the grid */
    yard_jump_loader jump_loader; /* in place of `jumps`, in an instance that was restored */
    yard_corner_graph *corners;
    yard_hierarchy *hierarchy;
    yard_link_graph *link_graph; /* also NULL if the hierarchy includes every link */
};

static inline yard_exact_input yard_exact_input_of(const yard_nav_data *data)
{
    return (yard_exact_input){data->grid, data->kernels, data->jumps, data->jump_loader};
}
