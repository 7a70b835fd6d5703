/* Builds the hierarchy over a navigation grid. */
#pragma once
#include "maps/hierarchy/hierarchy.h"

/* A hierarchy that is yet to be built. `base` is that of a grid with the same size and rules, or
 * NULL. With it, only the tiles that differ and the clusters above them are built, with the same
 * distances. `is_of_other_world` says that the base is no earlier version of this one. NULL if
 * memory ran out. */
yard_hierarchy *yard_hierarchy_create(yard_interner *interner, const yard_nav_grid *nav,
                                      const yard_kernels *kernels, const yard_hierarchy *base,
                                      bool is_of_other_world);

/* If it was created with no base, this may use `threads`. `similar` is any such base, or NULL; it
 * only saves time. False if it was stopped or memory ran out; another call then resumes it. */
bool yard_hierarchy_build(yard_hierarchy *hierarchy, const yard_hierarchy *similar,
                          unsigned threads, yard_stop stop);

typedef YARD_ARRAY(const void *) yard_node_list;

/* Appends a reference to each table that an instance adds to its base. While those live, building
 * it again takes no search and no repair. If memory runs out, some are missing. */
void yard_hierarchy_retain_own_tables(const yard_hierarchy *hierarchy, yard_node_list *tables);

/* Accepts NULL. */
void yard_hierarchy_destroy(yard_hierarchy *hierarchy);
