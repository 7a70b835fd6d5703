/* Finds one row of a cluster's table from its halves' tables alone. */
#pragma once
#include "maps/hierarchy/cluster.h"

typedef struct {
    const yard_cluster *cluster; /* whose own distances are not read */
    const yard_kernels *kernels;
    uint32_t *inner[2]; /* the distances so far, by each half's numbers */
} yard_row_computation;

/* False if memory ran out. Clear it either way. */
bool yard_row_computation_begin(yard_row_computation *row_computation, const yard_cluster *cluster,
                                const yard_kernels *kernels);
void yard_row_computation_clear(yard_row_computation *row_computation);

/* Fills a whole stride of `row`. */
void yard_row_computation_from(const yard_row_computation *row_computation, uint32_t portal,
                               uint32_t *row);
