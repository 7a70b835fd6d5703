#include "maps/hierarchy/row_computation.h"

#include <stdlib.h>

bool yard_row_computation_begin(yard_row_computation *row_computation, const yard_cluster *cluster,
                                const yard_kernels *kernels)
{
    *row_computation = (yard_row_computation){.cluster = cluster, .kernels = kernels};
    for (int half = 0; half < 2; half++)
        row_computation->inner[half] =
            malloc((cluster->halves[half]->stride + 1) * sizeof(uint32_t));
    return row_computation->inner[0] && row_computation->inner[1];
}

void yard_row_computation_clear(yard_row_computation *row_computation)
{
    free(row_computation->inner[0]);
    free(row_computation->inner[1]);
}

/* Lowers a half's distances by the ways in from the other. Returns whether there were any. */
static bool cross_into(const yard_row_computation *row_computation, int half)
{
    const yard_cluster *cluster = row_computation->cluster;
    yard_entrance cut = {yard_cluster_cut_in(cluster, half), yard_boundary_cut(&cluster->boundary),
                         row_computation->inner[!half] + yard_cluster_cut_in(cluster, !half)};
    return yard_cluster_enter(cluster->halves[half], row_computation->kernels, cut,
                              row_computation->inner[half]);
}

void yard_row_computation_from(const yard_row_computation *row_computation, uint32_t portal,
                               uint32_t *row)
{
    const yard_cluster *cluster = row_computation->cluster;
    int half = yard_cluster_in_half(cluster, 0, portal) == YARD_NOT_IN_HALF;
    yard_row_read(
        yard_cluster_row(cluster->halves[half], yard_cluster_in_half(cluster, half, portal)),
        row_computation->inner[half], cluster->halves[half]->stride);
    yard_row_clear(row_computation->inner[!half], cluster->halves[!half]->stride);
    do
        half = !half;
    while (cross_into(row_computation, half));
    yard_row_clear(row, cluster->stride);
    for (half = 0; half < 2; half++)
        yard_cluster_take_half(cluster, half, row_computation->inner[half], row);
}
