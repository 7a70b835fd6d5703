/* An earlier cluster with its portals numbered as a later one's are, so that the two can be
 * compared after an edit has changed how many there are on a side. A new portal has no ways yet. */
#pragma once
#include "maps/hierarchy/table.h"

typedef struct {
    yard_cluster cluster, halves[2];
    yard_table *tables[3]; /* those that had to be made */
} yard_aligned;

/* `aligned` must be zeroed, and stay where it is. The two must have as many portals on their cuts.
 * False if memory ran out. Clear it either way. */
bool yard_align(yard_aligned *aligned, const yard_cluster *earlier, const yard_cluster *later);
void yard_aligned_clear(yard_aligned *aligned);
