/* The connected regions of a lattice, in time that depends on its fine cells and not on the size of
 * the world. Between those, they are the components of the class's grid with the fine cells closed.
 * Links count both ways, so nodes of different regions have no way to each other, and those of one
 * most likely do. It is for a world, and a lattice that does not differ from its grid. */
#pragma once
#include "maps/cache/closed.h"
#include "maps/crowd/steer/routes/lattice.h"

typedef struct {
    uint64_t component;
    uint32_t node;
} yard_component_node;

/* A zeroed one has not been found. */
typedef struct {
    bool is_found;
    yard_cell_set closed;
    yard_toggled_nav coarse, routes;         /* with those closed; the second once it is needed */
    YARD_ARRAY(uint32_t) parents;            /* a union-find forest of the nodes that there were */
    YARD_ARRAY(yard_component_node) members; /* nodes of the components that touch anything */
} yard_lattice_regions;

/* Clear them whatever it returns. */
YARD_MUST_USE yard_status yard_regions_find(yard_lattice_regions *regions, yard_lattice *lattice);
void yard_regions_clear(yard_lattice_regions *regions);

/* Sets *data to the coarse grid with what fields need, for regions that have been found. */
YARD_MUST_USE yard_status yard_regions_open_routes(yard_lattice_regions *regions,
                                                   const yard_lattice *lattice,
                                                   const yard_nav_data **data);

bool yard_regions_join(yard_lattice_regions *regions, const yard_lattice *lattice, uint32_t a,
                       uint32_t b);
