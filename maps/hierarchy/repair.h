/* Makes a cluster's table from the one before an edit, by computing only the rows that may have
 * changed. CRP would customize the whole cluster again; this is a dynamic all-pairs update.
 *
 * A shortest way between two portals is a chain of crossings, each between two portals of one half.
 * Its length changes only if it used a crossing that is now longer, or can use one that is now
 * shorter. So the repair compares the halves' old and new tables, doubts the portals whose ways may
 * use a changed crossing, and computes their rows again. The table is symmetric, so a row also
 * mends a column, and one end of each changed way is enough. A portal that has gone from the cut
 * counts as having lost all its crossings in one half. */
#pragma once
#include "maps/hierarchy/table.h"

bool yard_table_may_repair(const yard_cluster *shape);

/* As yard_table_build, with the same distances, where that allows it. `base` and its halves have
 * no patches. NULL if building is the only way or the quicker, or if it was stopped. */
yard_table *yard_table_repair(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape,
                              const yard_cluster *base, yard_stop stop);
