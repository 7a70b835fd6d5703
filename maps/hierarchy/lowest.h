/* Builds the lowest node of the binary tree: a leaf or, with several floors, a column and its
 * leaves. */
#pragma once
#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/ramp_portals.h"

typedef struct {
    yard_floor_pair pair;
    int32_t floor; /* the lower */
    const yard_ramp_portals *portals;
} yard_ramp_choice;

/* A zeroed one is ready for one build. */
typedef struct {
    yard_leaf_scratch leaf;
    yard_border_memory borders;
    YARD_ARRAY(yard_ramp_choice) choices;
    YARD_ARRAY(yard_column_edge) edges;
} yard_lowest_scratch;

void yard_lowest_scratch_clear(yard_lowest_scratch *scratch);

typedef struct {
    yard_hierarchy *hierarchy;
    const yard_hierarchy *similar; /* or NULL */
    yard_lowest_scratch *scratch;
    yard_stop stop;
} yard_lowest_builder;

/* A reference, or NULL if memory ran out. It is never stopped. It sets the column's places in the
 * hierarchy's `leaves`. `base` is what an earlier tree has there, or NULL. */
const yard_cluster *yard_lowest_build(const yard_lowest_builder *work, yard_cell column,
                                      const yard_cluster *base);
