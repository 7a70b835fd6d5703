/* What the upward and the downward pass share. */
#pragma once
#include "maps/query/field/potentials.h"

enum { MAX_DISTANCE = 1 << 26 /* leaves room in a label for the way across a tile */ };

/* The distances from a cluster's portals to the goals, by ways that stay inside it. Only clusters
 * with a goal in or near them have one. */
typedef struct yard_inside_row {
    struct yard_inside_row *halves[2];
    uint32_t row[];
} inside_row;

typedef struct {
    yard_potentials *potentials;
    const yard_nav_grid *nav;
    const yard_hierarchy *hierarchy;
    yard_sweeping *sweeping;
    yard_stop stop;
    uint32_t farthest_near; /* the greatest distance in the near labels */
    yard_status status;
} solver;

static inline yard_tile_record *tile_at(const solver *work, yard_cell tile)
{
    return &work->potentials->tiles[yard_nav_tile_number(work->nav, tile)];
}

/* Charges for a pass over the rows of a cluster's cut. False if the solver has failed. */
static inline bool meter_cluster(solver *work, const yard_cluster *cluster)
{
    enum { CLUSTER_NS = 300 };
    if (work->status == YARD_OK &&
        !yard_meter(work->stop, CLUSTER_NS + yard_cluster_cut_bytes(cluster) / 8))
        work->status = YARD_STOPPED;
    return work->status == YARD_OK;
}
