/* Builds the hierarchy over a navigation grid. */
#pragma once
#include "maps/hierarchy/hierarchy.h"

/* A hierarchy that is yet to be built. `base` is that of a grid with the same size and rules, or
 * NULL. With it, only the tiles that differ and the clusters above them are built, with the same
 * distances. NULL if memory ran out. */
yard_hierarchy *yard_hierarchy_create(const yard_nav_grid *nav, const yard_kernels *kernels,
                                      const yard_hierarchy *base);

/* If it was created with no base, this may use `threads`. `similar` is any such base, or NULL; it
 * only saves time. False if it was stopped or memory ran out; another call then resumes it. */
bool yard_hierarchy_build(yard_hierarchy *hierarchy, const yard_hierarchy *similar,
                          yard_interner *interner, unsigned threads, yard_stop stop);

/* Accepts NULL. */
void yard_hierarchy_destroy(yard_interner *interner, yard_hierarchy *hierarchy);
