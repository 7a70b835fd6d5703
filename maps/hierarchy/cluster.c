#include "maps/hierarchy/cluster.h"

#include <string.h>

enum { PREFETCHED_STRIDE = 128, PREFETCHED_BYTES = 256 };
enum { LONGEST_NARROW_ROW = 4096 }; /* that is worked on in 16 bits, on the stack */

void yard_cluster_take_half(const yard_cluster *cluster, int half, const uint32_t *inner,
                            uint32_t *row)
{
    const yard_boundary *boundary = &cluster->halves[half]->boundary;
    for (unsigned side = 0; side < YARD_SIDES; side++) {
        uint32_t *to = row + cluster->boundary.placed[half][side];
        const uint32_t *from = inner + boundary->start[side];
        size_t count = yard_boundary_on(boundary, side);
        for (size_t i = 0; i < count; i++)
            to[i] = from[i] < to[i] ? from[i] : to[i];
    }
}

/* A portal that is already reached as cheaply through another has nothing to add. Most are, if they
 * are taken outwards from the cheapest. */
static uint32_t portal_in_turn(uint32_t turn, uint32_t cheapest)
{
    return turn <= cheapest ? cheapest - turn : turn;
}

static void enter_in_32_bits(const yard_cluster *cluster, const yard_kernels *kernels,
                             yard_entrance entrance, uint32_t cheapest, uint32_t *row)
{
    yard_row_buffer buffer;
    for (uint32_t turn = 0; turn < entrance.count; turn++) {
        uint32_t i = portal_in_turn(turn, cheapest);
        if (entrance.distances[i] < row[entrance.first + i])
            yard_row_relax(kernels, row,
                           yard_cluster_read_row(cluster, entrance.first + i, &buffer),
                           entrance.distances[i], cluster->stride);
    }
}

/* Counts from the least offer, so that the work is in 16 bits and a vector holds twice as much.
 * False, with `row` unchanged, if a sum might not fit. */
static bool enter_in_16_bits(const yard_cluster *cluster, const yard_kernels *kernels,
                             yard_entrance entrance, uint32_t cheapest, uint32_t *row)
{
    uint16_t beyond[LONGEST_NARROW_ROW + YARD_LANES];
    memset(beyond, 0xFF, (cluster->stride + YARD_LANES) * sizeof *beyond);
    yard_row_buffer buffer;
    uint32_t min = entrance.distances[cheapest];
    for (uint32_t turn = 0; turn < entrance.count; turn++) {
        uint32_t i = portal_in_turn(turn, cheapest);
        uint32_t portal = entrance.first + i;
        uint32_t cost = entrance.distances[i] - min;
        if (entrance.distances[i] >= row[portal] ||
            (cost >= beyond[portal] && beyond[portal] != YARD_NARROW_FAR))
            continue;
        if (cost + cluster->longest >= YARD_NARROW_FAR)
            return false;
        /* The next row is often of use too. */
        if (cluster->stride >= PREFETCHED_STRIDE && !cluster->patch && turn + 1 < entrance.count)
            yard_prefetch(
                yard_cluster_row(cluster, entrance.first + portal_in_turn(turn + 1, cheapest))
                    .items,
                PREFETCHED_BYTES);
        kernels->relax_in_narrow(beyond, yard_cluster_read_row(cluster, portal, &buffer).items,
                                 (uint16_t)cost, cluster->stride);
    }
    kernels->relax_narrow(row, beyond, min, cluster->stride);
    return true;
}

bool yard_cluster_enter(const yard_cluster *cluster, const yard_kernels *kernels,
                        yard_entrance entrance, uint32_t *row)
{
    uint64_t best = UINT64_MAX; /* the distance, and below it the portal */
    for (uint32_t i = 0; i < entrance.count; i++) {
        uint64_t offer = (uint64_t)entrance.distances[i] << 32 | i;
        offer |= entrance.distances[i] < row[entrance.first + i] ? 0 : UINT64_MAX;
        best = offer < best ? offer : best;
    }
    if (best == UINT64_MAX)
        return false;
    uint32_t cheapest = (uint32_t)best;
    if (!cluster->distances.is_narrow || cluster->stride > LONGEST_NARROW_ROW ||
        !enter_in_16_bits(cluster, kernels, entrance, cheapest, row))
        enter_in_32_bits(cluster, kernels, entrance, cheapest, row);
    return true;
}

uint32_t yard_cluster_through_sides(const yard_cluster *cluster, const yard_kernels *kernels,
                                    uint32_t portal, const uint32_t *row)
{
    uint32_t cut = yard_boundary_cut(&cluster->boundary);
    yard_row_buffer buffer;
    return yard_row_min_sum(kernels, row + cut,
                            yard_row_from(yard_cluster_read_row(cluster, portal, &buffer), cut),
                            yard_boundary_total(&cluster->boundary) - cut);
}
