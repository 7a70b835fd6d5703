/* A repair compares two versions of a cluster entry by entry, but an edit can add or remove
 * portals, which shifts the numbers of all that follow. Alignment copies the earlier cluster and
 * its halves into the later one's numbering. A portal that has gone is dropped, and a new one is
 * YARD_FAR from all others, so that the repair sees its crossings as having become shorter. The
 * copy's distances may still pass a portal of the cut that has gone. */
#pragma once
#include "maps/base/array.h"
#include "maps/hierarchy/table.h"

typedef YARD_ARRAY(yard_match) yard_match_list;

/* Appends the portals that two versions of a cluster have in common; those of the cut, twice. False
 * if memory ran out. */
bool yard_match_portals(yard_match_list *matches, const yard_cluster *earlier,
                        const yard_cluster *later);

typedef struct {
    yard_cluster cluster, halves[2];
    yard_table *tables[3]; /* those that had to be made */
} yard_aligned;

/* `aligned` must be zeroed, and stay where it is. False if memory ran out. Clear it either way. */
bool yard_align(yard_aligned *aligned, const yard_cluster *earlier, const yard_cluster *later,
                yard_stop stop);
void yard_aligned_clear(yard_aligned *aligned);
