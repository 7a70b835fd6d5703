/* Turns whole tables into patches (patch.h), and back. Queries read either; building and repairing
 * read each row many times, so they work on whole ones. */
#pragma once
#include "maps/hierarchy/table.h"

/* An unpublished table that equals `whole`, which is that of `shape`. It is a patch on the table of
 * `base`, or on the same reference as that. NULL if it would save too little, or memory ran out. */
yard_table *yard_table_as_patch(const yard_table *whole, const yard_cluster *shape,
                                const yard_cluster *base, yard_stop stop);

/* A stand-in for a cluster, with its table whole. Zero it first, and free `table` afterwards. */
typedef struct {
    yard_cluster cluster;
    yard_table *table; /* NULL if the original's was whole already */
} yard_expanded;

/* False if memory ran out. */
bool yard_expand(yard_expanded *expanded, const yard_cluster *cluster, yard_stop stop);
