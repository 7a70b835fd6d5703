/* Builds the hierarchy over a navigation grid. */
#pragma once
#include "maps/hierarchy/hierarchy.h"

/* `base` is the hierarchy of a grid with the same size and rules, or NULL. With it, only the tiles
 * that differ and the clusters above them are built, with the same distances; without it, the build
 * may use this many threads. NULL if memory ran out. */
yard_hierarchy *yard_hierarchy_create(yard_interner *interner, unsigned threads,
                                      const yard_nav_grid *nav, const yard_kernels *kernels,
                                      const yard_hierarchy *base);
/* Accepts NULL. */
void yard_hierarchy_destroy(yard_interner *interner, yard_hierarchy *hierarchy);
